import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { FileStore } from '../../gateway/store/file-store.ts';
import { INBOX, makeCore } from '../support/core.ts';
import { serve } from '../support/gateway.ts';
import { launch, printed } from '../support/processes.ts';
import { makeWorkspace, ROOT } from '../support/workspace.ts';

const LISTEN = `.listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;

/** It reads each request to its end, parses nothing, and gives a fixed answer. */
const BARE_SERVER = `require('node:http').createServer({ keepAliveTimeout: 0 }, (request, response) =>
  request.resume().on('end', () => response.setHeader('content-type', 'application/json').end('{"ok":true,"result":[]}')),
)${LISTEN}`;

/** It searches all that it holds on each poll, so it is emptied after each reply to show it at its best. */
const TELEGRAM_TEST_API = `const telegram = new (require('telegram-test-api'))();
telegram.on('AddedBotMessage', () => (telegram.storage = { userMessages: [], botMessages: [] }));
require('node:http').createServer({ keepAliveTimeout: 0 }, telegram.webServer)${LISTEN}`;

/** Not all Latin-1, which V8 would keep in half the memory. */
export const textOf = (index) => `note ${index}${' and so on'.repeat(index % 12)}${index % 5 ? '' : ' 🙂'}`;

async function startServer(source) {
  const [port] = await printed(launch(process.execPath, ['-e', source], { cwd: ROOT }), /^\d+(?=\n)/);
  return `http://127.0.0.1:${port}`;
}

// A contestant gives the Bot API's address, and the request in which the user says something.

export async function bareServer() {
  const url = await startServer(BARE_SERVER);
  return { botApi: `${url}/bot1:a`, saying: (text) => [`${url}/say`, { text }], isBare: true };
}

export async function telegramTestApi() {
  const url = await startServer(TELEGRAM_TEST_API);
  const parties = { from: { id: 1, first_name: 'Ada' }, chat: { id: 1, first_name: 'Ada', type: 'private' } };
  return {
    botApi: `${url}/bot1:a`,
    saying: (text) => [`${url}/sendMessage`, { botToken: '1:a', ...parties, date: 1, text }],
  };
}

export async function threadlab({ folder, id } = { folder: makeWorkspace() }) {
  const gateway = await serve(folder);
  gateway.unfollow();
  id ??= await gateway.mint();
  const { url, token } = gateway.address;
  const { telegram } = await gateway.bot();
  return {
    gateway,
    id,
    botApi: `${telegram.apiRoot}/bot${telegram.token}`,
    saying: (text) => [`${url}/api/threads/${id}/messages`, { text }, { authorization: `Bearer ${token}` }],
  };
}

export async function postWithFetch(url, body, headers) {
  const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
  const response = await fetch(url, { ...init, body: JSON.stringify(body) });
  assert.equal(response.status, 200);
  return response.json();
}

/** Gives a function that makes one round trip: the user sends, the bot polls, the bot replies. */
export function roundTripper(contestant, post = postWithFetch) {
  const { botApi, saying, isBare } = contestant;
  let count = 0;
  return async () => {
    const text = textOf(count++);
    await post(...saying(text));
    const [update] = (await post(`${botApi}/getUpdates`, { offset: contestant.offset })).result;
    if (!isBare) assert.equal(update.message.text, text);
    contestant.offset = (update?.update_id ?? 0) + 1;
    await post(`${botApi}/sendMessage`, { chat_id: update?.message.chat.id ?? 1, text: `echo ${text}` });
  };
}

/**
 * A workspace with one thread of this many messages, as a stopped gateway leaves it. With `isKilled`, as a
 * killed one leaves it at worst: the journal is nearly as large as the checkpoint.
 */
export function makeHistory(count, { isKilled = false } = {}) {
  const folder = makeWorkspace();
  mkdirSync(join(folder, '.threadlab'));
  const store = new FileStore(join(folder, '.threadlab'), { warn: assert.fail, minJournalBytes: Infinity });
  const core = makeCore({ store });
  core.realTime.now = Date.now() - count;
  const thread = core.threads.mint(INBOX, 'ada');
  for (let index = 0; index < count; index += 2) {
    if (isKilled && index === count * 0.8) store.purge();
    core.say(thread, textOf(index));
    core.deliveries.confirmBefore(INBOX, core.deliveries.handOut(INBOX, 1)[0].seq + 1);
    core.answer(thread, textOf(index + 1));
  }
  if (!isKilled) store.close();
  return { folder, id: thread.id };
}
