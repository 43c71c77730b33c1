// Finds the processes below a bot's first one.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pTimeout from 'p-timeout';
import { pidtree } from 'pidtree';
import { familyOf, HAS_PROC } from './proc.ts';
import { LISTING_LIMIT_MS } from './redirect/monitor-protocol.ts';

/** Windows counts time in steps of 100 ns from 1601. */
const FILE_TIME = { stepsPerMs: 10_000, msBefore1970: 11_644_473_600_000 };
const PRINT_PROCESSES =
  'Get-CimInstance Win32_Process -Property ProcessId,ParentProcessId,CreationDate | Where-Object CreationDate | ' +
  "ForEach-Object { '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }";

export interface Root {
  pid: number;
  startedAt: number;
  /** Until then its id is its own, since the watchdog holds it open. */
  endedAt?: number;
}

interface Listed {
  pid: number;
  parent: number;
  startedAt: number;
}

export const parseProcesses = (text: string): Listed[] =>
  Array.from(text.matchAll(/^(\d+) (\d+) (\d+)\r?$/gm), ([, pid, parent, time]) => ({
    pid: Number(pid),
    parent: Number(parent),
    startedAt: Number(time) / FILE_TIME.stepsPerMs - FILE_TIME.msBefore1970,
  }));

/**
 * On Windows a process keeps the id of a parent that has ended, and that id soon goes to another. So a process is
 * known by its id and its start together, and is a child only if it started while its parent had that id.
 */
export function findFamily(all: Listed[], root: Root, known: Listed[]): Listed[] {
  const isOfRoot = ({ pid, parent, startedAt }: Listed) =>
    root.endedAt === undefined
      ? pid === root.pid
      : parent === root.pid && startedAt >= root.startedAt && startedAt <= root.endedAt;
  const isKnown = ({ pid, startedAt }: Listed) =>
    known.some((each) => each.pid === pid && each.startedAt === startedAt);
  const family = new Set(all.filter((each) => isOfRoot(each) || isKnown(each)));
  for (const { pid, startedAt } of family)
    for (const each of all) if (each.parent === pid && each.startedAt >= startedAt) family.add(each);
  return [...family];
}

async function listOnWindows(): Promise<Listed[]> {
  const system = process.env.SystemRoot ?? 'C:\\Windows';
  const { stdout } = await promisify(execFile)(
    join(system, 'System32/WindowsPowerShell/v1.0/powershell.exe'),
    ['-NoProfile', '-NonInteractive', '-Command', PRINT_PROCESSES],
    // A terminal with PowerShell 7 names modules that this one cannot load.
    { env: { ...process.env, PSModulePath: undefined }, windowsHide: true },
  );
  const all = parseProcesses(stdout);
  if (all.length === 0) throw new Error('PowerShell listed none');
  return all;
}

export const listBelow = (pid: number): Promise<number[]> =>
  pidtree(pid).catch((error: NodeJS.ErrnoException) => {
    if (error.message === 'No matching pid found') return [];
    // Node's slim Docker images have no ps.
    if (error.code === 'ENOENT' && HAS_PROC) return familyOf(pid).slice(1);
    throw error;
  });

/** Remembers what it has found, since a process whose parent has ended can no longer be traced. */
export class Descendants {
  pids: number[] = [];
  /** Why they could not be listed. It is not tried again, so that a stop waits for it only once. */
  failure?: string;
  private known: Listed[] = [];

  constructor(private readonly root: Root) {}

  async update(): Promise<void> {
    if (this.failure) return;
    try {
      const message = 'the system gave no answer';
      this.pids = await pTimeout(this.list(), { milliseconds: LISTING_LIMIT_MS, message });
    } catch (error) {
      this.failure = (error as Error).message.split('\n')[0];
      // Their ids may be another program's by now.
      if (process.platform === 'win32') this.pids = [];
    }
  }

  private async list(): Promise<number[]> {
    const { root } = this;
    if (process.platform === 'win32') {
      this.known = findFamily(await listOnWindows(), root, this.known);
      return this.known.map(({ pid }) => pid);
    }
    // Other systems give an orphan a new parent, and use every other id before they use one again.
    if (root.endedAt !== undefined) return this.pids;
    const found = await listBelow(root.pid);
    return [...new Set([...this.pids, ...found])];
  }
}
