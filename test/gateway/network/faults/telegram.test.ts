import assert from 'node:assert/strict';
import { InputFile } from 'grammy';
import { describeFault } from '../../../../gateway/network/faults/describe.ts';
import { activeFaults, refusalsIn, seenCall } from '../../../support/faults.ts';
import { refusal } from '../../../support/gateway.ts';
import { refusalOf, useChat } from '../../../support/telegram-chat.ts';
import { webhookServer } from '../../../support/webhook.ts';
import { BOT_SECRET, BOT_TOKEN } from '../../../support/workspace.ts';

describe('faults and traffic on Telegram', () => {
  const chat = useChat();
  const call = (operation, input = {}) => chat.gateway.call(operation, input);
  const add = (fault) => call('addFault', fault);
  const seen = (fields) => seenCall(chat.gateway, { threadId: chat.threadId, ...fields });
  const send = (text = 'x') => chat.api.sendMessage(chat.id, text);
  const calls = async (query) => (await call('listCalls', query)).calls;
  afterEach(() => call('clearFaults', { held: 'drop' }));

  it('refuses in Telegram’s format, within its scope and count', async () => {
    await add({ kind: 'refuse', status: 500, bot: 'other' });
    const fault = await add({ kind: 'refuse', status: 429, retryAfter: 7, method: 'SENDmessage', count: 2 });
    assert.equal(describeFault(fault), 'Refuse the next 2 sendMessage calls with 429 (retry after 7 s)');
    await chat.api.sendChatAction(chat.id, 'typing');
    const response = await fetch(
      `${chat.access.apiRoot}/bot${chat.access.token}/sendmessage?chat_id=${chat.id}&text=x`,
    );
    const description = 'Too Many Requests: retry after 7';
    assert.deepEqual(
      [response.status, response.headers.get('retry-after'), await response.json()],
      [429, '7', { ok: false, error_code: 429, description, parameters: { retry_after: 7 } }],
    );
    assert.deepEqual([await refusalOf(send()), await refusalOf(send())], [description, 'accepted']);
    assert.deepEqual(await refusalsIn(chat.gateway, chat.threadId), [description, description]);
    assert.deepEqual(
      (await activeFaults(chat.gateway)).map(({ bot, hits }) => [bot, hits]),
      [['other', 0]],
    );
    assert.equal((await calls({ threadId: chat.threadId, errors: true })).length, 2);
    assert.equal((await calls({ threadId: chat.threadId, errors: false })).length, 5);
  });

  it('finds a held answer to a press too old once time has passed', async () => {
    const reply_markup = { inline_keyboard: [[{ text: 'Tea', callback_data: 'tea' }]] };
    const { message_id: messageId } = await chat.api.sendMessage(chat.id, 'Pick', { reply_markup });
    await chat.act('pressButton', { messageId, button: 'tea' });
    const [{ callback_query: press }] = await chat.updates();
    const { id } = await add({ kind: 'hold', method: 'answerCallbackQuery', threadId: chat.threadId });
    const answering = refusalOf(chat.api.answerCallbackQuery(press.id));
    await seen({ state: 'held' });
    await call('advanceClock', { by: '1m' });
    await call('clearFault', { id });
    assert.match(await answering, /^query is too old/);
    assert.equal((await refusal(call('clearFault', { id }))).code, 'unknown_fault');
  });

  it('closes the connection of a call that is cut or dropped, and applies neither', async () => {
    await add({ kind: 'cut', method: 'send', count: 1 });
    await assert.rejects(send(), /Network request/);
    await add({ kind: 'hold', method: 'send' });
    const dropped = assert.rejects(send(), /Network request/);
    await seen({ state: 'held' });
    await call('clearFaults', { held: 'drop' });
    await dropped;
    assert.deepEqual(await chat.gateway.texts(chat.threadId), ['hi']);
  });

  it('ends an open poll at once on a cut', async () => {
    // The older of two pollers gets 409, which proves that the other is open.
    const polls = [1, 2].map(() => chat.api.getUpdates({ timeout: 50 }).catch(({ name }) => name));
    await Promise.race(polls);
    await add({ kind: 'cut', count: 1 });
    assert.deepEqual((await Promise.all(polls)).toSorted(), ['GrammyError', 'HttpError']);
    assert.deepEqual(await activeFaults(chat.gateway), []);
  });

  it('lets polls end empty while a delivery is held, and logs none of them', async () => {
    await add({ kind: 'hold', method: 'deliver', count: 1 });
    await chat.gateway.say(chat.threadId, 'one');
    for (let poll = 0; poll < 3; poll++) assert.deepEqual(await chat.updates(), []);
    const held = await seen({ state: 'held' });
    assert.deepEqual(await calls({ after: held.id }), []);
    await call('clearFaults');
    assert.equal((await chat.updates())[0].message.text, 'one');
  });

  it('gives the same updates again when a poll’s answer is lost', async () => {
    await add({ kind: 'lose-response', method: 'deliver', count: 1 });
    await chat.gateway.say(chat.threadId, 'one');
    await assert.rejects(chat.updates(), /Network request/);
    assert.equal((await chat.updates())[0].message.text, 'one');
  });

  it('enforces flood limits on the simulated clock', async () => {
    await add({ kind: 'flood-limits' });
    const outcomes = await Promise.all(Array.from({ length: 12 }, () => refusalOf(send())));
    assert.ok(outcomes.filter((outcome) => outcome === 'accepted').length >= 3);
    assert.ok(outcomes.includes('Too Many Requests: retry after 1'));
    await call('advanceClock', { by: '1s' });
    await send();
  });

  it('counts a method in a webhook’s answer as a send, and posts again what lost its answer', async () => {
    const server = await webhookServer();
    await chat.api.setWebhook(server.url);
    await add({ kind: 'lose-response', method: 'deliver', count: 1 });
    await add({ kind: 'refuse', status: 403, method: 'send', count: 1 });
    await chat.gateway.say(chat.threadId, 'one');
    const body = JSON.stringify({ method: 'sendMessage', chat_id: chat.id, text: 'x' });
    const ids = [];
    while (ids.length < 2) {
      const post = await server.next();
      post.answer(200, { 'content-type': 'application/json' }, body);
      ids.push(post.update.update_id);
    }
    await seen({ isSend: true, status: 403 });
    assert.deepEqual([ids[0], await chat.gateway.texts(chat.threadId)], [ids[1], ['hi', 'one']]);
    await chat.api.deleteWebhook();
  });

  it('keeps tokens and file bytes out of the log', async () => {
    const [{ id: after }] = await calls({ limit: 1 });
    await chat.api.setWebhook(`https://shop.invalid/${BOT_TOKEN}`, { secret_token: BOT_SECRET });
    await chat.api.deleteWebhook();
    await refusalOf(send(`${'x'.repeat(8170)} ${BOT_TOKEN}`));
    await chat.api.sendDocument(chat.id, new InputFile(Buffer.from('the contents'), 'a.txt'));
    await fetch(`${chat.access.apiRoot}/bot${chat.access.token}/${BOT_TOKEN}`);
    const details = await Promise.all((await calls({ after })).map(({ id }) => call('readCall', { id })));
    const text = JSON.stringify(details);
    assert.equal(details.length, 5);
    assert.match(text, /characters in all.*\[12 bytes\]/);
    assert.doesNotMatch(text, new RegExp(`${BOT_SECRET.slice(0, 8)}|${chat.access.token}|the contents`));
  });

  it('logs a call whose body cannot be read, once', async () => {
    const [{ id: after }] = await calls({ limit: 1 });
    for (const body of ['{"text":', '{}']) {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
      await fetch(`${chat.access.apiRoot}/bot${chat.access.token}/sendMessage`, init);
    }
    assert.deepEqual(
      (await calls({ after })).map(({ reason }) => reason),
      ["Bad Request: can't parse JSON object", 'Bad Request: message text is empty'],
    );
  });

  it('refuses what could never hit, with the cause and the fix', async () => {
    const cases = [
      [{ kind: 'hold', method: 'sendMesage' }, /no method "sendMesage".*Use send, deliver/],
      [{ kind: 'hold', method: 'webhook' }, /Use "deliver"/],
      [{ kind: 'hold', bot: 'shpo' }, /no bot "shpo"/],
      [{ kind: 'hold', platform: 'whatsapp' }, /No bot is in/],
      [{ kind: 'hold', bot: 'other', threadId: chat.threadId }, /That thread is with shop/],
      [{ kind: 'hold', method: 'getUpdates', threadId: chat.threadId }, /belongs to no thread/],
      [{ kind: 'hold', count: 0 }, /count/],
      [{ kind: 'hold', status: 500 }, /status/],
      [{ kind: 'explode' }, /kind.*refuse/],
      [{ kind: 'refuse', status: 404 }, /Use 403, 429/],
      [{ kind: 'refuse', status: 500, retryAfter: 1 }, /carries no "retryAfter"/],
      [{ kind: 'refuse', status: 500, method: 'deliver' }, /does not refuse its own/],
      [{ kind: 'delay', by: '8' }, /not a duration/],
      [{ kind: 'kill', when: 'before' }, /started by hand/],
      [{ kind: 'deliver-twice', bot: 'shop' }, /never repeats/],
      [{ kind: 'withhold' }, /no status webhooks/],
    ];
    for (const [fault, said] of cases) {
      const { message, fix } = await refusal(add(fault));
      assert.match(`${message} ${fix}`, said);
    }
    assert.deepEqual(await activeFaults(chat.gateway), []);
    const { message_id: messageId } = await send();
    assert.match((await refusal(chat.act('redeliver', { messageId }))).message, /not been delivered/);
  });

  it('searches all history, newest first', async () => {
    const other = await chat.gateway.mint('lin', 'other');
    await send('Große Nadel');
    await chat.gateway.say(other, 'grosse nadel');
    const search = async (limit, q = 'GROSSE') => {
      const { hits, hasMore } = await call('searchMessages', { q, limit });
      return [hits.map(({ thread, message }) => `${thread.bot}: ${message.text}`), hasMore];
    };
    assert.deepEqual(await search(2), [['other: grosse nadel', 'shop: Große Nadel'], false]);
    assert.deepEqual(await search(1), [['other: grosse nadel'], true]);

    await send('Die Nadel ist groß');
    const newest = async (q) => (await search(1, q))[0];
    assert.deepEqual(await newest(' groß  die '), ['shop: Die Nadel ist groß']);
    assert.deepEqual(await newest('"große nadel"'), ['other: grosse nadel']);
    for (const q of ['nadel heu', '"nadel große"', '   ', '"']) assert.deepEqual(await newest(q), [], q);
  });

  it('forgets an erased user’s calls, held ones and their faults too', async () => {
    await send('a secret');
    await add({ kind: 'hold', threadId: chat.threadId });
    const dropped = assert.rejects(send('a secret'), /Network request/);
    await seen({ state: 'held' });
    await call('eraseUser', { key: 'ada' });
    await dropped;
    const details = await Promise.all((await calls()).map(({ id }) => call('readCall', { id })));
    assert.doesNotMatch(JSON.stringify(details), new RegExp(`a secret|${chat.threadId}`));
    assert.deepEqual(await activeFaults(chat.gateway), []);
  });
});
