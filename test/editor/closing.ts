import { execFileSync } from 'node:child_process';
import pTimeout from 'p-timeout';
import { onCleanup } from '../support/cleanup.ts';
import { gone } from '../support/processes.ts';

const STAGE_MS = 20_000;

/** One stage of closing. If it fails or stalls, that is printed, and the next stage takes over. */
export const attempt = (stage, work) =>
  pTimeout(work, { milliseconds: STAGE_MS }).catch(({ message }) =>
    console.log(`GAVE UP trying to ${stage}: ${message.split('\n')[0]}`),
  );

export function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // The process is already gone.
  }
}

/** A process's `identity` holds the time at which it started, since its id may be given out again. */
function listProcesses() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,pgid=,lstart='], { encoding: 'utf8' });
  return Array.from(table.matchAll(/(\d+) +(\d+) +(\d+) +(.+)/g), ([, pid, parent, group, start]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    identity: `${pid} ${start}`,
  }));
}

/** Sees to it that a process which leads a group, and all that it has started, are gone after the test. */
export function trackProcesses(leader) {
  const known = new Set(listProcesses().flatMap(({ pid, identity }) => (pid === leader ? identity : [])));

  /** Gives those that still run. A child can be found only while its parent lives, so this comes before any stop. */
  function note() {
    const all = listProcesses();
    const family = new Set(all.filter(({ identity }) => known.has(identity)));
    for (const { pid, identity } of family) {
      known.add(identity);
      for (const child of all) if (child.parent === pid) family.add(child);
    }
    return [...family];
  }

  function kill(processes) {
    for (const { pid } of processes) signal(pid, 'SIGKILL');
    return gone(...processes.map(({ pid }) => pid));
  }

  /** A gateway and its bots are in groups of their own. */
  const killGroup = () => kill(note().filter(({ group }) => group === leader));

  onCleanup(async () => {
    await attempt('kill a process group', killGroup());
    // A gateway then stops its bots and itself. Until it has, it may write in folders that are about to be removed.
    await gone(...note().map(({ pid }) => pid)).catch(() => attempt('kill the rest', kill(note())));
  });
  return { note, killGroup };
}
