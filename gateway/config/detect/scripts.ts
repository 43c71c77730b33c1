import { posix } from 'node:path';
import { readPackageJson } from '../package-json.ts';
import type { Project } from './project.ts';

const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)/g;
const BUILT_FILE =
  /\b(?:node|bun|nodemon)\b[^&|;]*?[\s"'](?:\.\/)?((?:dist|build|out|lib)(?:\/[\w./-]*)?)(?=[\s"']|$)/;
const BUILD_STEP =
  /(?<![\w./-])(tsc|tsc-watch|tsup|esbuild|swc|babel|webpack|rollup|ncc|tsdown|\w+ build)(?![\w./])/;
const WATCHER =
  /\b(nodemon|node-dev|ts-node-dev|tsnd|tsc-watch|tsx watch|watchfiles|watchmedo)\b|--(watch|hot|reload)\b/;
/** A checkout or a copy writes a build and its source within moments, in any order. */
const SAME_MOMENT_MS = 2000;

/** A command with the text of each package script that it calls, so that what it really runs can be seen. */
export function expandScripts(command: string, project: Project): string {
  if (command.search(SCRIPT_CALL) < 0 && !/\bnode \.(\s|$)/.test(command)) return command;
  const manifest = readPackageJson(project.folder);
  // Each script is taken once, which ends a circle.
  const scripts = new Map(Object.entries(manifest?.scripts ?? {}));
  const expand = (text: string): string =>
    text.replace(SCRIPT_CALL, (call, name: string) => {
      const steps = [`pre${name}`, name].flatMap((each) => scripts.get(each) ?? []);
      return scripts.delete(name) ? expand(steps.join(' && ')) : call;
    });
  return expand(command).replace(/(?<=\bnode )\.(?=\s|$)/, () => manifest?.main ?? '.');
}

/** Whether the command outlives a bot that crashes. */
export const isWatched = (command: string, project: Project) => WATCHER.test(expandScripts(command, project));

/** The build that a command runs without making it first. */
export function buildRunBy(command: string, project: Project): string | undefined {
  const text = expandScripts(command, project);
  const path = BUILD_STEP.test(text) ? undefined : BUILT_FILE.exec(text)?.[1];
  // Many projects keep their own JavaScript in lib.
  if (path?.startsWith('lib') && !project.has('tsconfig.json')) return undefined;
  if (!path) return undefined;
  return [`${path}.js`, posix.join(path, 'index.js')].find((file) => project.has(file)) ?? path;
}

/** Says so if the command runs a build that is older than its source. */
export function describeStaleBuild(command: string, project: Project): string | undefined {
  const build = buildRunBy(command, project);
  if (!build || !project.has(build)) return undefined;
  const [folder = ''] = build.split('/');
  // An incremental build writes only the files whose source has changed.
  const newestIn = (path: string): number =>
    project.list(path).reduce((newest, entry) => {
      const inner = posix.join(path, entry.name);
      if (entry.isDirectory())
        return entry.name === 'node_modules' ? newest : Math.max(newest, newestIn(inner));
      return /\.[cm]?js$/.test(inner) ? Math.max(newest, project.modifiedAt(inner) ?? 0) : newest;
    }, 0);
  const builtAt = newestIn(folder);
  const newer = project.sources.find(
    ({ path }) =>
      /^src\/.*\.[cm]?[jt]s$|(?<!\.config)\.[cm]?ts$/.test(path) &&
      (project.modifiedAt(path) ?? 0) > builtAt + SAME_MOMENT_MS,
  );
  return newer && `The build ${build} is older than its source ${newer.path}.`;
}
