import { delimiter, dirname, join, relative, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { quote } from 'shell-quote';
import { globSync } from 'tinyglobby';
import { fail } from '../core/errors.ts';
import { mapTexts } from '../core/secrets.ts';
import { ALL_PLATFORMS } from '../platforms/registry.ts';
import { replaceSecretsIn } from './command-secrets.ts';
import { readIfSmall } from './file.ts';
import type { BotConfig } from './schema.ts';
import { isHarmless, learnSecret } from './secret-values.ts';

type Variables = Record<string, string | undefined>;

/** No program restarts faster than this. */
const READ_GAP_MS = 20;
const ENV_FILES = ['**/.env', '**/.env.*', '**/*.env', '.envrc', '.dev.vars'];
const SAMPLE_FILE = /[./\\](example|sample|template|dist)(\.env)?$/;
/** A path in a command or a script, such as that after --env-file. */
const NAMED_FILE =
  /(?:env-file[\w-]*|dotenv_config_path|dotenvx? (?:run )?-[ef])[= ]+\\?["']?([^\s"'\\;&|]+)/gi;
/** Loaders disagree on a "#" or a quote inside a bare value, and on which of two lines for one name counts. */
const BARE_VALUE = /^[ \t]*(?:export[ \t]+)?[\w.-]+[ \t]*[=:][ \t]*(["']?)(.+?)\1(?:[ \t]+#.*)?[ \t]*$/gm;
/** What the system, a terminal, npm and CI say of themselves. Their values are ordinary words in any report. */
const SYSTEM_VARIABLE = new RegExp(
  '^(_|PATH(EXT)?|(OLD)?PWD|USER(NAME|DOMAIN)?|LOGNAME|(HOST|COMPUTER)NAME|OS|LANG(UAGE)?|LC_\\w+|LS_COLORS|' +
    '(COLOR)?TERM|TERM_PROGRAM|EDITOR|VISUAL|PAGER|XDG_\\w+|DESKTOP_SESSION|NODE_OPTIONS|' +
    'npm_(command|lifecycle_(event|script)|package_(name|version))|' +
    'GITHUB_(ACTION|ACTOR|EVENT_NAME|JOB|REF(_NAME|_TYPE)?|REPOSITORY(_OWNER)?|WORKFLOW)|RUNNER_(NAME|OS))$',
  'i',
);
/** A second "$" makes it plain text. */
const VARIABLE = /\$(\$?)\{env\.(\w+)\}/g;

/** What a bot may load: those in its folder or the workspace's and two levels down, above it, or named by it. */
function envFilesOf({ cwd = '.', command = '', env }: BotConfig, workspaceFolder: string): string[] {
  const folder = resolve(workspaceFolder, cwd);
  const ignore = ['**/{node_modules,.git,.venv,venv}/**'];
  const files = [...new Set([workspaceFolder, folder])].flatMap((root) =>
    globSync(ENV_FILES, { cwd: root, absolute: true, dot: true, deep: 2, ignore }),
  );
  const mentions = [command, readIfSmall(join(folder, 'package.json'))].join('\n').matchAll(NAMED_FILE);
  const named = [...Array.from(mentions, ([, path]) => path), { ...process.env, ...env }.DOTENV_CONFIG_PATH];
  files.push(...named.flatMap((path) => (path ? resolve(folder, path) : [])), join(folder, '.env'));
  for (let above = folder; above !== dirname(above);) files.unshift(join((above = dirname(above)), '.env'));
  return files;
}

/** The variables that a bot would see, and the names that its `.env` files and their samples declare. */
export function readVariablesOf(bot: BotConfig, workspaceFolder: string) {
  const folder = resolve(workspaceFolder, bot.cwd ?? '.');
  const files = envFilesOf(bot, workspaceFolder).map((path) => ({
    path,
    values: parseEnv(readIfSmall(path)),
  }));
  const loaded = files.filter(({ path }) => !SAMPLE_FILE.test(path)).map(({ values }) => values);
  return {
    values: Object.assign({}, ...loaded, process.env, bot.env) as Variables,
    declared: files
      .filter(({ path }) => dirname(resolve(path)) === folder)
      .flatMap(({ values }) => Object.keys(values)),
  };
}

/** What the samples of its `.env` files, or else its README, would have a variable set to. */
export function findSampleValue(bot: BotConfig, workspaceFolder: string, name: string) {
  const folder = resolve(workspaceFolder, bot.cwd ?? '.');
  const samples = envFilesOf(bot, workspaceFolder).filter((path) => SAMPLE_FILE.test(path));
  const readmes = globSync('readme*', { cwd: folder, absolute: true, caseSensitiveMatch: false, deep: 1 });
  const setting = new RegExp(`^[ \\t]*(export[ \\t]+)?${name}[ \\t]*=.*`, 'm');
  for (const path of [...samples, ...readmes]) {
    const value = parseEnv(setting.exec(readIfSmall(path))?.[0].trim() ?? '')[name];
    if (value) return { value, file: relative(folder, path) };
  }
  return undefined;
}

/** A search path is known by its value, since WEBHOOK_PATH may hold a secret where PYTHONPATH does not. */
const isOfSystem = ([name, value = '']: [string, string | undefined], folder: string) =>
  SYSTEM_VARIABLE.test(name) ||
  (/PATH$/i.test(name) && value.split(delimiter).every((part) => isHarmless(part, folder)));

/** Has this process mask all that the bot is given or can load. Gives what to call to read its files again. */
export function learnSecretsOf(bot: BotConfig, workspaceFolder: string): () => void {
  const folder = resolve(workspaceFolder, bot.cwd ?? '.');
  const learn = (variables: Variables) => {
    for (const [name, value = ''] of Object.entries(variables))
      learnSecret(value, folder, /^\w+$/.test(name) ? name : undefined);
  };
  const texts = new Map(envFilesOf(bot, workspaceFolder).map((path) => [path, '']));
  let readAt = -Infinity;
  function readFiles(): void {
    if (performance.now() - readAt < READ_GAP_MS) return;
    for (const [path, before] of texts) {
      const text = readIfSmall(path);
      if (text === before) continue;
      texts.set(path, text);
      learn(parseEnv(text) as Variables);
      for (const [, , value = ''] of text.matchAll(BARE_VALUE)) learnSecret(value, folder);
    }
    readAt = performance.now();
  }

  learn(bot.env);
  learn(Object.fromEntries(Object.entries(process.env).filter((entry) => !isOfSystem(entry, folder))));
  readFiles();
  for (const [name, value = ''] of Object.entries(bot.webhook ?? {}))
    if (ALL_PLATFORMS.some(({ config }) => config.webhookSecrets?.includes(name))) learnSecret(value, folder);
  replaceSecretsIn(bot.command ?? '', folder, (value) => (learnSecret(value, folder), value));
  return readFiles;
}

/**
 * A scenario's own bot, with the value of each `${env.NAME}`. No `.env` file is asked: the variable may have been
 * given to keep the bot from the database that is named there.
 */
export function fillBotVariables<Settings extends { command?: string }>(settings: Settings): Settings {
  const { command } = settings;
  const filled = fill(settings, process.env);
  return { ...filled, command: command && fill(command, process.env, (value) => quote([value])) };
}

/** A scenario's steps, with the value that each `${env.NAME}` has for the bot. */
export function fillStepVariables<Steps>(steps: Steps, bot: BotConfig, workspaceFolder: string): Steps {
  if (!JSON.stringify(steps).includes('{env.')) return steps;
  const files = envFilesOf(bot, workspaceFolder).map((path) => parseEnv(readIfSmall(path)));
  return fill(steps, Object.assign({}, ...files, process.env, bot.env));
}

function fill<Value>(value: Value, variables: Variables, spell = (text: string) => text): Value {
  const missing = new Set<string>();
  const filled = mapTexts(value, (text) =>
    text.replace(VARIABLE, (whole, escape: string, name: string) => {
      if (escape) return whole.slice(1);
      if (typeof variables[name] === 'string') return spell(variables[name]);
      missing.add(name);
      return whole;
    }),
  );
  if (missing.size === 0) return filled;
  const [names, them] = [[...missing].join(', '), missing.size === 1 ? 'it' : 'them'];
  return fail(
    'scenario_invalid',
    `The scenario needs ${names} from the environment.`,
    `Set ${them} where Threadlab runs. A saved scenario holds a variable’s name, and never its value.`,
  );
}
