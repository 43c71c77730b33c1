import { readdir, readFile, readlink } from 'node:fs/promises';
import pTimeout from 'p-timeout';
import { pidtree } from 'pidtree';
import type { Target } from '../../core/allowed.ts';
import { LISTING_LIMIT_MS } from '../redirect/monitor-protocol.ts';

const TCP_LISTENER = /^ *\d+: \w+:(\w{4}) \S+ 0A(?: +\S+){5} +(\d+)/gm;
const UNIX_LISTENER = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;

const table = (pid: number, name: string) => readFile(`/proc/${pid}/net/${name}`, 'utf8').catch(() => '');

/** The TCP servers in the network that a process sees. Only Linux tells. */
export async function listServers(pid: number): Promise<{ port: number; inode: string }[]> {
  const rows = (await Promise.all([table(pid, 'tcp'), table(pid, 'tcp6')])).join('\n').matchAll(TCP_LISTENER);
  return Array.from(rows, ([, port = '', inode = '']) => ({ port: Number.parseInt(port, 16), inode }));
}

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

/** Whether all that listens at a local address is a process or its descendants, with a preload or without. */
export async function isServedByTree(root: number, target: Target): Promise<boolean> {
  const inodes = await inodesAt(root, target);
  if (inodes.length === 0) return false;
  const pids = await pTimeout(pidtree(root, { root: true }), { milliseconds: LISTING_LIMIT_MS }).catch(
    () => [],
  );
  const open = new Set((await Promise.all(pids.map(openFilesOf))).flat());
  return inodes.every((inode) => open.has(`socket:[${inode}]`));
}
