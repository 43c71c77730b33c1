import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { readPackageJson } from '../config/package-json.ts';

const RUNTIME = /^(node|tsx|ts-node|bunx?|deno|go|cargo|ruby|bundle|php|java|dotnet|docker|pm2|forever)$/;
const ON_NODE = /^(node|nodemon|tsx|ts-node)$|\.[cm]?[jt]s$/;
const ON_PYTHON = /^(python[\d.]*|py|uv|poetry|pipenv|uvicorn|gunicorn|hypercorn|flask|fastapi)$/;
/** With these options, Python ignores PYTHONPATH or `sitecustomize`. */
const ISOLATING_OPTION = /^-[bBdOqsuv]*[EIS]/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn)$/;
const FOLDER_OPTION = /^(--prefix|--cwd|--dir|-C)$/;

/**
 * What a command runs its bot on, as far as its words tell: "node", "python", another runtime, or a daemon manager.
 * The last step that names one counts, so a build before `&&` does not. Package scripts are followed.
 */
export function findRuntime(command: string, cwd: string, depth = 0): string | undefined {
  let runtime: string | undefined;
  for (const words of stepsOf(command)) {
    if (words[0] === 'cd') cwd = resolve(cwd, words[1] ?? '.');
    else runtime = runtimeOfStep(words, cwd, depth) ?? runtime;
  }
  return runtime;
}

function runtimeOfStep(words: string[], cwd: string, depth: number): string | undefined {
  // A quoted word may be a command of its own, as after --exec.
  const names = words.flatMap((word) => word.split(' ')).map((word) => basename(word, '.exe'));
  const program = names.find(
    (name) => RUNTIME.test(name) || ON_PYTHON.test(name) || PACKAGE_MANAGER.test(name),
  );
  if (!program) return names.some((name) => ON_NODE.test(name)) ? 'node' : undefined;
  if (ON_PYTHON.test(program)) return dropsPythonPreload(words, depth) ? 'an isolated Python' : 'python';
  if (!PACKAGE_MANAGER.test(program)) return ON_NODE.test(program) ? 'node' : program;

  const folder = resolve(cwd, words.find((_, index) => FOLDER_OPTION.test(words[index - 1] ?? '')) ?? '.');
  const scripts = new Map(Object.entries(readPackageJson(folder)?.scripts ?? {}));
  const script = names.map((name) => scripts.get(name)).find(Boolean);
  return script && depth < 5 ? findRuntime(script, folder, depth + 1) : undefined;
}

/** The launch mends a PYTHONPATH in the command itself, but not one in a package script. */
function dropsPythonPreload(words: string[], depth: number): boolean {
  const script = words.findIndex((word) => /\.py$|^-[mc]$/.test(word));
  return words
    .slice(0, script < 0 ? undefined : script)
    .some((word) => ISOLATING_OPTION.test(word) || (depth > 0 && word.startsWith('PYTHONPATH=')));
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
