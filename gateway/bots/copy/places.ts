// Where copies are, and how a path in one relates to the owner's. The editor's debugger uses this too.
import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cacheFolder } from '../../machine.ts';

export const copiesFolder = () => join(cacheFolder(), 'copies');

/** A debug session has one path mapping, so the test runs that it starts all use one folder. */
export type Purpose = 'serve' | 'debug';

/** The folder of a copy that has the same path every time. */
export function stableHome(workspaceFolder: string, purpose: Purpose): string {
  const hash = createHash('sha256').update(realpathSync.native(workspaceFolder)).digest('hex');
  return join(copiesFolder(), `${hash.slice(0, 12)}-${purpose}`);
}

/** The folder in a copy's home that stands for the root of the file system. */
export const baseOf = (home: string) => join(realpathSync.native(home), 'fs');

/** A copy repeats the owner's whole path, so whatever is found by looking in the folders above is still found. */
export const pathIn = (base: string, path: string) => join(base, path.replace(/^([a-z]):/i, '$1'));

export const isWithin = (path: string, folder: string) =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** Rewrites the copy's paths and file URLs in a text, such as a stack, to the owner's. */
export function withOwnersPaths(text: string, base: string, ownersFolder: string): string {
  const { root } = parse(ownersFolder);
  const copied = pathIn(base, root);
  return text.replaceAll(pathToFileURL(copied).href, pathToFileURL(root).href).replaceAll(copied, root);
}
