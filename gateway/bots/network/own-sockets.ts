import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import pTimeout from 'p-timeout';
import type { Target } from '../../core/allowed.ts';
import { listBelow } from '../descendants.ts';
import { familyOf, HAS_PROC, parseSockets, socketsHeldBy } from '../proc.ts';
import { LISTING_LIMIT_MS } from '../redirect/monitor-protocol.ts';

const UNIX_LISTENER = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;

const table = (pid: number, name: string) => readFile(`/proc/${pid}/net/${name}`, 'utf8').catch(() => '');

/** The TCP sockets in the network that a process sees. Only Linux tells. */
const listSockets = async (pid: number) =>
  parseSockets((await Promise.all([table(pid, 'tcp'), table(pid, 'tcp6')])).join('\n'));

export const listServers = async (pid: number) =>
  (await listSockets(pid)).filter(({ isListening }) => isListening);

async function inodesAt(pid: number, { host, port }: Target): Promise<string[]> {
  if (port !== undefined)
    return (await listServers(pid)).filter((server) => server.port === port).map(({ inode }) => inode);
  const rows = [...(await table(pid, 'unix')).matchAll(UNIX_LISTENER)];
  return rows.filter(([, , path]) => path === host).map(([, inode = '']) => inode);
}

const listTree = (root: number) =>
  pTimeout(listBelow(root), { milliseconds: LISTING_LIMIT_MS }).then(
    (pids) => [root, ...pids],
    (): number[] => [],
  );

/** Whether all that listens at a local address is a process or its descendants, with a preload or without. */
export async function isServedByTree(root: number, target: Target): Promise<boolean> {
  const inodes = await inodesAt(root, target);
  return inodes.length > 0 && inodes.every(socketsHeldBy(await listTree(root)));
}

/** The processes at the other end of a connection on loopback, as Windows' `netstat` or else `lsof` tells. */
async function listDiallers({ localPort, remotePort }: Socket): Promise<number[]> {
  const [program, args, row] =
    process.platform === 'win32'
      ? ['netstat', ['-ano'], String.raw`TCP +\S+:${remotePort} +\S+:${localPort} .* (\d+)\s*$`]
      : ['lsof', ['-nP', `-iTCP:${remotePort}`], String.raw`^\S+ +(\d+) .*:${remotePort}->\S+:${localPort} `];
  const { stdout } = await promisify(execFile)(program, args, {
    timeout: LISTING_LIMIT_MS,
    windowsHide: true,
  }).catch(() => ({ stdout: '' }));
  return Array.from(stdout.matchAll(new RegExp(row, 'gm')), ([, pid]) => Number(pid));
}

/** Whether a connection to this process comes from `root`, its descendants, or the processes that are `known` as such. */
export async function isDialledByTree(root: number, known: number[], socket: Socket): Promise<boolean> {
  if (HAS_PROC) {
    const { localPort, remotePort } = socket;
    const inodes = (await listSockets(process.pid))
      .filter(({ port, farPort }) => port === remotePort && farPort === localPort)
      .map(({ inode }) => inode);
    return inodes.length > 0 && inodes.every(socketsHeldBy([...known, ...familyOf(root)]));
  }
  const diallers = await listDiallers(socket);
  const isAmong = (pids: number[]) => diallers.some((pid) => pids.includes(pid));
  return diallers.length > 0 && (isAmong(known) || isAmong(await listTree(root)));
}
