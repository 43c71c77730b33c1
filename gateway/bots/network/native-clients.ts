import { resolve } from 'node:path';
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
  /^(prisma|@prisma\/client|pg-native|libpq|oracledb|odbc|msnodesqlv8|ibm_db|libsql|couchbase|zeromq|node-rdkafka)$/;
const PROGRAM =
  /(?:^|["'`&|;] *)(psql|pg_dump|pg_restore|mysql|mysqldump|mariadb|mongosh|mongodump|mongorestore|redis-cli|ssh|scp|rsync)[ "'`]/;
const RUNS_PROGRAMS = /child_process|execa|shelljs/;
const DEFAULT_PORTS: Record<string, number> = {
  'postgres:': 5432,
  'postgresql:': 5432,
  'mysql:': 3306,
  'mongodb:': 27_017,
  'mongodb+srv:': 27_017,
  'redis:': 6379,
};

/** The package or program with which a Node bot would connect where its preload cannot see, if it has one. */
export function findNativeClient(bot: BotConfig, workspaceFolder: string): string | undefined {
  if (bot.network === 'open') return undefined;
  const project = new Project(resolve(workspaceFolder, bot.cwd ?? '.'));
  const { dependencies, devDependencies, scripts = {} } = readPackageJson(project.folder) ?? {};
  const commands = [bot.command, bot.setup, scripts.prestart, scripts.start];
  const callers = project.sources.map(({ text }) => text).filter((text) => RUNS_PROGRAMS.test(text));
  return (
    Object.keys({ ...dependencies, ...devDependencies }).find((name) => PACKAGE.test(name)) ??
    [...commands, ...callers.map((text) => text.replaceAll(/(from |require\()["'].*/g, ''))]
      .map((text) => PROGRAM.exec(text ?? '')?.[1])
      .find(Boolean)
  );
}

/** Without a namespace nothing would stop such a client, so the databases that the bot is told of must be allowed. */
export function requireDatabasesAllowed(bot: BotConfig, workspaceFolder: string, client: string): void {
  for (const [name, value = ''] of Object.entries(readVariablesOf(bot, workspaceFolder).values)) {
    const url = URL.canParse(value) ? new URL(value) : undefined;
    const usualPort = url && DEFAULT_PORTS[url.protocol];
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
