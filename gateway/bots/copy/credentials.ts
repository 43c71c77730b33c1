// Keeps a real login out of the copy, so that the bot logs in afresh and can never use it.
import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../core/json.ts';
import { ALL_PLATFORMS } from '../../platforms/registry.ts';
import { headOf, ifReadable } from './reading.ts';

const LOGINS = ALL_PLATFORMS.flatMap(({ savedLogin }) => savedLogin ?? []);
const MAX_LOGIN_BYTES = 2 ** 26;
const HEAD_BYTES = 4096;

const readJson = (file: string) => parseJson(ifReadable(() => readFileSync(file, 'utf8')) ?? '');

/** The names in a folder, less a login that is real or cannot be read, and the keys that belong to it. */
export function withoutCredentials(folder: string, names: Set<string>): string[] {
  const found = LOGINS.filter(({ file, isReal }) => {
    if (!names.has(file)) return false;
    const saved = readJson(join(folder, file));
    return saved === undefined || isReal(saved);
  });
  return [...names].filter(
    (name) => !found.some(({ file, keyFiles }) => name === file || keyFiles.test(name)),
  );
}

/** Whether this is a real login under another name, such as a backup or a store of one file. */
export function isCredential(file: string, { size }: Stats): boolean {
  if (!/\.json(\.\w+)?$/.test(file) || size > MAX_LOGIN_BYTES) return false;
  const head = headOf(file, HEAD_BYTES);
  return LOGINS.some(({ telltale, isReal }) => head.includes(telltale) && isReal(readJson(file)));
}
