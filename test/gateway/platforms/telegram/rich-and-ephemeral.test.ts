import assert from 'node:assert/strict';
import { refusal } from '../../../support/gateway.ts';
import { picture, refuses, useWorld } from '../../../support/telegram-world.ts';
import { makePng } from '../../../support/workspace.ts';

const MARKDOWN = `# Menu

Try **green ==tea==**, $x^2$ or /help

3. one
4. two

- [x] done

| Tea | Price |
|:--|--:|
| Sencha | 4 |

\`\`\`js
a < b
\`\`\`

<tg-button-row><tg-button type="callback_data" data="buy">Buy</tg-button></tg-button-row>`;

const paragraph = (text) => ({ type: 'paragraph', text });

describe('Telegram’s rich, ephemeral and guest messages', () => {
  const world = useWorld({ guestMode: true });
  const sendRich = (rich) => world.api.sendRichMessage(world.ada.userId, rich);

  it('reads Markdown into blocks, and shows their text and buttons', async () => {
    const { rich_message: rich, text, message_id: messageId } = await sendRich({ markdown: MARKDOWN });
    const [heading, line, list, tasks, table, code] = rich.blocks;
    assert.deepEqual([text, heading], [undefined, { type: 'heading', text: 'Menu', size: 1 }]);
    assert.deepEqual(line.text, [
      'Try ',
      { type: 'bold', text: ['green ', { type: 'marked', text: 'tea' }] },
      ', ',
      { type: 'mathematical_expression', expression: 'x^2' },
      ' or ',
      { type: 'bot_command', text: '/help', bot_command: 'help' },
    ]);
    assert.deepEqual(list.items[1], { label: '4.', blocks: [paragraph('two')], value: 4, type: '1' });
    assert.deepEqual([tasks.items[0].is_checked, table.cells[1][1].align], [true, 'right']);
    assert.deepEqual(code, { type: 'pre', text: 'a < b', language: 'js' });
    assert.equal(
      (await world.newest(world.ada.id)).text,
      'Menu\nTry green tea, x^2 or /help\n3. one\n4. two\n☑ done\nTea | Price\nSencha | 4\na < b',
    );
    const { callback_query: press } = await world.after('pressButton', {
      id: world.ada.id,
      messageId,
      button: 'Buy',
    });
    assert.deepEqual([press.data, press.message.rich_message], ['buy', rich]);
  });

  it('keeps the files among the blocks, through a forward too', async () => {
    const { api, ada } = world;
    const media = [{ id: 'a', media: { type: 'photo', media: picture(4) } }];
    const html = '<figure><img src="tg://photo?id=a"/><figcaption>Cat<cite>Bo</cite></figcaption></figure>';
    const sent = await sendRich({ html, media });
    const [block] = (await api.forwardMessage(ada.userId, ada.userId, sent.message_id)).rich_message.blocks;
    assert.deepEqual(block.caption, { text: 'Cat', credit: 'Bo' });
    assert.deepEqual(await world.download(block.photo[0].file_id), makePng(4, 4));
  });

  it('edits between plain and rich, and takes what is too long for plain', async () => {
    const { api, ada } = world;
    const { message_id } = await api.sendMessage(ada.userId, 'plain');
    const edit = (fields) => api.raw.editMessageText({ chat_id: ada.userId, message_id, ...fields });
    const long = { blocks: [paragraph('a'.repeat(32_768))] };
    assert.deepEqual((await edit({ rich_message: long })).rich_message, long);
    await assert.rejects(edit({ rich_message: long }), /message is not modified/);
    const plain = await edit({ text: 'plain again' });
    assert.deepEqual([plain.text, plain.rich_message], ['plain again', undefined]);
  });

  it('refuses what is past a limit, and soon', async () => {
    const started = Date.now();
    const thinking = { blocks: [{ type: 'thinking', text: 'Hm' }] };
    await refuses(
      [() => sendRich({ markdown: ' ' }), 'rich message must be non-empty'],
      [() => sendRich(thinking), 'block is not allowed'],
      [() => sendRich({ markdown: 'a'.repeat(32_769) }), 'RICH_MESSAGE_TEXT_TOO_LONG'],
      [() => sendRich({ html: '<hr>'.repeat(501) }), 'RICH_MESSAGE_BLOCKS_TOO_MANY'],
      [() => sendRich({ html: `${'<b>'.repeat(17)}a` }), 'RICH_MESSAGE_DEPTH_INVALID'],
      [() => sendRich({ markdown: `${'>'.repeat(20_000)}a` }), 'RICH_MESSAGE_DEPTH_INVALID'],
      [() => sendRich({ html: `<table><tr>${'<td>a'.repeat(21)}` }), 'RICH_MESSAGE_TABLE_COLS_TOO_MANY'],
      [() => sendRich({ markdown: '![](cat.png)' }), 'RICH_MESSAGE_MEDIA_INVALID'],
    );
    assert.ok(Date.now() - started < 5000);
  });

  it('shows a draft, which the user can stop', async () => {
    const { api, ada, gateway } = world;
    await api.sendRichMessageDraft(
      ada.userId,
      7,
      { html: '<tg-thinking>Hm</tg-thinking>' },
      { can_stop: true },
    );
    const { draftId } = await gateway.waitFor(({ type, text }) => type === 'draft' && text === 'Hm');
    const { stopped_message_generation: stop } = await world.after('stopDraft', { id: ada.id, draftId });
    assert.deepEqual([stop.chat.id, stop.draft_id], [ada.userId, 7]);
  });

  it('shows an ephemeral message to one member, and edits and deletes it by its own id', async () => {
    const { api, ada, lin } = world;
    const { id, chatId } = await world.group();
    const sent = await api.sendMessage(chatId, 'psst', {
      ephemeral_message_parameters: { receiver_user_id: lin.userId },
      reply_markup: { inline_keyboard: [[{ text: 'OK', callback_data: 'ok' }]] },
    });
    const { message_id, ephemeral_message_id: messageId, receiver_user: receiver } = sent;
    assert.deepEqual([message_id, receiver.id], [0, lin.userId]);
    const press = { id, messageId, button: 'OK' };
    assert.match((await refusal(world.call('pressButton', press))).message, /ada cannot see/);
    assert.deepEqual(
      (await world.after('pressButton', { ...press, user: 'lin' })).callback_query.message,
      sent,
    );
    await api.editEphemeralMessageText(chatId, lin.userId, messageId, 'hush');
    await refuses(
      [() => api.deleteMessage(chatId, messageId), 'message to delete not found'],
      [() => api.deleteEphemeralMessage(chatId, ada.userId, messageId), 'MESSAGE_ID_INVALID'],
    );
    await api.deleteEphemeralMessage(chatId, lin.userId, messageId);
    const { text, isDeleted } = await world.newest(id);
    assert.deepEqual([text, isDeleted], ['hush', true]);
    await world.call('eraseUser', { key: 'lin' });
    assert.ok(!(await world.gateway.texts(id)).includes('hush'));
  });

  it('lets a bot that is no administrator answer an ephemeral command, for 15 seconds', async () => {
    const { api, lin } = world;
    const { id, chatId } = await world.group({ botIsAdmin: false });
    await api.setMyCommands([{ command: 'mine', description: 'Mine', is_ephemeral: true }]);
    const { message } = await world.after('sendMessage', { id, user: 'lin', text: '/mine' });
    const to = { ephemeral_message_parameters: { receiver_user_id: lin.userId } };
    const reply = { reply_parameters: { ephemeral_message_id: message.ephemeral_message_id } };
    const answer = (fields) => () => api.sendMessage(chatId, 'yours', fields);
    assert.equal((await answer({ ...to, ...reply })()).reply_to_message.text, '/mine');
    await world.call('advanceClock', { by: '16s' });
    await refuses(
      [answer(to), 'BOT_NOT_ADMIN'],
      [answer(reply), 'a reply to an ephemeral message must be ephemeral'],
      [answer({ ...to, ...reply }), 'message to be replied not found'],
    );
  });

  it('answers once as a guest, in a group that it is not in', async () => {
    const { api } = world;
    const { id } = await world.group();
    await world.after('setMember', { id, status: 'left' });
    assert.equal(await world.after('sendMessage', { id, text: 'anyone?' }), undefined);
    const { guest_message: call } = await world.after('sendMessage', { id, text: '@shop_bot tea?' });
    const result = { type: 'article', id: '1', title: 'T', input_message_content: { message_text: 'Yes' } };
    const answer = () => api.answerGuestQuery(call.guest_query_id, result);
    await api.editMessageTextInline((await answer()).inline_message_id, 'Yes, green');
    assert.equal((await world.newest(id)).text, 'Yes, green');
    await assert.rejects(answer(), /query is too old/);
  });
});
