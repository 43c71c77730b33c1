import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { preloadOption } from '../../gateway/bots/redirect/settings.ts';
import { onCleanup } from './cleanup.ts';
import { ROOT } from './workspace.ts';

const PATIENCE_MS = 10_000;

export const CLI = join(ROOT, 'dist/cli.cjs');
export const NO_OUTSIDE_NAMES = join(ROOT, 'test/support/no-outside-names.cjs');
export const TEST_ENV = {
  ...process.env,
  NODE_OPTIONS: preloadOption(NO_OUTSIDE_NAMES),
  npm_config_update_notifier: 'false',
};

/** Starts a process that is killed after the test. */
export function launch(command, args, options = {}) {
  const child = spawn(command, args, { env: TEST_ENV, ...options });
  const run = { child, stdout: '', stderr: '', ended: once(child, 'close').then(([code]) => code) };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
  onCleanup(() => {
    child.kill('SIGKILL');
    // A child of its own can outlive it and hold its output open.
    const patience = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), PATIENCE_MS);
    return run.ended.finally(() => clearTimeout(patience));
  });
  return run;
}

export async function runNode(args, options) {
  const run = launch(process.execPath, args, options);
  const code = await run.ended;
  return { code, stdout: run.stdout, stderr: run.stderr };
}

export const runCli = (cwd, ...args) => runNode([CLI, ...args], { cwd });

/** Resolves with the first match in what the process prints. */
export function printed(run, pattern) {
  return new Promise((resolve, reject) => {
    const check = () => {
      const match = pattern.exec(run.stdout) ?? pattern.exec(run.stderr);
      if (match) resolve(match);
    };
    for (const name of ['stdout', 'stderr']) run.child[name].on('data', check);
    check();
    run.ended.then(() =>
      reject(new Error(`It ended without printing ${pattern}:\n${run.stdout}${run.stderr}`)),
    );
  });
}

function stateInProc(pid) {
  try {
    return /.*\) (\w)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))[1];
  } catch {
    return '';
  }
}

/** A zombie does not count: it only waits for a parent to collect it. */
export function isRunning(pid) {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  // Node's slim Docker images have no ps.
  return /^[^Z]/.test(error?.code === 'ENOENT' ? stateInProc(pid) : stdout.trim());
}

/** No event tells of the end of someone else's child, so this polls. */
export async function gone(...pids) {
  const deadline = Date.now() + PATIENCE_MS;
  while (pids.some(isRunning)) {
    if (Date.now() > deadline) throw new Error(`Still running: ${pids.filter(isRunning).join(', ')}`);
    await delay(20);
  }
}

/** A server on a free loopback port, closed after the test. */
export async function listening(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}
