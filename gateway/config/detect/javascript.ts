import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { detect } from 'package-manager-detector/detect';
import { z } from 'zod';
import { readPackageJson } from '../package-json.ts';
import type { Deployed } from './deployment.ts';
import { asWord, best, isPlainPath, type Detection, type Project } from './project.ts';
import { buildRunBy, describeStaleBuild, expandScripts, isWatched } from './scripts.ts';

const SCRIPTS = [
  'start',
  'start:bot',
  'bot',
  'dev',
  'dev:bot',
  'bot:dev',
  'start:dev',
  'develop',
  'serve',
  'watch',
];
const ENTRY_FILES = ['', 'src/'].flatMap((folder) =>
  ['bot', 'index', 'main', 'app', 'server'].flatMap((name) =>
    ['js', 'mjs', 'cjs', 'ts'].map((extension) => `${folder}${name}.${extension}`),
  ),
);
const DAEMON = /\b(pm2|forever|docker(-compose)?)\s/;
const RUNS_CODE =
  /(?<![\w-])(node|nodemon|tsx|ts-node(-dev|-esm)?|tsnd|node-dev|bun|deno|nest|next|vite-node|babel-node)\b/;
const IMPORT = /(?:from|import|require)\s*\(?\s*['"](\.[^'"]*)['"]/g;

const DenoJson = z
  .object({
    tasks: z.record(z.string(), z.unknown()).catch({}),
    imports: z.record(z.string(), z.string()).catch({}),
  })
  .catch({ tasks: {}, imports: {} });

/** A bot on Node, Bun or Deno. */
export async function detectJavaScript(project: Project, deployed: Deployed[]): Promise<Detection> {
  const manifest = readPackageJson(project.folder);
  const denoFile = ['deno.json', 'deno.jsonc'].find((name) => project.has(name));
  const deno = DenoJson.parse(denoFile && parse(project.read(denoFile)));
  const known = {
    name: manifest?.name,
    dependencies: [
      ...Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }),
      ...Object.values(deno.imports).flatMap(
        (target) => /(?:^npm:|^jsr:|deno\.land\/x\/)((?:@[^/]+\/)?[^@/]+)/.exec(target)?.[1] ?? [],
      ),
    ],
  };
  const task = SCRIPTS.find((name) => name in deno.tasks);
  if (task) return { ...known, command: `deno task ${task}`, origin: denoFile };

  const found = (await detect({ cwd: project.folder }))?.name;
  const manager = found === 'pnpm' || found === 'yarn' || found === 'bun' ? found : 'npm';
  const call = (script: string) =>
    script === 'start' && manager !== 'bun' ? `${manager} start` : `${manager} run ${script}`;
  const runsCode = (command: string) => RUNS_CODE.test(expandScripts(command, project));
  const entry = findEntry(project, manifest?.main);
  const isDeno =
    denoFile || found === 'deno' || /\bDeno\.|from ['"](https|npm|jsr):/.test(project.read(entry ?? ''));
  const runner =
    isDeno && !manifest
      ? 'deno run -A'
      : found === 'bun'
        ? 'bun'
        : entry?.endsWith('ts')
          ? 'npx tsx'
          : 'node';
  const declared = [
    ...SCRIPTS.filter((name) => manifest?.scripts[name]).map((name) => ({
      command: call(name),
      origin: 'package.json',
    })),
    ...deployed.filter(({ command }) => runsCode(command)),
  ].filter(({ command }) => !DAEMON.test(expandScripts(command, project)));
  const chosen =
    best(
      // A script that only compiles or watches runs no bot.
      declared.filter(({ command }) => !/^tsc(\s[^&;]*)?$/.test(expandScripts(command, project))),
      ({ command }) => runsCode(command),
      ({ command }) => !buildRunBy(command, project),
      // A watcher would restart the bot whenever it saves a file of its own.
      ({ command }) => !isWatched(command, project),
    ) ?? (entry ? { command: `${runner} ${asWord(entry)}`, origin: entry } : undefined);
  if (!chosen) return known;

  const build = buildRunBy(chosen.command, project);
  const fault =
    build && (project.has(build) ? describeStaleBuild(chosen.command, project) : `There is no ${build} yet.`);
  if (!fault || !manifest?.scripts.build) return { ...known, ...chosen };
  const command = `${call('build')} && ${chosen.command}`;
  return { ...known, ...chosen, command, isSlow: true, note: `${fault} So the command builds it first.` };
}

/** The package's own, or one with a usual name, or else the only script that nothing imports. */
function findEntry(project: Project, main = ''): string | undefined {
  const stemOf = (path: string) => path.replace(/(\/index)?\.[cm]?[jt]s$/, '');
  const scripts = project.sources.filter(({ path }) => /(?<!\.config|rc)\.[cm]?[jt]s$/.test(path));
  const imported = new Set(
    scripts.flatMap(({ path, text }) =>
      Array.from(text.matchAll(IMPORT), ([, target = '']) => stemOf(posix.join(path, '..', target))),
    ),
  );
  const usual = [main, ...ENTRY_FILES].filter((path) => isPlainPath(path) && project.has(path));
  const isStart = (path: string) => !imported.has(stemOf(path));
  if (usual.some(isStart)) return usual[0] === main ? main : usual.find(isStart);
  const starts = scripts.filter(
    ({ path, text }) =>
      /^(src\/)?[^/]+$/.test(path) &&
      isPlainPath(path) &&
      isStart(path) &&
      !/^export\b|^module\.exports\b/m.test(text),
  );
  return starts.length === 1 ? starts[0]?.path : usual[0];
}
