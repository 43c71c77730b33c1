import { dirname } from 'node:path';
import { z } from 'zod';
import { fail, messageOf } from '../core/errors.ts';

export function damaged(file: string, cause: unknown, line?: number): never {
  const issue = cause instanceof z.ZodError ? cause.issues[0] : undefined;
  const reason = issue ? `${issue.message} at ${z.core.toDotPath(issue.path)}` : messageOf(cause);
  return fail(
    'store_damaged',
    `${file} is damaged${line === undefined ? '' : ` at line ${line}`}: ${reason}. Nothing was changed.`,
    `Repair or restore the file, or move ${dirname(file)} aside to start with an empty record.`,
  );
}

export function unwritable(path: string, cause: unknown): never {
  return fail(
    'store_unwritable',
    `Could not write to ${path}: ${messageOf(cause)}.`,
    'Free some disk space or correct the folder’s permissions, then try again.',
  );
}

export function full(path: string, maxBytes: number): never {
  return fail(
    'store_unwritable',
    `${path} has passed its limit of ${Math.round(maxBytes / 2 ** 20)} MiB, and takes nothing more.`,
    `Erase a user or clear a thread, or move ${dirname(path)} aside to start with an empty record.`,
  );
}
