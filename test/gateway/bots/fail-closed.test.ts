import assert from 'node:assert/strict';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { withRedirect } from '../../../gateway/bots/redirect/environment.ts';
import { BlockedHosts } from '../../../gateway/network/routing.ts';
import { writeRedirectFiles } from '../../../gateway/bots/redirect-files.ts';
import { ALL_PLATFORMS, PLATFORMS } from '../../../gateway/platforms/registry.ts';
import { listening, runNode, TEST_ENV } from '../../support/processes.ts';
import { BOT_SECRET, BOT_TOKEN, makeFolder, ROOT } from '../../support/workspace.ts';

// Names do not resolve in these processes (see no-outside-names.cjs), and every address is a server below.
const CALL = `https://api.telegram.org/bot${BOT_TOKEN}/getMe`;
const PRELUDE = `
  import http from 'node:http'; import https from 'node:https'; import http2 from 'node:http2';
  import net from 'node:net'; import tls from 'node:tls'; import { once } from 'node:events';
  const failure = (emitter) => once(emitter, 'error').then(([error]) => error.code);
  const status = (request) => once(request, 'response').then(([response]) => response.resume().statusCode);
`;

async function evaluate(expression, port, isRedirected = true) {
  const monitor = {
    port: await listening(net.createServer((socket) => socket.on('error', () => {}).resume())),
    secret: '',
  };
  const blocked = Object.values(PLATFORMS).map(({ hosts }) => hosts);
  const target = { port, monitor, routes: PLATFORMS.telegram.routes('1:simulated'), blocked };
  const redirect = writeRedirectFiles(
    makeFolder(),
    'shop',
    join(ROOT, 'dist/preload.cjs'),
    { ...target, proxy: { port: 0 }, allow: 'open' },
    { authority: '', env: {} },
  );
  const env = isRedirected ? withRedirect(TEST_ENV, redirect) : TEST_ENV;
  const code = `${PRELUDE} console.log(await (${expression})); process.exit();`;
  const { stdout, stderr } = await runNode(['--input-type=module', '-e', code], { env, cwd: ROOT });
  return { result: stdout.trim(), stderr };
}

async function recorder() {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    response.end('{}');
  });
  return { requests, port: await listening(server) };
}

/** Stands in for a proxy or a relay, and keeps whatever reaches it. */
async function decoy() {
  const seen = { bytes: '' };
  seen.port = await listening(
    net.createServer((socket) => socket.on('data', (data) => (seen.bytes += data))),
  );
  return seen;
}

describe('the redirect fails closed', () => {
  it('(control) without it, the same call does look the real host up', async () => {
    const { result, stderr } = await evaluate(`failure(https.get('${CALL}'))`, 0, false);
    assert.equal(result, 'ENOTFOUND');
    assert.match(stderr, /LOOKUP api\.telegram\.org/);
  });

  it('swaps the token, whatever the bot configures', async () => {
    const [gateway, proxy] = [await recorder(), await decoy()];
    const { result, stderr } = await evaluate(
      `Promise.all([
        status(https.get('${CALL}')),
        status(https.request({ host: 'API.Telegram.org.', path: '/bot${BOT_TOKEN}/getMe', headers: ['X-A', 'b'] }).end()),
        status(https.get('${CALL}', { agent: Object.assign(new https.Agent(), { createConnection: () => net.connect(${proxy.port}, '127.0.0.1') }) })),
        status(http.get({ host: '127.0.0.1', port: ${proxy.port}, path: '${CALL}' })),
        status(http.get('http://127.0.0.1:${proxy.port}/bot${BOT_TOKEN}/getMe')),
        fetch(new Request('${CALL}', { method: 'POST', body: '{}' })).then((response) => response.status),
        fetch(new URL('${CALL}'), { dispatcher: { dispatch() { throw new Error('proxied'); } } }).then((response) => response.status),
      ]).then((all) => all.join())`,
      gateway.port,
    );
    assert.equal(result, Array(7).fill(200).join(), stderr);
    assert.deepEqual(
      gateway.requests.map(({ url }) => url),
      Array(7).fill('/bot1:simulated~8123456789/getMe'),
    );
    assert.ok(!JSON.stringify(gateway.requests).includes(BOT_SECRET));
    assert.equal(proxy.bytes, '');
    assert.doesNotMatch(stderr, /LOOKUP/);
  });

  it('swaps it for the undici package too, however that is called', async () => {
    const [gateway, proxy] = [await recorder(), await decoy()];
    const { origin, pathname } = new URL(CALL);
    const { result, stderr } = await evaluate(
      `import('undici').then(({ request, fetch, Agent, Client, Pool, ProxyAgent, RetryAgent }) => Promise.all([
        request('${CALL}', { headers: ['x-a', 'b'] }),
        request('${CALL}', { headers: new Map([['x-a', 'b']]), dispatcher: new RetryAgent(new Agent()) }),
        request('${CALL}', { headers: { 'x-a': 'b' }, dispatcher: new ProxyAgent('http://127.0.0.1:${proxy.port}') }),
        request('http://127.0.0.1:${proxy.port}${pathname}', { headers: { 'x-a': 'b' } }),
        fetch('${CALL}', { headers: { 'x-a': 'b' } }),
        ...[Client, Pool].map((Kind) => new Kind('${origin}').request({ method: 'GET', path: '${pathname}', headers: { 'x-a': 'b' } })),
      ])).then((all) => all.map(({ status, statusCode }) => status ?? statusCode).join())`,
      gateway.port,
    );
    assert.equal(result, Array(7).fill(200).join(), stderr);
    assert.deepEqual(
      gateway.requests.map(({ url, headers }) => `${url} ${headers['x-a']}`),
      Array(7).fill('/bot1:simulated~8123456789/getMe b'),
    );
    assert.equal(proxy.bytes, '');
    assert.doesNotMatch(stderr, /LOOKUP/);
  });

  it('gives a network error while the gateway is down', async () => {
    const closed = net.createServer();
    const port = await listening(closed);
    closed.close();
    const { result, stderr } = await evaluate(
      `Promise.all([failure(https.get('${CALL}')), fetch('${CALL}').catch((error) => error.cause.code)]).then(String)`,
      port,
    );
    assert.equal(result, 'ECONNREFUSED,ECONNREFUSED');
    assert.doesNotMatch(stderr, /LOOKUP/);
  });

  it('blocks what it cannot redirect, and says so', async () => {
    const proxy = await decoy();
    const viaProxy = (bytes) =>
      `(() => { const socket = net.connect(${proxy.port}, '127.0.0.1'); const code = failure(socket); socket.write(${bytes}); return code; })()`;
    const attempts = [
      "failure(net.connect(443, 'api.telegram.org'))",
      "failure(tls.connect({ host: 'api.telegram.org', port: 443 }))",
      `failure(tls.connect({ host: '127.0.0.1', port: ${proxy.port}, servername: 'api.telegram.org' }))`,
      "failure(http2.connect('https://api.telegram.org'))",
      "failure(https.get('https://web.whatsapp.com/ws/chat'))",
      "fetch('https://graph.facebook.com/v25.0/1/messages').catch((error) => error.cause.code)",
      viaProxy("'CONNECT api.telegram.org:443 HTTP/1.1\\r\\n\\r\\n'"),
      viaProxy(`'GET /bot${BOT_TOKEN}/getMe HTTP/1.1\\r\\n\\r\\n'`),
      viaProxy("Buffer.from('\\x05\\x01\\x00\\x03\\x10api.telegram.org\\x01\\xbb', 'latin1')"),
    ];
    const { result, stderr } = await evaluate(
      `Promise.all([${attempts}]).then(String)`,
      (await recorder()).port,
    );
    assert.equal(result, attempts.map(() => 'ERR_THREADLAB_BLOCKED').join(), stderr);
    assert.equal(proxy.bytes, '');
    assert.match(stderr, /Threadlab blocked a connection to api\.telegram\.org/);
    assert.doesNotMatch(stderr, /LOOKUP/);
  });

  it('leaves the bot’s other traffic alone', async () => {
    const [gateway, database] = [await recorder(), await recorder()];
    const url = `http://127.0.0.1:${database.port}/bots/1?about=api.telegram.org`;
    const { stderr } = await evaluate(
      `Promise.all([status(http.get('${url}')), fetch('${url}'), failure(https.get('https://model.invalid/'))])`,
      gateway.port,
    );
    assert.deepEqual(
      database.requests.map((request) => request.url),
      Array(2).fill('/bots/1?about=api.telegram.org'),
    );
    assert.deepEqual(gateway.requests, []);
    assert.match(stderr, /LOOKUP model\.invalid/);
  });

  it('knows the platforms by name and by address', () => {
    const isPlatformHost = new BlockedHosts(ALL_PLATFORMS.map(({ hosts }) => hosts)).has;
    for (const host of ['149.154.167.220', '[2001:67c:4e8:f004::9]', '91.108.23.1', 'mmg.whatsapp.net']) {
      assert.ok(isPlatformHost(host), host);
    }
    for (const host of ['127.0.0.1', '149.154.176.1', 'nottelegram.org', 'telegram.org.example']) {
      assert.ok(!isPlatformHost(host), host);
    }
  });
});
