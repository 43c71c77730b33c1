import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { createAuthority } from '../../../gateway/bots/network/authority.ts';
import { BotProxy } from '../../../gateway/bots/network/proxy.ts';
import { routeFor } from '../../../gateway/network/routing.ts';
import { PLATFORMS } from '../../../gateway/platforms/registry.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { listening } from '../../support/processes.ts';
import { BOT_TOKEN } from '../../support/workspace.ts';

const HOST = 'api.telegram.org';
const PATH = `/bot${BOT_TOKEN}/getMe`;

/** Nothing is allowed, so the proxy dials only the gateway. */
async function setUp(answer = (request, response) => response.end(request.url), isFromBot = true) {
  const gateway = http.createServer(answer);
  const authority = await createAuthority();
  const proxy = new BotProxy(authority, {
    gatewayPort: await listening(gateway),
    isFromBot: async () => isFromBot,
    isSimulated: (host) => host === HOST,
    routeFor: (host, path) => routeFor(PLATFORMS.telegram.routes('1:simulated'), host, path),
    refusalOf: async ({ host, port }) => `Not ${host}:${port}.`,
    realTargetOf: (target) => target,
    isPlatform: (host) => host === HOST,
    reachOf: async () => 'refused',
    interceptsAddress: () => false,
    interceptsUrl: () => false,
    onDistrust: () => {},
  });
  await proxy.listen();
  onCleanup(() => proxy.close());
  const at = { host: '127.0.0.1', port: proxy.port };
  const secure = { ...at, servername: HOST, ca: authority.certificate, path: PATH, headers: { host: HOST } };
  const tunnel = (path) => once(http.request({ ...at, method: 'CONNECT', path }).end(), 'connect');
  return { at, secure, tunnel, gateway, password: proxy.password };
}

const answerOf = async (request) => text((await once(request, 'response'))[0]);

describe('a bot’s proxy', () => {
  it('swaps the token in a tunnel, in a proxied request, and in TLS that is dialled at it', async () => {
    const { at, secure, tunnel } = await setUp();
    const [, socket] = await tunnel(`${HOST}:443`);
    for (const send of [
      () => https.get({ ...secure, socket, agent: false }),
      () => http.get({ ...at, path: `http://${HOST}${PATH}` }),
      () => https.get(secure),
    ])
      assert.equal(await answerOf(send()), '/bot1:simulated~8123456789/getMe');
  });

  it('refuses other hosts', async () => {
    const { at, secure, tunnel } = await setUp();
    assert.equal((await tunnel('example.invalid:5432'))[0].statusCode, 403);
    // A web host may be a model, so its request is read before its connection is cut.
    const [, socket] = await tunnel('example.invalid:443');
    const other = { servername: 'example.invalid', headers: { host: 'example.invalid' }, path: '/' };
    await assert.rejects(
      answerOf(https.get({ ...secure, ...other, socket, agent: false })),
      /socket hang up/,
    );
    assert.equal(
      await answerOf(http.get({ ...at, path: 'http://example.invalid/' })),
      'Not example.invalid:80.\n',
    );
  });

  it('takes TLS from an unknown process only after the password', async () => {
    const { at, secure, password } = await setUp(undefined, false);
    await assert.rejects(answerOf(https.get(secure)), { code: 'ECONNRESET' });
    const socket = net.connect(at);
    await new Promise((sent) => socket.write(password, sent));
    assert.match(await answerOf(https.get({ ...secure, socket, agent: false })), /simulated/);
  });

  it('passes a hang-up on, in either direction', async () => {
    const { secure, gateway } = await setUp(() => {});
    const poll = https.get(secure).on('error', () => {});
    const [, held] = await once(gateway, 'request');
    poll.destroy();
    await once(held, 'close');

    const failed = once(https.get(secure), 'error');
    (await once(gateway, 'request'))[1].destroy();
    assert.equal((await failed)[0].code, 'ECONNRESET');
  });

  it('outlives an answer with a status that cannot be passed on', async () => {
    const { secure } = await setUp(({ socket }) => socket.end('HTTP/1.1 000 Odd\r\n\r\n'));
    await assert.rejects(answerOf(https.get(secure)), /socket hang up/);
  });

  it('outlives bytes that make no sense', async () => {
    const { at, secure } = await setUp();
    for (const bytes of [
      '\x16\x03\x01\x00\x02no',
      'hello\r\n\r\n',
      'CONNECT [ HTTP/1.1\r\n\r\n',
      'GET * HTTP/1.0\r\n\r\n',
    ])
      await new Promise((done) =>
        net
          .connect(at)
          .on('error', () => {})
          .on('close', done)
          .resume()
          .end(bytes),
      );
    assert.equal(await answerOf(https.get(secure)), '/bot1:simulated~8123456789/getMe');
  });
});
