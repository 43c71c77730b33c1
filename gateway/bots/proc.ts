// What Linux tells of a bot's processes, whatever they are written in. Other systems tell nothing.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** The number of the system call `read`. */
const READ = ({ x64: 0, arm64: 63 } as Record<string, number>)[process.arch];
const TCP_SOCKET = /^ *\d+: \w+:(\w{4}) \w+:(\w{4}) (\w\w)(?: +\S+){5} +(\d+)/gm;

export const HAS_PROC = process.platform === 'linux';

/** A process can end between any two looks at it. */
function orElse<Value>(fallback: Value, look: () => Value): Value {
  try {
    return HAS_PROC ? look() : fallback;
  } catch {
    return fallback;
  }
}
const read = (path: string) => orElse('', () => readFileSync(`/proc/${path}`, 'utf8'));
const list = (path: string) => orElse([], () => readdirSync(`/proc/${path}`));
const target = (path: string) => orElse('', () => readlinkSync(`/proc/${path}`));
const threadsOf = (pid: number) => list(`${pid}/task`).map((thread) => `${pid}/task/${thread}`);

/** A process and all below it, parents first. */
export function familyOf(root: number): number[] {
  const pids = [root];
  for (const pid of pids)
    for (const thread of threadsOf(pid))
      pids.push(...(read(`${thread}/children`).match(/\d+/g) ?? []).map(Number));
  return pids;
}

/** The rows of /proc/net/tcp and tcp6. */
export const parseSockets = (tables: string) =>
  Array.from(tables.matchAll(TCP_SOCKET), ([, port = '', farPort = '', state, inode = '']) => ({
    port: Number.parseInt(port, 16),
    farPort: Number.parseInt(farPort, 16),
    isListening: state === '0A',
    inode,
  }));

/** Gives a test of whether one of the processes has a socket open. */
export function socketsHeldBy(pids: number[]): (inode: string) => boolean {
  const files = new Set(pids.flatMap((pid) => list(`${pid}/fd`).map((fd) => target(`${pid}/fd/${fd}`))));
  return (inode) => files.has(`socket:[${inode}]`);
}

/** The TCP ports that the processes listen on, as far as this one can reach them. */
export function portsOf(pids: number[]): number[] {
  const isHeld = socketsHeldBy(pids);
  return parseSockets(read('net/tcp') + read('net/tcp6'))
    .filter(({ isListening, inode }) => isListening && isHeld(inode))
    .map(({ port }) => port);
}

/** Whether the process stands in a read of the standard input that `root` was given, and not of some pipe. */
export function isReadingInput(pid: number, root: number): boolean {
  return (
    threadsOf(pid).some((thread) => read(`${thread}/syscall`).startsWith(`${READ} 0x0 `)) &&
    target(`${pid}/fd/0`) === target(`${root}/fd/0`)
  );
}
