import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import tls from 'node:tls';
import * as fc from 'fast-check';
import pTimeout from 'p-timeout';
import { listening } from '../processes.ts';
import { askProxy, GET_ME, openProxy } from '../proxy.ts';
import { byteDamage, textDamage } from './mutations.ts';

const HANG_MS = 30_000;
/** How long a patient client waits for an answer, which half a request never gets. */
const PATIENCE_MS = 50;
const AT_ONCE = 16;
const PLATFORM = 'api.telegram.org';
const WORDS = [
  ...`: :: :0 :65536 [ ] [::1] / // @ % %00 %zz ? # * \\ .. é \0 http:// https:// ftp:// HTTP/1.0 HTTP/9.9 CONNECT`.split(
    ' ',
  ),
  ' ',
  '\r\n',
  '\n',
];
const HEADERS = [
  'Connection: close',
  'Connection: Upgrade\r\nUpgrade: websocket',
  'Expect: 100-continue',
  'Transfer-Encoding: chunked',
  'Content-Length: 99999999999',
  'Content-Encoding: gzip',
  'Host:',
  'Path: /a b',
  'Origin: null',
  'Authorization: Bearer',
  'X-Threadlab-Origin: https://api.openai.com',
  'X-Threadlab-Origin: file://',
  'X-Threadlab-Pid: -1',
  `Cookie: ${'a'.repeat(20_000)}`,
];

/** The first bytes of a TLS client. */
function helloTo(servername) {
  return new Promise((write) => tls.connect({ servername, socket: new Duplex({ read() {}, write }) }));
}

/** What the intact requests ask for: the platform, a model, a name that cannot exist, and servers of the test's. */
function requestsTo(ports) {
  const servers = ports.map((port) => `127.0.0.1:${port}`);
  const body = '{"model":"gpt","messages":[{"role":"user","content":"hi"}]}';
  const urls = [
    GET_ME,
    'https://api.openai.com/v1/chat/completions',
    'http://a.invalid/',
    ...servers.map((server) => `http://${server}/`),
  ];
  return [
    ...[`${PLATFORM}:443`, 'a.invalid:443', 'a.invalid:5432', ...servers].map((target) => [
      `CONNECT ${target}`,
      target,
      '',
    ]),
    ...urls
      .map((url) => new URL(url))
      .flatMap(({ href, host, pathname }) => [
        [`GET ${href}`, host, ''],
        [`POST ${href}`, host, body],
        [`POST ${pathname}`, host, body],
      ]),
  ];
}

/** Damaged and half requests and TLS hellos end, make the gateway dial nothing but itself, and leave the proxy working. */
export async function fuzzProxy(runs) {
  const proxy = await openProxy();
  const { at, authorization, gateway } = proxy;
  const ports = [await listening(net.createServer()), at.port, Number(new URL(gateway.address.url).port)];
  const login = `Proxy-Authorization: ${authorization}`;

  const intact = fc
    .tuple(fc.constantFrom(...requestsTo(ports)), fc.subarray(HEADERS, { maxLength: 2 }), fc.nat(9))
    .map(([[line, host, body], headers, chance]) =>
      [
        `${line} HTTP/1.1`,
        `Host: ${host}`,
        ...(chance ? [login] : []),
        `Content-Length: ${body.length}`,
        ...headers,
        '',
        body,
      ].join('\r\n'),
    );
  const harmed = (values, damage) =>
    fc
      .tuple(values, fc.array(damage, { maxLength: 2 }))
      .map(([value, harms]) => harms.reduce((each, harm) => harm(each), value));
  const hellos = await Promise.all([PLATFORM, 'a.invalid', 'api.openai.com', undefined].map(helloTo));
  const inputs = fc.record({
    way: fc.constantFrom('straight', 'straight', 'tunnel', 'TLS'),
    bytes: fc.oneof(
      harmed(intact, textDamage(WORDS)),
      harmed(
        intact.map((text) => Buffer.from(text)),
        byteDamage,
      ),
      harmed(fc.constantFrom(...hellos), byteDamage),
    ),
    isPatient: fc.boolean(),
    ending: fc.constantFrom('end', 'end', 'destroy', 'resetAndDestroy'),
  });

  async function send({ way, bytes, isPatient, ending }) {
    const line = net.connect(at).on('error', () => {});
    const closed = new Promise((resolve) => line.on('close', resolve));
    await once(line, 'connect');
    if (way !== 'straight') {
      line.write(`CONNECT ${PLATFORM}:443 HTTP/1.1\r\n${login}\r\n\r\n`);
      assert.match(String(await once(line, 'data')), /^HTTP\/1.1 200/);
    }
    const socket =
      way === 'TLS' ? tls.connect({ socket: line, servername: PLATFORM, rejectUnauthorized: false }) : line;
    if (way === 'TLS')
      await once(
        socket.on('error', () => {}),
        'secureConnect',
      );
    const answered = new Promise((resolve) => socket.on('data', resolve));
    await new Promise((sent) => socket.write(bytes, sent));
    if (isPatient) await Promise.race([answered, closed, delay(PATIENCE_MS)]);
    if (ending === 'end') socket.end();
    else if (!line.destroyed) line[ending]();
    await closed;
  }

  const left = fc.sample(inputs, { ...runs, unbiased: true }).values();
  async function sendAll() {
    for (const input of left)
      await pTimeout(send(input), { milliseconds: HANG_MS }).catch((cause) => {
        const shown = JSON.stringify({ ...input, bytes: input.bytes.toString('latin1').slice(0, 500) });
        throw new Error(`${shown}\n${gateway.run.stderr.slice(-2000)}`, { cause });
      });
  }
  await Promise.all(Array.from({ length: AT_ONCE }, sendAll));

  assert.match((await askProxy(proxy, GET_ME)).body, /"is_bot":true/);
  assert.equal((await askProxy(proxy, `127.0.0.1:${ports[0]}`)).status, 403);
  assert.equal(await proxy.run('return 1 + 1'), 2);
  assert.equal(/^(DIALLED|LOOKUP|\(node:\d+\)| +at ).*/m.exec(gateway.run.stderr)?.[0], undefined);
}
