import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { CONFIG_FILE, readText } from '../../config/file.ts';
import { fail } from '../../core/errors.ts';
import { MAX_SCENARIO_BYTES, parseScenario, TOO_BIG, type ParsedScenario } from './parse.ts';

export const SCENARIO_GLOB = '**/*.chat.{yaml,yml}';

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
  const path = resolve(cwd, name);
  const options = { absolute: true, ignore: ['**/node_modules/**'], expandDirectories: false };
  if (existsSync(path))
    return statSync(path).isDirectory() ? glob(SCENARIO_GLOB, { ...options, cwd: path }) : [path];
  return (await glob(name, { ...options, cwd })).filter((file) => /\.ya?ml$/.test(file));
}

export function readScenario(file: string): ParsedScenario {
  if (statSync(file).size <= MAX_SCENARIO_BYTES) return parseScenario(readText(file));
  return { lines: [], mistakes: [{ line: 1, column: 1, ...TOO_BIG }] };
}

/** The nearest folder with a config, from this one up. */
export function workspaceAbove(folder: string): string | undefined {
  if (existsSync(join(folder, CONFIG_FILE))) return folder;
  return dirname(folder) === folder ? undefined : workspaceAbove(dirname(folder));
}
