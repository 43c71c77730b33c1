import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, get, request } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { INBOX, makeCore } from '../../support/core.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { listening, TEST_ENV } from '../../support/processes.ts';
import { makeFolder, makeWorkspace, USERS } from '../../support/workspace.ts';

const MiB = 2 ** 20;
const JSON_TYPE = 'application/json';
const MULTIPART = 'multipart/form-data; boundary=b';
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

describe('the limits on requests', () => {
  let gateway, id, chatId, urls, tokens;
  keepForSuite(async () => {
    const webhook = { url: `http://127.0.0.1:${await listening(createServer())}/` };
    const bots = [
      { name: 'shop', platforms: ['telegram'] },
      { name: 'desk', platforms: ['whatsapp-cloud'], webhook },
    ];
    gateway = await serve(makeFolder({ 'threadlab.json': { users: USERS, bots } }));
    id = await gateway.mint();
    chatId = (await gateway.page(id)).thread.account;
    const [{ telegram }, { 'whatsapp-cloud': cloud }] = (await gateway.call('listBots', {})).bots;
    urls = {
      control: `${gateway.address.url}/api/threads/${id}`,
      telegram: `${telegram.apiRoot}/bot${telegram.token}`,
      cloud: `${cloud.apiRoot}/v25.0/${cloud.phoneNumberId}`,
    };
    tokens = { control: gateway.address.token, cloud: cloud.token };
  });

  /** With a number for a body, it announces that many bytes and sends none, so only a prompt refusal comes. */
  async function post(api, path, type, body) {
    const length = typeof body === 'number' ? body : Buffer.byteLength(body);
    const headers = {
      authorization: `Bearer ${tokens[api]}`,
      'content-type': type,
      'content-length': length,
    };
    const call = request(`${urls[api]}/${path}`, { method: 'POST', headers, agent: false });
    if (typeof body === 'number') call.flushHeaders();
    else call.end(body);
    const [response] = await once(call, 'response');
    const answer = `${response.statusCode} ${await readText(response)}`;
    call.destroy();
    return answer;
  }

  const upload = (size) =>
    `--b\r\nContent-Disposition: form-data; name="document"; filename="a"\r\n\r\n${'x'.repeat(size)}\r\n--b--\r\n`;

  for (const [api, path, type, size, said] of [
    ['control', 'messages', JSON_TYPE, MiB + 1, /^413 .*1 MiB/],
    ['control', 'files', JSON_TYPE, 70 * MiB, /^413 .*50 MiB/],
    ['telegram', 'sendMessage', JSON_TYPE, MiB + 1, /^413 .*Too Large/],
    ['telegram', 'sendDocument', MULTIPART, 200 * MiB + 1, /^413 .*Too Large/],
    ['cloud', 'messages', JSON_TYPE, MiB + 1, /^413 .*too large/],
    ['cloud', 'media', MULTIPART, 101 * MiB, /^413 .*too large/],
  ]) {
    it(`refuse too large a body for ${api} ${path} before it is sent`, async () => {
      assert.match(await post(api, path, type, size), said);
    });
  }

  it('take a file of 50 MiB from either side, and not a byte more', async () => {
    const send = (size) =>
      gateway.call('sendFile', { id, name: 'a', base64: Buffer.alloc(size).toString('base64') });
    assert.equal((await send(50 * MiB)).media.file.size, 50 * MiB);
    assert.match((await refusal(send(50 * MiB + 1))).message, /over 50 MiB/);
    const path = `sendDocument?chat_id=${chatId}`;
    assert.match(await post('telegram', path, MULTIPART, upload(50 * MiB)), /^200 .*"file_size":52428800/);
    assert.match(await post('telegram', path, MULTIPART, upload(50 * MiB + 1)), /^413 /);
  });

  it('take JSON that nests 100 levels deep, and no deeper', async () => {
    const path = `sendMessage?chat_id=${chatId}&text=x`;
    assert.match(await post('telegram', path, JSON_TYPE, `{"odd":${nested(100)}}`), /^200 /);
    for (const json of [nested(101), nested(400_000)]) {
      assert.match(await post('telegram', path, JSON_TYPE, `{"odd":${json}}`), /^400 .*Too big object depth/);
      const form = 'application/x-www-form-urlencoded';
      assert.match(await post('telegram', path, form, `reply_markup=${json}`), /^400 .*Too big object depth/);
      assert.match(await post('cloud', 'messages', JSON_TYPE, json), /^400 .*more than 100 levels/);
      assert.match(
        await post('control', 'messages', JSON_TYPE, `{"text":"x","spans":${json}}`),
        /^400 .*spans/,
      );
    }
  });
});

describe('a bot’s queue', () => {
  it('holds 100,000 messages, refuses the next, and takes more once the bot has confirmed some', async () => {
    const folder = makeWorkspace();
    mkdirSync(join(folder, '.threadlab'));
    const store = new FileStore(join(folder, '.threadlab'), { warn: assert.fail, minJournalBytes: Infinity });
    const { threads, say, realTime } = makeCore({ store });
    realTime.now = Date.now() - 100_000;
    const thread = threads.mint(INBOX, 'stranger');
    for (let count = 1; count < 100_000; count++) say(thread, 'x');
    store.close();

    const gateway = await serve(folder);
    const id = await gateway.mint();
    await gateway.say(id, 'the last');
    const { code, message, fix } = await refusal(gateway.say(id, 'too many'));
    assert.deepEqual(
      [code, message, fix],
      ['queue_full', 'shop already has 100000 messages waiting.', 'Start the bot first.'],
    );
    const telegram = await gateway.telegram();
    const { result } = await telegram('getUpdates', { limit: 1 });
    await telegram('getUpdates', { offset: result[0].update_id + 1, limit: 1 });
    await gateway.say(id, 'room again');
    assert.deepEqual(await gateway.texts(id), ['the last', 'room again']);
  });
});

/** 200 MB of output, each line of which is an event. */
const CHATTER = `(async () => {
  for (let count = 0; count < 500; count++)
    await new Promise((resolve) => process.stdout.write(\`\${'x'.repeat(3999)}\\n\`.repeat(100), resolve));
})();`;

describe('readers of the event stream and the log that have stalled', () => {
  it('cost a gateway with a small heap nothing, though it has far more to tell than would fit', async () => {
    const env = { ...TEST_ENV, NODE_OPTIONS: `${TEST_ENV.NODE_OPTIONS} --max-old-space-size=128` };
    const gateway = await serve(
      makeWorkspace({ command: 'node chatter.cjs' }, { 'chatter.cjs': CHATTER }),
      undefined,
      { env },
    );
    gateway.unfollow();
    const headers = { authorization: `Bearer ${gateway.address.token}` };
    const [stalled] = await once(get(`${gateway.address.url}/api/events`, { headers }), 'response');
    const log = gateway.run.child.stderr.pause();
    onCleanup(() => log.resume());

    // It never connects, and on a slow machine the start gives up on it before it is done.
    await refusal(gateway.call('startBot', { name: 'shop' }));
    while ((await gateway.bot()).pid) await delay(50);
    assert.equal((await gateway.call('getBotOutput', { name: 'shop' })).lines.length, 500);
    await assert.rejects(readText(stalled), { code: 'ECONNRESET' });
  });
});
