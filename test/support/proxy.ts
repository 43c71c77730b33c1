import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { attach } from './gateway.ts';
import { CLI, launch } from './processes.ts';
import { fixture, makeWorkspace, ROOT } from './workspace.ts';

export const GET_ME = 'http://api.telegram.org/bot1:hard-coded/getMe';

/** A gateway that can dial only its own ports, with console-bot.mjs, which is allowed no host, and that bot's proxy. */
export async function openProxy(command = 'node bot.mjs') {
  const cwd = makeWorkspace({ command }, { 'bot.mjs': fixture('console-bot.mjs'), 'run.sh': 'node bot.mjs' });
  const guard = ['--require', `${ROOT}/test/support/own-ports-only.cjs`];
  const gateway = await attach(
    cwd,
    launch(process.execPath, [...guard, CLI, 'serve', '--json', '--no-start'], { cwd }),
  );
  await gateway.call('startBot', { name: 'shop' });
  const id = await gateway.mint();
  const run = async (source) => JSON.parse(await gateway.ask(id, source));
  const { port, username, password } = new URL(
    await run(`return String((await load('node:child_process')).execSync('echo $HTTPS_PROXY'))`),
  );
  const at = { host: '127.0.0.1', port: Number(port) };
  return { gateway, run, at, authorization: `Basic ${btoa(`${username}:${password}`)}` };
}

/** The proxy's answer to a request for a URL, or to a CONNECT to a host and port. */
export async function askProxy({ at, authorization }, path) {
  const method = path.includes('/') ? 'GET' : 'CONNECT';
  const headers = authorization ? { 'proxy-authorization': authorization } : {};
  const request = http.request({ ...at, method, path, headers, agent: false }).end();
  const [answer, tunnel] = await once(request, method === 'GET' ? 'response' : 'connect');
  tunnel?.destroy();
  return { status: answer.statusCode, body: tunnel ? '' : await text(answer) };
}
