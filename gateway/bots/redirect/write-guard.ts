// Refuses writes to the owner's files, which a bot can still name by an absolute path or through a linked dependency.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { saveKiller } from './save-kill.ts';
import type { Redirect, SealedFiles } from './settings.ts';
import { guardSqlite } from './sqlite-guard.ts';

const { existsSync, readlinkSync, realpathSync, writeSync } = fs;
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;
const MAX_LINK_HOPS = 40;

/** How a call changes a path: through any link at its end, the entry itself, or with all that is under it. */
type Reach = 'target' | 'entry' | 'tree';

/** For each function, by the position of its arguments. */
const WRITERS: Record<string, (Reach | undefined)[]> = {
  appendFile: ['target'],
  chmod: ['target'],
  chown: ['target'],
  copyFile: [undefined, 'target'],
  cp: [undefined, 'target'],
  lchmod: ['entry'],
  lchown: ['entry'],
  // A hard link is a second name for the owner's own file.
  link: ['target', 'entry'],
  lutimes: ['entry'],
  mkdir: ['entry'],
  mkdtemp: ['entry'],
  open: ['target'],
  readFile: ['target'],
  rename: ['tree', 'entry'],
  rm: ['tree'],
  rmdir: ['tree'],
  symlink: [undefined, 'entry'],
  truncate: ['target'],
  unlink: ['entry'],
  utimes: ['target'],
  writeFile: ['target'],
};

type Refuse = (given: unknown, reach: Reach, syscall: string) => Error | undefined;
type Callable = (...args: unknown[]) => unknown;

/** macOS and Windows ignore case, and the last name of a path that is removed keeps the spelling that it was given. */
const comparable = (path: string) =>
  process.platform === 'linux' ? join(path, sep) : join(path, sep).toLowerCase();
const isWithin = (path: string, folder: string) => comparable(path).startsWith(comparable(folder));

export function guardWrites(files: SealedFiles, { runFolder, loaderPath }: Redirect): void {
  const killIfArmed = saveKiller(files, dirname(loaderPath));
  const refuse = refuser(files, runFolder);
  for (const [name, reaches] of Object.entries(WRITERS)) {
    const check = (args: unknown[]) =>
      isHarmless(name, args)
        ? undefined
        : reaches.map((reach, at) => reach && refuse(args[at], reach, name)).find(Boolean);
    const guard = (holder: object, key: string, fail: (error: Error, args: unknown[]) => unknown) => {
      const original = (holder as Record<string, Callable | undefined>)[key];
      const apply = (target: Callable, self: unknown, args: unknown[]) => {
        const error = check(args);
        if (error) return fail(error, args);
        killIfArmed(name, args);
        return Reflect.apply(target, self, args);
      };
      if (original) Object.assign(holder, { [key]: new Proxy(original, { apply }) });
    };
    guard(fs, `${name}Sync`, raise);
    guard(fs.promises, name, async (error) => raise(error));
    guard(fs, name, (error, args) => {
      const callback = args.at(-1);
      return typeof callback === 'function' ? process.nextTick(callback, error) : raise(error);
    });
  }
  guardSqlite((path) => refuse(path, 'target', 'open'), files.base);
}

function raise(error: Error): never {
  throw error;
}

function isHarmless(name: string, [path, options]: unknown[]): boolean {
  // Making a folder that is there changes nothing.
  if (name === 'mkdir') return existsSync(path as string);
  if (name !== 'open' && name !== 'readFile') return false;
  const flags = name === 'open' ? options : (options as { flag?: unknown } | undefined)?.flag;
  if (typeof flags === 'number') return !(flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND));
  return typeof flags !== 'string' || !/[wa+]/.test(flags);
}

function refuser({ owner, others, base }: SealedFiles, runFolder: string | undefined): Refuse {
  const guarded = [owner, ...others];
  // Threadlab's own folders can lie within the owner's, and so can the temporary one.
  const open = [base, runFolder, tmpdir()]
    .flatMap((folder) => (folder ? realPathOf(resolve(folder), true) : []))
    .filter((folder) => !guarded.some((each) => isWithin(each, folder)));
  const told = new Set<string>();
  return (given, reach, syscall) => {
    const text =
      given instanceof URL
        ? fileURLToPath(given)
        : given instanceof Uint8Array
          ? Buffer.from(given).toString()
          : given;
    if (typeof text !== 'string' || text === '') return undefined;
    // Not normalised, since ".." after a link leads to the parent of its target.
    const absolute = isAbsolute(text) || sep !== '/' ? text : `${process.cwd()}/${text}`;
    const path = realPathOf(
      sep === '/' ? absolute : resolve(absolute),
      reach === 'target' || /[/\\]\.?$/.test(text),
    );
    const isOwners = guarded.some(
      (folder) => isWithin(path, folder) || (reach === 'tree' && isWithin(folder, path)),
    );
    if (!isOwners || open.some((folder) => isWithin(path, folder))) return undefined;
    const message =
      `Threadlab refused to change ${path}: the bot runs in a copy, and this is one of your own files. ` +
      'Have the bot find it from its folder or its own source file, or set "files": "in-place" in threadlab.json.';
    // A bot may swallow the error.
    if (!told.has(path)) writeSync(2, `[Threadlab] ${message.replace(/^Threadlab r/, 'R')}\n`);
    told.add(path);
    return Object.assign(new Error(`EACCES: ${message}`), { code: 'EACCES', syscall, path: text });
  };
}

/** Where the system would find a path, which need not exist yet. */
function realPathOf(path: string, followsLastLink: boolean, hops = 0): string {
  if (followsLastLink && existsSync(path)) {
    try {
      return realpathSync.native(path);
    } catch {
      // It names a pipe, as /dev/stdout can.
      return path;
    }
  }
  if (dirname(path) === path) return path;
  const folder = realPathOf(dirname(path), true, hops);
  const entry = join(folder, basename(path));
  if (!followsLastLink || hops > MAX_LINK_HOPS) return entry;
  try {
    // A write through a link to nothing makes its target.
    return realPathOf(resolve(folder, readlinkSync(entry)), true, hops + 1);
  } catch {
    return entry;
  }
}
