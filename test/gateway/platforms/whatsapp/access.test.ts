import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { DEVICE_HEADER } from '../../../../gateway/platforms/whatsapp/preload/linked-device.ts';
import { keepForSuite } from '../../../support/cleanup.ts';
import { refusal, serve } from '../../../support/gateway.ts';
import { exampleFile, makePng, makeProject, readAll, USERS } from '../../../support/workspace.ts';

const KEY = Buffer.alloc(32, 9).toString('base64');
const CARD = JSON.stringify({
  phone: '15551000000',
  identityKey: KEY,
  signedPreKey: KEY,
  signedPreKeyId: 1,
  awaitsHistory: false,
});

describe('the example Baileys bot, among others', () => {
  let gateway, id, otherToken;
  keepForSuite(async () => {
    const [example] = JSON.parse(exampleFile('baileys/threadlab.json')).bots;
    const bots = [
      { ...example, command: 'node bot.mjs' },
      // It hands the test its token, and exits.
      { name: 'other', platforms: ['whatsapp'], command: 'node token.cjs' },
      { name: 'py', platforms: ['whatsapp'], command: 'python bot.py', env: { A: '${telegram.apiRoot}' } },
      { name: 'shop', platforms: ['telegram'] },
      { name: 'desk', platforms: ['whatsapp'], handler: './desk.ts' },
    ];
    const files = {
      'threadlab.json': { users: USERS, bots },
      'bot.mjs': exampleFile('baileys/bot.js'),
      'token.cjs': `const loader = Object.keys(require.cache).find((path) => path.endsWith('/load.cjs'));
        console.log('own:' + require('fs').readFileSync(loader, 'utf8').match(/"Bearer (\\w+)"/)[1]);`,
    };
    gateway = await serve(makeProject(files));
    id = await gateway.mint('ada', 'note-taker', 'whatsapp');
    await refusal(gateway.call('startBot', { name: 'other' }));
    [, otherToken] = await gateway.outputLine(/^own:(\w+)/);
  });
  const dial = (headers) =>
    new WebSocket(`${gateway.address.url.replace('http', 'ws')}/whatsapp/ws/chat`, { headers });

  it('answers at once what was sent before it had ever paired', async () => {
    const said = await gateway.say(id, 'saffron');
    await gateway.call('advanceClock', { by: '3h' });
    await gateway.call('startBot', { name: 'note-taker' });
    const ready = Date.now();
    const { text, replyTo } = await gateway.replyAfter(said);
    assert.deepEqual([text, replyTo], ['Noted: *saffron*, 3 h after you wrote.', said.id]);
    assert.ok(Date.now() - ready < 10_000, 'Baileys waited for a history');
  });

  it('turns a socket away with 412, never 401, unless it has a token and a card', async () => {
    for (const headers of [
      { authorization: 'Bearer wrong', [DEVICE_HEADER]: CARD },
      { authorization: `Bearer ${otherToken}` },
    ]) {
      const [error] = await once(dial(headers), 'error');
      assert.match(error.message, /412/);
    }
    const { bot, status } = await gateway.waitFor(
      ({ type, method }) => type === 'refusal' && method === 'connect',
    );
    assert.deepEqual([bot, status], ['other', 501]);
  });

  it('survives a handshake that is noise', async () => {
    const socket = dial({ authorization: `Bearer ${otherToken}`, [DEVICE_HEADER]: CARD });
    await once(socket, 'open');
    socket.send(Buffer.from([87, 65, 6, 3, 0, 0, 2, 255, 255]));
    await once(socket, 'close');
    assert.equal(await gateway.ask(id, 'tea'), 'Noted: *tea*.');
  });

  it('serves a file to no bot but its own', async () => {
    const base64 = makePng(1, 1).toString('base64');
    const own = await gateway.call('sendFile', {
      id: await gateway.mint('ada', 'other', 'whatsapp'),
      name: 'a.png',
      base64,
    });
    const foreign = await gateway.call('sendFile', { id, name: 'a.png', base64 });
    const statusOf = async (message, token) => {
      const headers = { authorization: `Bearer ${token}` };
      return (await fetch(`${gateway.address.url}/whatsapp/v/message-${message.id}`, { headers })).status;
    };
    assert.deepEqual(
      [await statusOf(own, otherToken), await statusOf(foreign, otherToken), await statusOf(own, 'wrong')],
      [200, 404, 401],
    );
  });

  it('still serves a call that offers to upgrade to HTTP/2', async () => {
    const { url, token } = gateway.address;
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      connection: 'Upgrade',
      upgrade: 'h2c',
    };
    const call = request(`${url}/api/threads/mint`, { method: 'POST', headers, agent: false });
    const [response] = await once(call.end('{"bot":"shop","platform":"telegram","user":"lin"}'), 'response');
    assert.match((await json(response)).threadId, /^[\da-f-]{36}$/);
  });

  it('does not start a bot that the redirect cannot reach', async () => {
    assert.match((await refusal(gateway.call('startBot', { name: 'py' }))).message, /real WhatsApp/);
  });

  it('tells neither a Telegram bot nor a handler of a deletion', async () => {
    for (const [bot, platform] of [
      ['shop', 'telegram'],
      ['desk', 'whatsapp'],
    ]) {
      const said = await gateway.say(await gateway.mint('lin', bot, platform), 'oops');
      await gateway.call('deleteMessage', { id: said.threadId, messageId: said.id });
      assert.equal((await gateway.bot(bot)).queued, 1);
    }
  });

  it('leaves nothing of an erased user on disk', async () => {
    await gateway.ask(id, 'cardamom');
    const onDisk = () => Object.values(readAll(join(gateway.folder, '.threadlab'))).join();
    assert.match(onDisk(), /cardamom/);
    await gateway.call('eraseUser', { key: 'ada' });
    assert.doesNotMatch(onDisk(), /cardamom/);
  });
});
