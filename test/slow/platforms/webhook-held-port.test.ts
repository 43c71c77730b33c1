import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { portsInNetstat } from '../../../gateway/network/held-ports.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { freePort } from '../../support/webhook.ts';
import { makeWorkspace } from '../../support/workspace.ts';

/** It registers first, and outlives a port that is taken. */
const BOT = `
  import { createServer } from 'node:http';
  const { PORT, IS_SET, BEHIND_PROXY } = process.env;
  if (!IS_SET) await fetch('https://api.telegram.org/bot1:a/setWebhook?url=http://localhost:' + PORT);
  createServer((_, response) => response.end()).on('error', () => {}).listen(BEHIND_PROXY ?? PORT, '127.0.0.1');
  setInterval(() => {}, 1000);
`;
const SHOP = { name: 'shop' };
const HELD = /something else is listening at http:\/\/(localhost|127\.0\.0\.1):\d+/;

/** The owner's copy. It gives the requests that it has had. */
async function hold(port) {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onCleanup(() => void server.close());
  return requests;
}

const workspaceOn = (PORT, bot = {}) =>
  makeWorkspace(
    { command: 'node bot.mjs', ...bot, env: { PORT, ...bot.env } },
    { 'bot.mjs': BOT, 'a.chat.yaml': 'steps:\n  - say: private\n  - expect: anything\n' },
  );

describe('a Telegram webhook whose port another program holds', () => {
  it('is refused in serve, and nothing is posted', async () => {
    const port = await freePort();
    const requests = await hold(port);
    const gateway = await serve(workspaceOn(port));
    await gateway.say(await gateway.mint(), 'private');
    assert.match((await refusal(gateway.call('startBot', SHOP))).message, HELD);
    assert.deepEqual(requests, []);
  });

  it('ends a test with no verdict if the bot listens elsewhere, and nothing is posted', async () => {
    const port = await freePort();
    const requests = await hold(port);
    const { code, stdout, stderr } = await runCli(workspaceOn(port, { env: { BEHIND_PROXY: 3000 } }), 'test');
    assert.deepEqual([code, requests], [2, []]);
    assert.match(stdout + stderr, HELD);
  });

  it('gets nothing from the config’s webhook, before a start or after it', async () => {
    const port = await freePort();
    const requests = await hold(port);
    const webhook = { url: `http://127.0.0.1:${port}`, secretToken: 'hush' };
    const gateway = await serve(workspaceOn(port, { webhook, env: { IS_SET: 1 } }));
    await gateway.say(await gateway.mint(), 'private');
    await gateway.waitFor(({ call }) => call?.method === 'webhook');
    assert.match((await refusal(gateway.call('startBot', SHOP))).message, HELD);
    assert.deepEqual([(await gateway.bot()).state, requests], ['failed', []]);
  });

  it('gets nothing from a webhook that an earlier run registered', async () => {
    const port = await freePort();
    const gateway = await serve(workspaceOn(port));
    await gateway.call('startBot', SHOP);
    await gateway.call('stopBot', SHOP);
    const requests = await hold(port);
    await gateway.say(await gateway.mint(), 'private');
    await gateway.waitFor(({ call }) => call?.method === 'webhook');
    assert.match((await refusal(gateway.call('startBot', SHOP))).message, HELD);
    const { state, pid, queued } = await gateway.bot();
    assert.deepEqual([state, pid, queued, requests], ['failed', undefined, 1, []]);
  });

  it('is found in what netstat prints on macOS and Windows', () => {
    const rows = [
      'tcp46      0      0  *.3001                 *.*                    LISTEN',
      'tcp6       0      0  ::1.3002               *.*                    LISTEN',
      'tcp4       0      0  127.0.0.1.4001         127.0.0.1.50000        ESTABLISHED',
      'tcp4       0      0  192.168.1.2.4002       *.*                    LISTEN',
      'udp4       0      0  *.4003                 *.*',
      '  TCP    0.0.0.0:3003           0.0.0.0:0              ABHÖREN',
      '  TCP    [::]:3004              [::]:0                 LISTENING',
      '  TCP    127.0.0.1:4004         127.0.0.1:50000        TIME_WAIT',
    ];
    assert.deepEqual([...portsInNetstat(rows.join('\r\n'))], [3001, 3002, 3003, 3004]);
  });
});
