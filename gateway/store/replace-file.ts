import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import stubborn from 'stubborn-fs';
import { removePath } from '../remove-path.ts';

/** On Windows, a reader or a virus scanner holds a file for a moment. */
const RENAME_RETRIES = { timeout: process.platform === 'win32' ? 1000 : 0 };

/**
 * Replaces a file in one step. With `isSynced`, the new one also outlasts a power cut.
 *
 * The packages that do this take the content whole, and hook the process's signals, which would cut short
 * the graceful stop of a bot that embeds the store.
 */
export function replaceFile(
  path: string,
  pieces: Iterable<string | Uint8Array>,
  { mode = 0o600, isSynced = false } = {},
): void {
  // A fixed name: a write cut short by a kill is overwritten by the next, not left behind.
  const temporary = `${path}.tmp`;
  const descriptor = openSync(temporary, 'w', mode);
  try {
    try {
      for (const piece of pieces) writeFileSync(descriptor, piece);
      if (isSynced) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    stubborn.retry.renameSync(RENAME_RETRIES)(temporary, path);
  } catch (error) {
    removePath(temporary);
    throw error;
  }
  if (isSynced) syncFolder(dirname(path));
}

/** Makes a rename durable. Windows cannot sync a folder. */
function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
