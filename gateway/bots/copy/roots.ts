import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { parse } from 'shell-quote';
import type { BotConfig } from '../../config/schema.ts';
import { isWithin } from './places.ts';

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

/** The real paths of the folders to copy for these bots. None is within another. */
export function rootsOf(bots: BotConfig[], workspaceFolder: string): string[] {
  const folders = bots.flatMap(({ cwd = '.', handler, command = '', setup = '' }) => {
    const folder = resolve(workspaceFolder, cwd);
    const namedAbove = [command, setup]
      .flatMap(wordsOf)
      .filter((word) => /^\.\.[/\\]./.test(word) && !/(^|[/\\])(node_modules|\.?venv|\.env$)/.test(word))
      .map((word) => resolve(folder, /^(\.\.[/\\])+[^/\\]*/.exec(word)![0]));
    return [workspaceFolder, folder, ...(handler ? [dirname(resolve(workspaceFolder, handler))] : [])]
      .filter(existsSync)
      .map((each) => rootAbove(realpathSync.native(each)))
      .concat(namedAbove.filter(existsSync).map((each) => realpathSync.native(each)));
  });
  const unique = [...new Set(folders)];
  return unique.filter((root) => !unique.some((other) => other !== root && isWithin(root, other)));
}

function wordsOf(command: string): string[] {
  // The shell's variables and Threadlab's placeholders are no paths, and some would not parse.
  return parse(command.replaceAll('$', '')).filter((word) => typeof word === 'string');
}

function rootAbove(folder: string): string {
  const candidates = [folder];
  // A repository of dotfiles is not the bot's, and neither is one that has the bot among its dependencies.
  const isBoundary = (path: string) =>
    path === dirname(path) || path === homedir() || basename(path) === 'node_modules';
  for (let above = dirname(folder); !isBoundary(above); above = dirname(above)) candidates.push(above);
  return (
    candidates.find((each) => REPOSITORY_MARKS.some((name) => existsSync(join(each, name)))) ??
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
