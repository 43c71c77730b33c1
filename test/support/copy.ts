import { lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ProjectCopy } from '../../gateway/bots/copy/project-copy.ts';
import { onCleanup } from './cleanup.ts';
import { makeFolder } from './workspace.ts';

/** Every entry under a folder, with its bytes and its time, less Threadlab's own record. It follows no link. */
export function snapshot(folder) {
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return readlinkSync(path);
    return stats.isDirectory() ? snapshot(path) : [readFileSync(path, 'latin1'), stats.mode, stats.mtimeMs];
  };
  const names = readdirSync(folder).filter((name) => name !== '.threadlab');
  return Object.fromEntries(names.map((name) => [name, describe(join(folder, name))]));
}

export function makeLinks(folder, links) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(target, join(folder, name));
  }
}

/** A copy of a folder, with no gateway. `told` gathers what it says. */
export function openCopy(root, home = makeFolder({}, 'threadlab-home-')) {
  const told = [];
  const copy = new ProjectCopy({ home, isKept: true, tell: (text) => told.push(text) });
  onCleanup(() => copy.close());
  copy.update([root]);
  const folder = copy.pathOf(root);
  const written = () =>
    [...copy.written([root])].map(({ path, change }) => `${change} ${path.slice(root.length + 1)}`);
  return { copy, home, folder, told, written, read: (name) => readFileSync(join(folder, name), 'utf8') };
}

/** No event tells that an edit has reached a copy, so this polls. */
export async function eventually(assertion) {
  for (const deadline = Date.now() + 15_000; ; await delay(20)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
