import { closeSync, openSync, readSync } from 'node:fs';

/** What Threadlab may not read, the bot may not read either; and the owner may delete a file at any moment. */
export function ifReadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'EACCES', 'EPERM', 'ENOTDIR', 'EISDIR', 'ELOOP'].includes(code)) return undefined;
    throw error;
  }
}

/** The first bytes of a file, one character each. It is empty for a file that cannot be read. */
export function headOf(file: string, length: number): string {
  const descriptor = ifReadable(() => openSync(file, 'r'));
  if (descriptor === undefined) return '';
  try {
    const bytes = Buffer.alloc(length);
    return bytes.toString('latin1', 0, ifReadable(() => readSync(descriptor, bytes)) ?? 0);
  } finally {
    closeSync(descriptor);
  }
}
