// Copies a SQLite database that may be in use, without opening it as one: even a reader writes to the owner's -shm file.
// The formats are at https://www.sqlite.org/fileformat2.html.
import { constants, copyFileSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fail } from '../../core/errors.ts';
import { removePath } from '../../remove-path.ts';
import { headOf, ifReadable } from './reading.ts';

const MAGIC = 'SQLite format 3\0';
const HEADER_BYTES = 100;
const WAL_HEADER_BYTES = 32;
const SMALLEST_PAGE_BYTES = 512;
const PATIENCE_MS = 10_000;

/** What holds a database's newest changes. Its `-shm` file is only an index, which SQLite makes again. */
export const LOG_SUFFIXES = ['-wal', '-journal'];
export const SIDECAR_SUFFIXES = [...LOG_SUFFIXES, '-shm'];

export const isSqlite = (file: string, size: number) =>
  size > 0 && size % SMALLEST_PAGE_BYTES === 0 && headOf(file, MAGIC.length) === MAGIC;

export function isSqliteSidecar(folder: string, name: string, names: Set<string>): boolean {
  const suffix = SIDECAR_SUFFIXES.find((each) => name.endsWith(each));
  const database = suffix && name.slice(0, -suffix.length);
  return !!database && names.has(database) && headOf(join(folder, database), MAGIC.length) === MAGIC;
}

/** Copies the database and then its log, again and again until nothing has come between the two. */
export function copySqlite(source: string, destination: string): void {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    for (const suffix of ['', ...SIDECAR_SUFFIXES]) removePath(destination + suffix);
    const before = generationOf(source);
    for (const suffix of ['', ...LOG_SUFFIXES])
      ifReadable(() => copyFileSync(source + suffix, destination + suffix, constants.COPYFILE_FICLONE));
    const hasLostLog = before.hasWal && !existsSync(`${destination}-wal`);
    if (!hasLostLog && generationOf(source).mark === before.mark) return;
    if (Date.now() > deadline)
      fail(
        'bot_failed',
        `${source} changes too fast to be copied whole.`,
        'Pause the program that writes to it, or leave it out in .threadlabignore.',
      );
  }
}

/**
 * A checkpoint changes only pages that are in the write-ahead log, and they stay there until the log restarts with a
 * new header. So while that header stands, a later copy of the log mends the database. Otherwise it must not change.
 */
function generationOf(source: string): { hasWal: boolean; mark: string } {
  const walHeader = headOf(`${source}-wal`, WAL_HEADER_BYTES);
  if (walHeader) return { hasWal: true, mark: walHeader };
  const { size, ctimeMs } = statSync(source, { throwIfNoEntry: false }) ?? {};
  return { hasWal: false, mark: `${size} ${ctimeMs} ${headOf(source, HEADER_BYTES)}` };
}
