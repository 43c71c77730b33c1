import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { readPackageJson } from '../config/package-json.ts';

const RUNTIME = /^(node|tsx|ts-node|bunx?|deno|go|cargo|ruby|bundle|php|java|dotnet|docker|pm2|forever)$/;
const ON_NODE =
  /^(node|nodemon|node-dev|tsx|ts-node|ts-node-(dev|esm)|tsnd|babel-node|vite-node|esno|jiti|next|nest|nuxt|nuxi|fastify)$/;
const SCRIPT_FILE = /\.[cm]?[jt]s$/;
/** These steps run no bot. */
const BUILT_IN = /^(echo|printf|true|false|exit|wait|sleep|rm|done|fi)$/;
const ON_PYTHON = /^(python[\d.]*|py|uv|poetry|pipenv|uvicorn|gunicorn|hypercorn|flask|fastapi)$/;
/** With these options, Python ignores PYTHONPATH or `sitecustomize`. */
const ISOLATED_PYTHON = /(^|[ /])(python[\d.]*|py)(\.exe)?( -[WX] \S+| -\S+)* -[bBdiOPqRsuvx]*[EIS]/;
const EMPTY_ENVIRONMENT = /(^|[ /])env (-i|-|--ignore-environment) /;
/** These get past the `node` that each launch puts first on the PATH, and that mends NODE_OPTIONS. */
const OTHER_NODE = /(\/node|(^|[ /])nodejs)( |$)/;
const SAME_PATH = /(^| )PATH=\{?PATH\b/;
/** Each is a Node process, whose preload puts PYTHONPATH back for what it starts. */
const NODE_LAUNCHER = /\b(nodemon|npm|pnpm|yarn)\b/;
/** What these steps set lasts for the rest of the command. */
const SETS_VARIABLES = /^(export|set|unset|\w+=.*)$/;
const ISOLATED = { node: 'an isolated Node', python: 'an isolated Python' };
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

/** Whether it is a Node or a Python that its command keeps from loading the preload. */
export const isIsolated = (runtime?: string) => runtime === ISOLATED.node || runtime === ISOLATED.python;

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

function findIsolated(words: string[], runtime: string | undefined, isScript: boolean): string | undefined {
  const step = words.join(' ');
  if (ISOLATED_PYTHON.test(step)) return ISOLATED.python;
  // What follows cross-env is set by a Node process, whose preload puts both variables back.
  const [text = ''] = step.split(/\bcross-env\b/);
  const unsets = (name: string) =>
    new RegExp(`(^| )((unset|--unset)( \\w+)* |-u ?)${name}(?![\\w=])`).test(text);
  const overwrites = (name: string) => new RegExp(`(^| )${name}=(?!.*\\b${name}\\b(?!=))`).test(text);
  const isEmptied = EMPTY_ENVIRONMENT.test(text);
  // The launch mends a PYTHONPATH in the command itself, but not one in a package script.
  const dropsPath = unsets('PYTHONPATH') || (isScript && overwrites('PYTHONPATH'));
  if (runtime === 'python' && (isEmptied || (dropsPath && !NODE_LAUNCHER.test(text)))) return ISOLATED.python;
  const hasOtherPath = (isEmptied || /(^| )PATH=/.test(text)) && !SAME_PATH.test(text);
  const isUnmended = process.platform === 'win32' || hasOtherPath || OTHER_NODE.test(text);
  const dropsOptions = isEmptied || unsets('NODE_OPTIONS') || overwrites('NODE_OPTIONS');
  return runtime === 'node' && isUnmended && dropsOptions ? ISOLATED.node : undefined;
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
