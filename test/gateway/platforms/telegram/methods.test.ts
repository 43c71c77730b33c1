import assert from 'node:assert/strict';
import { keepForSuite } from '../../../support/cleanup.ts';
import { serve } from '../../../support/gateway.ts';
import { makeProject, USERS } from '../../../support/workspace.ts';

describe('Telegram methods', () => {
  let gateway, telegram, id, chat_id, greeting;
  keepForSuite(async () => {
    const bots = ['shop', 'other'].map((name) => ({ name, platforms: ['telegram'] }));
    const users = [...USERS, { key: 'admin', telegramId: 4242 }];
    gateway = await serve(makeProject({ 'threadlab.json': { users, bots } }));
    telegram = await gateway.telegram();
  });
  beforeEach(async () => {
    id = await gateway.mint();
    greeting = await gateway.say(id, 'hi');
    chat_id = Number((await gateway.page(id)).thread.account);
  });

  it('takes JSON, a form, multipart and a query, in any letter case', async () => {
    const text = 'a+b & c=d 100% é😀\nend';
    const fields = new URLSearchParams({ chat_id, text });
    const multipart = new FormData();
    for (const [name, value] of fields) multipart.append(name, value);
    const answers = [
      await telegram('sendMessage', { chat_id, text }),
      await telegram('SENDMESSAGE', {}, { headers: {}, body: fields }),
      await telegram('sendmessage', {}, { headers: {}, body: multipart }),
      await telegram(`sendMessage?${fields}`, {}, { method: 'GET', body: undefined }),
    ];
    assert.deepEqual(
      answers.map(({ result }) => result.text),
      Array(4).fill(text),
    );
    const { messages } = await gateway.page(id);
    assert.deepEqual(
      messages.slice(1).map((message) => message.id),
      answers.map(({ result }) => result.message_id),
    );
  });

  it('refuses what Telegram refuses, in its words, and shows it in the chat', async () => {
    const cases = [
      [{ text: '' }, 'message text is empty'],
      [{ text: ' \n\u200b' }, 'text must be non-empty'],
      [{ text: '😀'.repeat(4097) }, 'message is too long'],
      [{ text: 'a'.repeat(32_769) }, 'text is too long'],
      [{ parse_mode: null }, 'unsupported parse_mode'],
      [{ reply_markup: null }, 'object expected as reply markup'],
      [{ reply_parameters: { message_id: 999_999 } }, 'message to be replied not found'],
      [{ chat_id: undefined }, 'chat_id is empty'],
      [{ chat_id: 17 }, 'chat not found'],
    ];
    for (const [params, reason] of cases) {
      const { status, description } = await telegram('sendMessage', { chat_id, text: 'x', ...params });
      assert.deepEqual([status, description], [400, `Bad Request: ${reason}`]);
    }
    const { messages, markers } = await gateway.page(id);
    assert.equal(messages.length, 1);
    assert.deepEqual(
      markers.map(({ reason }) => reason),
      cases.slice(0, 7).map(([, reason]) => `Bad Request: ${reason}`),
    );
    assert.ok((await telegram('sendMessage', { chat_id, text: '😀'.repeat(4096) })).ok);
  });

  it('answers a malformed or oversized request with a 4xx', async () => {
    for (const [init, status] of [
      [{ body: '{"text":' }, 400],
      [{ body: '[1]' }, 400],
      [{ body: `{"text":${'['.repeat(100_000)}${']'.repeat(100_000)}}` }, 400],
      [{ body: `"${'x'.repeat(2 ** 20)}"` }, 413],
      [{ headers: { 'content-type': 'multipart/form-data' }, body: 'x' }, 400],
      [{ headers: { 'content-type': 'multipart/form-data; boundary=b' }, body: '--b\r\nbroken' }, 400],
    ]) {
      const { ok, error_code } = await telegram('sendMessage', {}, init);
      assert.deepEqual([ok, error_code], [false, status], init.body.slice(0, 20));
    }
  });

  it('quotes the message that a reply names', async () => {
    const { result } = await telegram('sendMessage', {
      chat_id,
      text: 'x',
      reply_to_message_id: greeting.id,
    });
    assert.deepEqual([result.reply_to_message.message_id, result.reply_to_message.text], [greeting.id, 'hi']);
  });

  it('keeps a bot out of another bot’s chats', async () => {
    const other = await gateway.telegram('other');
    assert.equal(
      (await other('sendMessage', { chat_id, text: 'x' })).description,
      'Bad Request: chat not found',
    );
    assert.deepEqual((await other('getUpdates')).result, []);
  });

  it('lets a bot write first to a pinned user only, and answers in their latest thread', async () => {
    const stranger = (await gateway.page(await gateway.mint('lin'))).thread.account;
    assert.equal((await telegram('sendMessage', { chat_id: stranger, text: 'x' })).status, 403);

    await telegram('sendMessage', { chat_id: 4242, text: 'I am up' });
    const [{ id: first }] = (await gateway.call('listThreads', { user: 'admin' })).threads;
    const second = await gateway.mint('admin');
    await telegram('sendMessage', { chat_id: 4242, text: 'to the old chat' });
    await gateway.say(second, 'over here');
    await telegram('sendMessage', { chat_id: 4242, text: 'to the new chat' });
    assert.deepEqual(await gateway.texts(first), ['I am up', 'to the old chat']);
    assert.deepEqual(await gateway.texts(second), ['over here', 'to the new chat']);
  });

  it('shows chat actions', async () => {
    assert.equal((await telegram('sendChatAction', { chat_id, action: 'dancing' })).status, 400);
    assert.equal((await telegram('sendChatAction', { chat_id, action: 'typing' })).result, true);
    assert.equal((await gateway.waitFor(({ type }) => type === 'typing')).threadId, id);
  });

  it('keeps commands for each scope and language', async () => {
    await telegram('setMyCommands', { commands: [{ command: '/start', description: ' Begin ' }] });
    await telegram('setMyCommands', {
      commands: [{ command: 'hilfe', description: 'Hilfe' }],
      language_code: 'de',
    });
    await telegram('deleteMyCommands', { scope: { type: 'all_group_chats' } });
    assert.deepEqual((await telegram('getMyCommands')).result, [{ command: 'start', description: 'Begin' }]);
    const { description } = await telegram('setMyCommands', {
      commands: [{ command: 'myInfo', description: 'x' }],
    });
    assert.equal(description, 'Bad Request: BOT_COMMAND_INVALID');
  });

  it('never pretends: 501 for a real method that is not simulated, 404 for a made-up one', async () => {
    const { status, description } = await telegram('setPassportDataErrors', { chat_id });
    assert.deepEqual(
      [status, description],
      [501, 'Not Implemented: Threadlab does not simulate setPassportDataErrors'],
    );
    assert.equal((await gateway.page(id)).markers.at(-1).method, 'setPassportDataErrors');
    assert.equal((await telegram('constructor')).description, 'Not Found: method not found');
  });
});
