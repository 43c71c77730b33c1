// Where each store keeps what a bot stores while Threadlab runs it. See docs/library.md.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';

/** A throwaway run's data is kept no longer than this after its bot last started. */
export const RUN_KEPT_MS = 24 * 3_600_000;

/** The scope of the workspace's own gateway. Each throwaway run has one of its own, whose name starts with RUNS. */
export const SIMULATED = 'simulated';
export const RUNS = `${SIMULATED}:run`;

export interface Run {
  scope: string;
  /** The data folder of its gateway, which is deleted when the run ends. */
  folder: string;
  host: string;
  openedAt: number;
}

/** A server's list of the runs that have data in it. */
export interface RunList {
  /** Gives every run on the list, as JSON. */
  add(scope: string, json: string): Promise<string[]>;
  /** Removes a run and all of its data. */
  remove(scope: string): Promise<void>;
}

const shortHash = (text: string) => hash('sha256', text).slice(0, 16);

/** Gives nothing in production. */
export function currentSimulation(): { scope: string; run?: Run } | undefined {
  const { THREADLAB, THREADLAB_RUN: folder } = process.env;
  if (!THREADLAB) return undefined;
  if (!folder) return { scope: SIMULATED };
  const host = hostname();
  const scope = `${RUNS}:${shortHash(host + folder)}`;
  return { scope, run: { scope, folder, host, openedAt: Date.now() } };
}

export const scoped = (prefix: string, scope?: string) => (scope ? `${prefix}:${scope}` : prefix);

/** The path of an embedded store. */
export function scopedFolder(given?: string): string {
  const simulation = currentSimulation();
  const path = resolve(given ?? 'threadlab-data');
  if (!simulation) return path;
  if (simulation.run) return join(simulation.run.folder, 'stores', shortHash(path));
  return given === undefined ? resolve(`threadlab-${SIMULATED}`) : `${path}-${SIMULATED}`;
}

/** A bot cannot tell its run's end from a restart, so each run clears away those before it. */
export async function joinRuns(list: RunList, run: Run): Promise<void> {
  for (const json of await list.add(run.scope, JSON.stringify(run))) {
    const { scope, folder, host, openedAt } = JSON.parse(json) as Run;
    const hasEnded = openedAt < run.openedAt - RUN_KEPT_MS || (host === run.host && !existsSync(folder));
    if (hasEnded && scope !== run.scope) await list.remove(scope);
  }
}
