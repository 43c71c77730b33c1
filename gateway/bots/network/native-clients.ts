import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve, sep } from 'node:path';
import { Project } from '../../config/detect/project.ts';
import { readPackageJson } from '../../config/package-json.ts';
import type { BotConfig } from '../../config/schema.ts';
import { readVariablesOf } from '../../config/variables.ts';
import { entryFor, isAllowed } from '../../core/allowed.ts';
import { fail } from '../../core/errors.ts';
import { allowedOf } from './bot-network.ts';
import { fixFor } from './refusals.ts';

/** Prisma's engines are written in Rust, and the others wrap a library in C. */
const PACKAGE =
  /^(prisma|@prisma\/client|pg-native|libpq|oracledb|odbc|msnodesqlv8|ibm_db|libsql|@libsql\/client|couchbase|zeromq|node-rdkafka)$/;
const PYTHON_IMPORT =
  /^[ \t]*(?:from|import) (prisma|mariadb|oracledb|cx_Oracle|libsql|confluent_kafka|zmq)\b/m;
/** At the start of a command, where variables, sudo or a path may come first. A text that is only compared is none. */
const PROGRAM =
  /(?:^|(?<![=!]= ?)["'`&|;] *)(?:\w+=\S{0,80} |sudo (?:-u \w+ )?){0,5}(?:\/[\w./]{0,80}\/)?(psql|pg_dump|pg_restore|mysql|mysqldump|mariadb|mongosh|mongodump|mongorestore|redis-cli|ssh|scp|rsync)[ "'`]/;
const RUNS_PROGRAMS = /child_process|execa|shelljs|subprocess|\bos\.(system|popen)/;
const DEFAULT_PORTS: Record<string, number> = {
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mariadb: 3306,
  mongodb: 27_017,
  redis: 6379,
};

/** The package or program with which a bot would connect where its preload cannot see, if it has one. */
export function findNativeClient(bot: BotConfig, workspaceFolder: string): string | undefined {
  if (bot.network === 'open') return undefined;
  const project = new Project(resolve(workspaceFolder, bot.cwd ?? '.'));
  const { scripts = {} } = readPackageJson(project.folder) ?? {};
  const commands = [bot.command, bot.setup, scripts.prestart, scripts.start].map((command) => command ?? '');
  // A command may enter a package of its own, as in "cd bot && npm start".
  const entered = commands
    .flatMap((command) => command.split(/[\s="']/))
    .map((word) => resolve(project.folder, word));
  const texts = project.sources.map(({ text }) => text);
  const callers = texts.filter((text) => RUNS_PROGRAMS.test(text));
  const firstIn = (all: string[], pattern: RegExp) =>
    all.map((text) => pattern.exec(text)?.[1]).find(Boolean);
  return (
    dependenciesOf([project.folder, ...entered]).find((name) => PACKAGE.test(name)) ??
    firstIn(texts, PYTHON_IMPORT) ??
    firstIn([...commands, ...callers.map((text) => text.replaceAll(/(from |require\()["'].*/g, ''))], PROGRAM)
  );
}

/** Those of the packages in these folders, and of the workspace's packages that they depend on. */
function dependenciesOf(given: string[]): string[] {
  const [folders, names] = [new Set(given), [] as string[]];
  for (const folder of folders) {
    const { dependencies, devDependencies } = readPackageJson(folder) ?? {};
    for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
      names.push(name);
      const homes = createRequire(join(folder, 'package.json')).resolve.paths(name) ?? [];
      const installed = homes.map((home) => join(home, name)).find((path) => existsSync(path));
      const real = installed && realpathSync(installed);
      if (real && !real.split(sep).includes('node_modules')) folders.add(real);
    }
  }
  return names;
}

/** Without a namespace nothing would stop such a client, so the databases that the bot is told of must be allowed. */
export function requireDatabasesAllowed(bot: BotConfig, workspaceFolder: string, client: string): void {
  for (const [name, value = ''] of Object.entries(readVariablesOf(bot, workspaceFolder).values)) {
    const url = URL.canParse(value) ? new URL(value) : undefined;
    // A scheme may name its driver too, as in postgresql+asyncpg.
    const usualPort = url && DEFAULT_PORTS[url.protocol.split(/[+:]/)[0]!];
    if (!url || !usualPort) continue;
    const target = { host: url.hostname || 'localhost', port: Number(url.port) || usualPort };
    if (isAllowed(allowedOf(bot), target)) continue;
    const entry = entryFor(target);
    fail(
      'bot_failed',
      `${bot.name} was not started: ${name} names ${entry}, and here Threadlab cannot keep ${client} from connecting to it.`,
      `${fixFor([{ entry, isInstall: false }])} Or set ${name} in the bot’s "env" to a database for tests, and allow that.`,
    );
  }
}
