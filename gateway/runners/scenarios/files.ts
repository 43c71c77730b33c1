import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import { CONFIG_FILE, decodeText, readText } from '../../config/file.ts';
import { fail } from '../../core/errors.ts';
import { MAX_SCENARIO_BYTES, parseScenario, TOO_BIG, type ParsedScenario } from './parse.ts';

export const SCENARIO_GLOB = '**/*.chat.{yaml,yml}';
const OVERSIZED: ParsedScenario = { lines: [], mistakes: [{ line: 1, column: 1, ...TOO_BIG }] };
/** In place of a file's name. */
export const STDIN = '-';

/** A scenario from stdin is run as if it were this file, so its paths start from `cwd`. */
export const stdinFileIn = (cwd: string) => join(cwd, '<stdin>');

/** Absolute paths, for files, folders and globs. Each that is given must find something. */
export async function findScenarios(given: string[], cwd: string): Promise<string[]> {
  const found = new Set<string>();
  for (const name of given.length > 0 ? given : ['.']) {
    const files = await filesFor(name, cwd);
    if (files.length === 0) {
      const message =
        name === '.' ? `There is no *.chat.yaml file in ${cwd}.` : `"${name}" names no scenario.`;
      fail('scenario_invalid', message, 'Give a *.chat.yaml file, a folder that has some, or a glob.');
    }
    for (const file of files.toSorted()) found.add(resolve(file));
  }
  return [...found];
}

async function filesFor(name: string, cwd: string): Promise<string[]> {
  if (name === STDIN) return [stdinFileIn(cwd)];
  const path = resolve(cwd, name);
  const options = { absolute: true, ignore: ['**/node_modules/**'], expandDirectories: false };
  if (existsSync(path))
    return statSync(path).isDirectory() ? glob(SCENARIO_GLOB, { ...options, cwd: path }) : [path];
  const search = async (pattern: string, folder: string) =>
    (await glob(pattern, { ...options, cwd: folder })).filter((file) => /\.ya?ml$/.test(file));
  // A backslash escapes in a glob, and on Windows it parts folders. A script may have been written on either system.
  const found = sep === '/' ? await search(name, cwd) : [];
  if (found.length > 0) return found;
  const slashed = name.replaceAll('\\', '/');
  if (slashed !== name && existsSync(resolve(cwd, slashed))) return filesFor(slashed, cwd);
  // The folders before the first wildcard are taken as they are, since one may be "Program Files (x86)".
  const [folder = ''] = /^[^*?{]*\//.exec(slashed) ?? [];
  return search(slashed.slice(folder.length), resolve(cwd, folder));
}

/** It stops reading once the text is too big for a scenario. */
export async function readScenarioFrom(stream: AsyncIterable<Buffer>): Promise<ParsedScenario> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_SCENARIO_BYTES) return OVERSIZED;
    chunks.push(chunk);
  }
  return parseScenario(decodeText(Buffer.concat(chunks)));
}

export function readScenario(file: string): ParsedScenario {
  return statSync(file).size > MAX_SCENARIO_BYTES ? OVERSIZED : parseScenario(readText(file));
}

/** The nearest folder with a config, from this one up. */
export function workspaceAbove(folder: string): string | undefined {
  if (existsSync(join(folder, CONFIG_FILE))) return folder;
  return dirname(folder) === folder ? undefined : workspaceAbove(dirname(folder));
}
