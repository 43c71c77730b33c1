import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';

let spare: ChildProcess | undefined;

function spawnWarden(path: string): ChildProcess {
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

const handlesOf = (warden: ChildProcess) => [
  warden,
  warden.channel,
  warden.stdout as Socket | null,
  warden.stderr as Socket | null,
];

/** Starts a warden ahead of need. It keeps nothing alive, and exits when this process does. */
export function prepareWarden(path: string): void {
  if (spare?.connected) return;
  spare = spawnWarden(path).on('error', () => {});
  for (const handle of handlesOf(spare)) handle?.unref();
}

export function takeWarden(path: string): ChildProcess {
  const warden = spare?.connected ? spare : spawnWarden(path);
  spare = undefined;
  for (const handle of handlesOf(warden)) handle?.ref();
  return warden;
}
