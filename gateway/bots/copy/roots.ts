import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { BotConfig } from '../../config/schema.ts';
import { isWithin } from './places.ts';
import { headOf } from './reading.ts';

const REPOSITORY_MARKS = ['.git', '.hg', '.jj'];
/** For a project that is in no repository: each file, and what it holds at the root of a monorepo. */
const MONOREPO_MARKS = {
  'pnpm-workspace.yaml': '',
  'go.work': '',
  'package.json': '"workspaces"',
  'deno.json': '"workspace"',
  'pyproject.toml': '[tool.uv.workspace]',
  'Cargo.toml': '[workspace]',
};

const SOURCES = ['**/*.{js,mjs,cjs,ts,mts,cts,py,json,toml,mod,txt}', '.env'];
const SCANNED = { depth: 3, files: 300, bytes: 2 ** 15 };
/** A relative path that leads up, as far as its first name. */
const PATH_UP = /(?<![\w./\\])(?:\.\.[/\\])+\.?[\w@-][\w.@-]*/g;

/** The real paths of what to copy for these bots. None is within another. */
export function rootsOf(bots: BotConfig[], workspaceFolder: string): string[] {
  const realPaths = (paths: string[]) => paths.filter(existsSync).map((each) => realpathSync.native(each));
  const found = bots.flatMap(({ cwd = '.', handler, command, setup, env }) => {
    const folder = resolve(workspaceFolder, cwd);
    const folders = [workspaceFolder, folder, dirname(resolve(workspaceFolder, handler ?? 'none'))];
    const roots = [...new Set(realPaths(folders).map(rootAbove))];
    const named = [
      ...pathsUp([command, setup, ...Object.values(env ?? {})].join(' '), folder),
      ...roots.filter((root) => !isRepository(root)).flatMap(namedBySources),
    ];
    // Installed dependencies are linked from the folders above, and never copied.
    const isDependencies = (path: string) => /^(node_modules|\.?venv)$/.test(basename(path));
    return [...roots, ...realPaths(named.filter((path) => !isDependencies(path)))];
  });
  const unique = [...new Set(found)];
  return unique.filter((root) => !unique.some((other) => other !== root && isWithin(root, other)));
}

const pathsUp = (text: string, folder: string) =>
  Array.from(text.matchAll(PATH_UP), ([path]) => resolve(folder, path));

/** With no repository to say where a project ends, its sources tell what it needs from above, as in `../shared`. */
function namedBySources(root: string): string[] {
  const ignore = ['**/{node_modules,venv}/**', '**/*lock.json'];
  return globSync(SOURCES, {
    cwd: root,
    absolute: true,
    deep: SCANNED.depth,
    ignore,
    followSymbolicLinks: false,
  })
    .slice(0, SCANNED.files)
    .flatMap((file) => pathsUp(headOf(file, SCANNED.bytes), dirname(file)))
    .filter((path) => !isWithin(root, path));
}

const isRepository = (folder: string) => REPOSITORY_MARKS.some((name) => existsSync(join(folder, name)));

function rootAbove(folder: string): string {
  const candidates = [folder];
  // A repository of dotfiles is not the bot's, and neither is one that has the bot among its dependencies.
  const isBoundary = (path: string) =>
    path === dirname(path) || path === homedir() || basename(path) === 'node_modules';
  for (let above = dirname(folder); !isBoundary(above); above = dirname(above)) candidates.push(above);
  return (
    candidates.find(isRepository) ??
    candidates.find((each) =>
      Object.entries(MONOREPO_MARKS).some(([name, text]) => holds(join(each, name), text)),
    ) ??
    folder
  );
}

function holds(file: string, text: string): boolean {
  try {
    return readFileSync(file, 'utf8').includes(text);
  } catch {
    return false;
  }
}
