import PQueue from 'p-queue';
import { hasMetAnotherRun } from '../../driver/side-by-side.ts';
import type { ScenarioResult } from './report.ts';
import { planFile, type FileOptions, type Job } from './run-file.ts';

export interface Shard {
  /** It counts from 1. */
  index: number;
  count: number;
}

/** Files are dealt out in turn, so a folder of slow ones is spread over all shards. */
export const filesOfShard = (files: string[], { index, count }: Shard) =>
  files.filter((_, at) => at % count === index - 1);

export async function hasJobs(files: string[], options: FileOptions): Promise<boolean> {
  for (const file of files) if ((await planFile(file, options)).length > 0) return true;
  return false;
}

/** Each result is told as it comes. They are given back in the files' order. */
export async function runAll(
  files: string[],
  workers: number,
  options: FileOptions,
): Promise<ScenarioResult[]> {
  const jobs: Job[] = [];
  for (const file of files) if (!options.signal?.aborted) jobs.push(...(await planFile(file, options)));

  const results = new Map<Job, ScenarioResult>();
  async function run(job: Job, isAlone: boolean): Promise<void> {
    if (options.signal?.aborted) return;
    const startedAt = performance.now();
    options.tell({ type: 'scenario-started', ...job.subject });
    const outcome = await job.run();
    if (options.signal?.aborted) return;
    if (!isAlone && outcome.outcome === 'error' && hasMetAnotherRun(outcome.problem)) return;
    const result = { ...job.subject, durationMs: performance.now() - startedAt, ...outcome };
    results.set(job, result);
    options.tell({ type: 'scenario-ended', ...result });
  }

  const together = workers > 1 ? jobs.filter((job) => job.canRunSideBySide) : [];
  await new PQueue({ concurrency: workers }).addAll(together.map((job) => () => run(job, false)));
  // A bot that runs in place changes the files that the others copy, so the rest wait until those have ended.
  for (const job of jobs) if (!results.has(job)) await run(job, true);
  return jobs.flatMap((job) => results.get(job) ?? []);
}
