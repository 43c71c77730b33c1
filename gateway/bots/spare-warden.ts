import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';

let spare: ChildProcess | undefined;

function spawnWatchdog(path: string): ChildProcess {
  return spawn(process.execPath, [path], {
    // In a group of its own, so that it survives whatever kills the gateway's group.
    detached: true,
    // Reading extra certificates, which it never uses, would more than double its start-up time.
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  });
}

const handlesOf = (watchdog: ChildProcess) => [
  watchdog,
  watchdog.channel,
  watchdog.stdout as Socket | null,
  watchdog.stderr as Socket | null,
];

/** Starts a watchdog ahead of need. It keeps nothing alive, and exits when this process does. */
export function prepareWatchdog(path: string): void {
  if (spare?.connected) return;
  spare = spawnWatchdog(path).on('error', () => {});
  for (const handle of handlesOf(spare)) handle?.unref();
}

export function takeWatchdog(path: string): ChildProcess {
  const watchdog = spare?.connected ? spare : spawnWatchdog(path);
  spare = undefined;
  for (const handle of handlesOf(watchdog)) handle?.ref();
  return watchdog;
}
