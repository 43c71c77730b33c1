import { execFile } from 'node:child_process';
import { readdir, readFile, readlink } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import pTimeout from 'p-timeout';
import { pidtree } from 'pidtree';
import type { Target } from '../../core/allowed.ts';
import { familyOf, HAS_PROC } from '../proc.ts';
import { LISTING_LIMIT_MS } from '../redirect/monitor-protocol.ts';

const TCP_SOCKET = /^ *\d+: \w+:(\w{4}) \w+:(\w{4}) (\w\w)(?: +\S+){5} +(\d+)/gm;
const LISTENING = '0A';
const UNIX_LISTENER = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;

const table = (pid: number, name: string) => readFile(`/proc/${pid}/net/${name}`, 'utf8').catch(() => '');

/** The TCP sockets in the network that a process sees. Only Linux tells. */
async function listSockets(pid: number) {
  const rows = (await Promise.all([table(pid, 'tcp'), table(pid, 'tcp6')])).join('\n').matchAll(TCP_SOCKET);
  return Array.from(rows, ([, port = '', farPort = '', state, inode = '']) => ({
    port: Number.parseInt(port, 16),
    farPort: Number.parseInt(farPort, 16),
    state,
    inode,
  }));
}

export const listServers = async (pid: number) =>
  (await listSockets(pid)).filter(({ state }) => state === LISTENING);

async function inodesAt(pid: number, { host, port }: Target): Promise<string[]> {
  if (port !== undefined)
    return (await listServers(pid)).filter((server) => server.port === port).map(({ inode }) => inode);
  const rows = [...(await table(pid, 'unix')).matchAll(UNIX_LISTENER)];
  return rows.filter(([, , path]) => path === host).map(([, inode = '']) => inode);
}

async function openFilesOf(pid: number): Promise<string[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
}

async function holdAll(pids: number[], inodes: string[]): Promise<boolean> {
  const open = new Set((await Promise.all(pids.map(openFilesOf))).flat());
  return inodes.length > 0 && inodes.every((inode) => open.has(`socket:[${inode}]`));
}

const listTree = (root: number) =>
  pTimeout(pidtree(root, { root: true }), { milliseconds: LISTING_LIMIT_MS }).catch((): number[] => []);

/** Whether all that listens at a local address is a process or its descendants, with a preload or without. */
export async function isServedByTree(root: number, target: Target): Promise<boolean> {
  const inodes = await inodesAt(root, target);
  return inodes.length > 0 && holdAll(await listTree(root), inodes);
}

/** The processes at the other end of a connection on loopback, as Windows' `netstat` or else `lsof` tells. */
export async function listDiallers({ localPort, remotePort }: Socket): Promise<number[]> {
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
    return holdAll([...known, ...familyOf(root)], inodes);
  }
  const diallers = await listDiallers(socket);
  const isAmong = (pids: number[]) => diallers.some((pid) => pids.includes(pid));
  return diallers.length > 0 && (isAmong(known) || isAmong(await listTree(root)));
}
