import { lstatSync, readdirSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

/** A killed process or a virus scanner holds a file for a moment, and another run may be removing it too. */
const RETRIES = { count: 10, pauseMs: 100, codes: ['EBUSY', 'EPERM', 'ENOTEMPTY', 'ENOENT'] };

/**
 * Removes a file, a link, or a folder with all that is in it, if it is there.
 *
 * On Windows, `rmSync` of Node 23 to 24.13.0 does nothing, or ends the process, when a path is not ASCII.
 * See https://github.com/nodejs/node/issues/61067.
 */
export function removePath(path: string): void {
  if (process.platform !== 'win32') return rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  for (let attempt = 0; ; attempt++) {
    try {
      return removeEach(path);
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (attempt === RETRIES.count || !RETRIES.codes.includes(code)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRIES.pauseMs);
    }
  }
}

/** A junction counts as a link, so what it leads to is left alone. */
function removeEach(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isDirectory()) return unlinkSync(path);
  for (const name of readdirSync(path)) removeEach(join(path, name));
  rmdirSync(path);
}
