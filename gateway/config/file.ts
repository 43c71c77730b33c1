import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

export const CONFIG_FILE = 'threadlab.json';
const MAX_SMALL_FILE_BYTES = 2 ** 20;

/** Decodes what a user wrote: UTF-8, or UTF-16 with its byte order mark. */
export const decodeText = (bytes: Uint8Array) => legacyHookDecode(bytes, 'utf-8');
export const readText = (path: string) => decodeText(readFileSync(path));

/** A `.env` may also be Python's virtual environment, or a password manager's pipe, which would block. */
export function readIfSmall(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_SMALL_FILE_BYTES ? readText(path) : '';
  } catch {
    // What Threadlab may not read, the bot may not read either.
    return '';
  }
}
