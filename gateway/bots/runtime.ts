import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { readPackageJson } from '../config/package-json.ts';
import { findIsolated, isIsolated } from './isolation.ts';

const RUNTIME = /^(node|tsx|ts-node|bunx?|deno|go|cargo|ruby|bundle|php|java|dotnet|docker|pm2|forever)$/;
const ON_NODE =
  /^(node|nodemon|node-dev|tsx|ts-node|ts-node-(dev|esm)|tsnd|babel-node|vite-node|esno|jiti|next|nest|nuxt|nuxi|fastify)$/;
const SCRIPT_FILE = /\.[cm]?[jt]s$/;
/** These steps run no bot. */
const BUILT_IN = /^(echo|printf|true|false|exit|wait|sleep|rm|done|fi)$/;
const ON_PYTHON = /^(python[\d.]*|py|uv|poetry|pipenv|uvicorn|gunicorn|hypercorn|flask|fastapi)$/;
/** What these steps set lasts for the rest of the command. */
const SETS_VARIABLES = /^(export|set|unset|\w+=.*)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn)$/;
const FOLDER_OPTION = /^(--prefix|--cwd|--dir|-C)$/;

/**
 * What a command runs its bot on, as far as its words tell: "node", "python", another runtime, or a daemon manager.
 * The last step counts, so a build before `&&` does not, unless it drops a preload. Package scripts are followed.
 */
export function findRuntime(command: string, cwd: string, depth = 0): string | undefined {
  let runtime: string | undefined;
  let isolated: string | undefined;
  const settings: string[] = [];
  for (const words of stepsOf(command)) {
    const [first = 'true'] = words;
    if (first === 'cd') cwd = resolve(cwd, words[1] ?? '.');
    else if (!BUILT_IN.test(first)) {
      runtime = runtimeOfStep(words, cwd, depth);
      isolated ??= isIsolated(runtime) ? runtime : findIsolated([...settings, ...words], runtime, depth > 0);
      if (!runtime && SETS_VARIABLES.test(first)) settings.push(...words);
    }
  }
  return hasPreload(runtime) ? (isolated ?? runtime) : runtime;
}

/** Whether a preload holds the bot, so that it needs no network namespace. */
export const hasPreload = (runtime?: string) => runtime === 'node' || runtime === 'python';

function runtimeOfStep(words: string[], cwd: string, depth: number): string | undefined {
  const exec = words.findIndex((word) => /^(--exec|-x)$/.test(word));
  if (exec > 0 && words.slice(0, exec).includes('nodemon'))
    return findRuntime(words.slice(exec + 1).join(' '), cwd, depth);
  // A quoted word may be a command of its own.
  const names = words
    .flatMap((word) => word.split(' '))
    .map((word) => basename(word).replace(/\.(exe|cmd|bat)$/i, ''));
  const program = names.find(
    (name) => RUNTIME.test(name) || ON_PYTHON.test(name) || PACKAGE_MANAGER.test(name),
  );
  // A script that is only an argument, as in "./bot --plugin a.js", tells nothing.
  const first = words.find((word) => !/^(\w+=|(npx|exec|env)$)/.test(word)) ?? '';
  if (!program)
    return SCRIPT_FILE.test(first) || names.some((name) => ON_NODE.test(name)) ? 'node' : undefined;
  if (ON_PYTHON.test(program)) return 'python';
  if (!PACKAGE_MANAGER.test(program)) return ON_NODE.test(program) ? 'node' : program;

  const folder = resolve(cwd, words.find((_, index) => FOLDER_OPTION.test(words[index - 1] ?? '')) ?? '.');
  const scripts = new Map(Object.entries(readPackageJson(folder)?.scripts ?? {}));
  const script = names.find((name) => scripts.get(name));
  if (script) {
    if (depth >= 5) return undefined;
    const [before, own] = [`pre${script}`, script].map((name) =>
      findRuntime(scripts.get(name) ?? '', folder, depth + 1),
    );
    return hasPreload(own) && isIsolated(before) ? before : own;
  }
  // Without such a script, "npm start" runs server.js, and "pnpm tsx" the program of that name.
  const isNode = names.some((name) => ON_NODE.test(name)) || words.join(' ') === 'npm start';
  return isNode ? 'node' : undefined;
}

function stepsOf(command: string): string[][] {
  const steps: string[][] = [[]];
  // Forward slashes keep a Windows path in one piece, and without "$" there is no substitution to get wrong.
  for (const token of parse(command.replaceAll('\\', '/').replaceAll('$', ''))) {
    if (typeof token === 'string') steps.at(-1)?.push(...token.split(/(?<=^--\w+)=/));
    else if ('op' in token && /^(&&|;)$/.test(token.op)) steps.push([]);
  }
  return steps;
}
