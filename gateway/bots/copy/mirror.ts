import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { isUtf8 } from 'node:buffer';
import { basename, dirname, join } from 'node:path';
import { removePath } from '../../remove-path.ts';
import { NEVER_COPIED, type Entry } from './listing.ts';
import type { Manifest, Placed } from './manifest.ts';
import { pathIn } from './places.ts';
import { ifReadable } from './reading.ts';
import { copySqlite, isSqlite, LOG_SUFFIXES, SIDECAR_SUFFIXES } from './sqlite.ts';

const [ABSENT, FOLDER] = ['absent', 'folder'];
const OWNER_MAY_WRITE = 0o200;

export interface WrittenFile {
  /** Where the owner has it, or would have. */
  path: string;
  copyPath: string;
  change: 'created' | 'changed' | 'deleted';
}

export interface Update {
  /** Rewrites the owner's paths in a text to the copy's. */
  relocate(text: string): string;
  /** A database is replaced only then, since a running bot may have it open. */
  isBeforeStart: boolean;
  /** The owner has changed a file that the bot has changed too. */
  onHeldBack(path: string): void;
}

/** The files of a copy. It changes only what it put there itself, and never follows a link to do so. */
export class Mirror {
  constructor(
    private readonly base: string,
    private readonly manifest: Manifest,
  ) {}

  isUnchanged(folder: string, name: string, entry: Entry): boolean {
    const placed = this.manifest.in(folder).get(name);
    return placed?.copy !== undefined && placed.source === sourceStamp(entry, placed.isDatabase);
  }

  /** Brings one folder up to date with the owner's. */
  update(folder: string, entries: Map<string, Entry>, update: Update): void {
    const copy = join(pathIn(this.base, folder), '.');
    // The bot has deleted the folder, or put a link in its place.
    if (ifReadable(() => realpathSync.native(copy)) !== copy.replace(/[/\\]$/, '')) return;
    for (const name of this.manifest.in(folder).keys()) if (!entries.has(name)) this.remove(folder, name);
    for (const [name, entry] of entries) {
      if (this.isUnchanged(folder, name, entry)) continue;
      const placed = this.manifest.in(folder).get(name);
      const now = copyStamp(join(copy, name), placed?.isDatabase);
      if (entry.kind === 'folder' && now === FOLDER) {
        this.manifest.set(folder, name, { source: FOLDER, copy: FOLDER });
      } else if (placed?.isDatabase && !update.isBeforeStart) {
        continue;
      } else if (isUntouched(placed, now)) {
        // A file is overwritten in place, as an editor does it, since a watcher may hold on to its inode.
        const isInPlace = entry.kind === 'file' && now.startsWith('file') && !placed?.isDatabase;
        if (isInPlace || this.remove(folder, name)) this.place(folder, name, entry, update);
      } else if (entry.kind === 'file' && basename(folder) !== '.git') {
        update.onHeldBack(join(folder, name));
      }
    }
  }

  /** What the bots have done under one of the owner's folders. */
  *written(folder: string): Generator<WrittenFile> {
    const copy = pathIn(this.base, folder);
    const placedHere = this.manifest.in(folder);
    const present = ifReadable(() => readdirSync(copy)) ?? [];
    for (const name of [...new Set([...present, ...placedHere.keys()])].toSorted()) {
      const isSidecar = SIDECAR_SUFFIXES.some(
        (suffix) => name.endsWith(suffix) && present.includes(name.slice(0, -suffix.length)),
      );
      if (isSidecar || NEVER_COPIED.has(name) || name === 'node_modules') continue;
      const [path, copyPath, placed] = [join(folder, name), join(copy, name), placedHere.get(name)];
      const now = copyStamp(copyPath, placed?.isDatabase);
      if (now === FOLDER) yield* this.written(path);
      else if (!isUntouched(placed, now))
        yield { path, copyPath, change: !placed ? 'created' : now === ABSENT ? 'deleted' : 'changed' };
    }
  }

  /** Takes away what Threadlab put at a path, and leaves what the bot wrote. Says whether the path is now free. */
  private remove(folder: string, name: string): boolean {
    const placed = this.manifest.in(folder).get(name);
    if (!placed) return true;
    const path = join(folder, name);
    const copy = pathIn(this.base, path);
    const now = copyStamp(copy, placed.isDatabase);
    let isFree = isUntouched(placed, now);
    if (now === FOLDER) {
      for (const child of this.manifest.in(path).keys()) this.remove(path, child);
      isFree = readdirSync(copy).length === 0;
      if (isFree) rmdirSync(copy);
    } else if (isFree) {
      for (const suffix of ['', ...(placed.isDatabase ? SIDECAR_SUFFIXES : [])]) removePath(copy + suffix);
    }
    this.forget(path);
    return isFree;
  }

  private forget(path: string): void {
    for (const child of this.manifest.in(path).keys()) this.forget(join(path, child));
    this.manifest.set(dirname(path), basename(path));
  }

  private place(folder: string, name: string, entry: Entry, { relocate }: Update): void {
    const copy = pathIn(this.base, join(folder, name));
    const isDatabase = (entry.kind === 'file' && isSqlite(entry.source, entry.stats.size)) || undefined;
    const source = sourceStamp(entry, isDatabase);
    this.manifest.set(folder, name, { source, isDatabase });
    if (entry.kind === 'folder') mkdirSync(copy);
    else if (entry.kind === 'text') writeFileSync(copy, entry.text);
    else if (entry.kind === 'link') link(entry, copy);
    else if (isDatabase) copySqlite(entry.source, copy);
    else if (!ifReadable(() => copyFile(entry, copy, relocate))) return;
    this.manifest.set(folder, name, { source, isDatabase, copy: copyStamp(copy, isDatabase) });
  }
}

const isUntouched = (placed: Placed | undefined, now: string) =>
  (placed ? (placed.copy ?? now) : ABSENT) === now;

function copyFile(
  { source, stats, namesPaths }: Entry & { kind: 'file' },
  copy: string,
  relocate: Update['relocate'],
): true {
  const { mode = OWNER_MAY_WRITE } = lstatSync(copy, { throwIfNoEntry: false }) ?? {};
  if (!(mode & OWNER_MAY_WRITE)) removePath(copy);
  const bytes = namesPaths ? readFileSync(source) : undefined;
  if (bytes && isUtf8(bytes) && !bytes.includes(0))
    writeFileSync(copy, relocate(bytes.toString()), { mode: stats.mode });
  else copyFileSync(source, copy, constants.COPYFILE_FICLONE);
  // Build tools compare the times of sources and outputs. A write by the bot then shows as another time, too.
  utimesSync(copy, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  return true;
}

function link({ target, isFolder }: Entry & { kind: 'link' }, copy: string): void {
  if (isFolder) symlinkSync(target, copy, 'junction');
  // Windows lets only some users link to a file, and an owner who has such a link is one of them.
  else symlinkSync(target, copy, 'file');
}

function sourceStamp(entry: Entry, isDatabase: boolean | undefined): string {
  if (entry.kind === 'folder') return FOLDER;
  if (entry.kind !== 'file') return entry.kind === 'link' ? entry.target : entry.text;
  const logs = isDatabase
    ? LOG_SUFFIXES.map((suffix) => statSync(entry.source + suffix, { throwIfNoEntry: false }))
    : [];
  return [entry.stats, ...logs]
    .map((stats) => stats && `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`)
    .join();
}

function copyStamp(copy: string, isDatabase: boolean | undefined): string {
  const stats = ifReadable(() => lstatSync(copy, { throwIfNoEntry: false }));
  if (!stats || stats.isDirectory()) return stats ? FOLDER : ABSENT;
  // A bot that only reads a database leaves an empty log.
  const logs = (isDatabase ? LOG_SUFFIXES : [])
    .map((suffix) => lstatSync(copy + suffix, { throwIfNoEntry: false }))
    .filter((log) => log?.size);
  return `${stats.isFile() ? 'file' : 'link'} ${[stats, ...logs].map((each) => `${each!.size} ${each!.mtimeMs}`).join()}`;
}
