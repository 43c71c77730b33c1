// Kills the process in the middle of a save, once the gateway has armed it. See ../save-kill.ts.
import fs from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { SealedFiles } from './settings.ts';

const { closeSync, existsSync, openSync, readFileSync, realpathSync, statSync, unlinkSync, writeFileSync } =
  fs;
const { O_TRUNC, O_EXCL } = fs.constants;

/** The gateway writes this one, with the pattern of the paths that hold no data. */
export const armedPathIn = (folder: string) => join(folder, 'save-kill.armed');
/** The process that is killed writes this one, as an `EmptiedFile`. */
export const reportPathIn = (folder: string) => join(folder, 'save-kill.json');

export interface EmptiedFile {
  /** From the root of the copy, with forward slashes. */
  file: string;
  path: string;
  /** What it held before, in bytes. */
  size: number;
}

/** A stream opens its file through `open`. */
function truncates(name: string, args: unknown[]): boolean {
  if (name !== 'open' && name !== 'writeFile') return false;
  const flags = name === 'open' ? args[1] : ((args[2] as { flag?: unknown } | undefined)?.flag ?? 'w');
  if (typeof flags === 'number') return (flags & (O_TRUNC | O_EXCL)) === O_TRUNC;
  return flags === 'w' || flags === 'w+';
}

/** Gives what must hear of each call to `fs` before it is made. */
export function saveKiller({ base, copy }: SealedFiles, folder: string) {
  const armedPath = armedPathIn(folder);
  return (name: string, args: unknown[]): void => {
    if (!truncates(name, args) || !existsSync(armedPath)) return;
    try {
      const path = realpathSync.native(args[0] as string);
      const file = relative(copy, path).replaceAll(sep, '/');
      const stats = statSync(path);
      if (!path.startsWith(base + sep) || !stats.isFile() || stats.size === 0) return;
      if (new RegExp(readFileSync(armedPath, 'utf8'), 'i').test(file)) return;
      // Of several processes that save at once, only one gets past this.
      unlinkSync(armedPath);
      closeSync(openSync(path, 'w'));
      writeFileSync(reportPathIn(folder), JSON.stringify({ file, path, size: stats.size }));
    } catch {
      // The file is new, is given by its descriptor or cannot be written, so the call empties nothing.
      return;
    }
    process.kill(process.pid, 'SIGKILL');
  };
}
