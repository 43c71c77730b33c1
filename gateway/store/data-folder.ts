import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { fail } from '../core/errors.ts';
import { isAlive, readEndpoint, urlOf, writeEndpoint, type Endpoint } from './endpoint.ts';
import { unwritable } from './errors.ts';
import { replaceFile } from './replace-file.ts';

/**
 * Runs `start` as the folder's only gateway, and records its endpoint.
 *
 * The lock covers only the start. From then on a live endpoint holds the folder: unlike a lock that goes
 * stale with time, that frees it at once after a SIGKILL and never while the gateway is merely suspended.
 */
export async function claimDataFolder<Started extends { endpoint: Endpoint }>(
  folder: string,
  start: (previous: Endpoint | undefined) => Promise<Started>,
): Promise<Started> {
  const release = await lockForStart(folder);
  try {
    const previous = readEndpoint(folder);
    if (previous && (await isAlive(previous))) {
      fail(
        'already_running',
        `Another gateway (process ${previous.pid}, at ${urlOf(previous)}) is already running on ${folder}.`,
        'Use that one, or stop it first.',
      );
    }
    keepOutOfGit(folder);
    const started = await start(previous);
    writeEndpoint(folder, started.endpoint);
    return started;
  } finally {
    await release();
  }
}

function keepOutOfGit(folder: string): void {
  try {
    replaceFile(join(folder, '.gitignore'), ['*\n']);
  } catch (error) {
    unwritable(folder, error);
  }
}

async function lockForStart(folder: string): Promise<() => Promise<void>> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    return await lock(folder, {
      lockfilePath: join(folder, 'starting.lock'),
      stale: 10_000,
      retries: { retries: 300, factor: 1, minTimeout: 50 },
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') unwritable(folder, error);
    return fail('already_running', `Another gateway is starting on ${folder}.`, 'Use that one.');
  }
}
