import { existsSync } from 'node:fs';
import { quote } from 'shell-quote';
import { isManaged } from '../bots/supervisor.ts';
import { CONFIG_FILE } from '../config/file.ts';
import { parseConfig } from '../config/load.ts';
import type { BotConfig, Config } from '../config/schema.ts';
import { learnSecretsOf } from '../config/variables.ts';
import { Workspace } from '../config/workspace.ts';
import { fail, refuse, ThreadlabError } from '../core/errors.ts';
import { Platform } from '../core/model.ts';
import { DEFAULT_PLATFORM, PLATFORMS } from '../platforms/registry.ts';
import type { BotReference } from '../runners/check/finding.ts';
import { requireNotRunning } from '../driver/throwaway.ts';
import { withoutSecrets } from './check-secrets.ts';

export interface SubjectOptions {
  platform?: Platform;
  probe?: string;
  env?: Record<string, string>;
  webhook?: string;
  verifyToken?: string;
  appSecret?: string;
}

export interface CheckSubject {
  config: Config;
  bot: BotConfig;
  platform: Platform;
  reference: BotReference;
  /** Those that the reference names, with what each stands for. */
  variables?: Map<string, string>;
}

export const EXAMPLE_COMMAND = `threadlab check --platform ${DEFAULT_PLATFORM.id} -- node bot.js`;

const COMMAND_OPTIONS = ['env', 'webhook', 'verifyToken', 'appSecret'] as const;

/** The bots of the config in this folder, on each of their platforms. */
export async function configuredSubjects(
  name: string | undefined,
  options: SubjectOptions,
): Promise<CheckSubject[]> {
  if (COMMAND_OPTIONS.some((option) => options[option] !== undefined))
    refuse(
      '--env, --webhook and its secrets are for a command after "--".',
      `Set them in ${CONFIG_FILE} instead.`,
    );
  if (!existsSync(CONFIG_FILE)) {
    fail(
      'config_missing',
      `There is no ${CONFIG_FILE} in this folder.`,
      `Run "threadlab init", or name the bot’s command: ${EXAMPLE_COMMAND}`,
    );
  }
  const workspace = new Workspace(process.cwd());
  const { config } = workspace;
  const bots = (name === undefined ? config.bots : [workspace.bot(name)]).filter(isManaged);
  if (bots.length === 0) {
    const cause = name === undefined ? 'No bot has a "command" or a "handler"' : `${name} has no "command"`;
    fail('bot_not_managed', `${cause}, so the check cannot start or kill it.`, `Add one in ${CONFIG_FILE}.`);
  }
  const subjects = bots.flatMap((bot) =>
    bot.platforms
      .filter((platform) => platform === (options.platform ?? platform))
      .map((platform) => ({
        config,
        bot: { ...bot, probe: options.probe ?? bot.probe },
        platform,
        reference: bot.name,
      })),
  );
  if (subjects.length === 0)
    refuse(`${name ?? 'No bot'} is ${name ? 'not ' : ''}on ${options.platform}.`, 'Leave out --platform.');
  await requireNotRunning(process.cwd(), (running) => subjects.some(({ bot }) => bot.name === running));
  return subjects;
}

/** A bot that is given by its command alone. */
export async function commandSubject(words: string[], options: SubjectOptions): Promise<CheckSubject> {
  const { platform, probe, env, webhook: url, verifyToken, appSecret } = options;
  if (!platform)
    return refuse(
      'A command needs a platform.',
      `Add --platform ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(Platform.options)}.`,
    );
  const { missingWebhook } = PLATFORMS[platform].config;
  if (missingWebhook && !url) refuse(`A bot on ${platform} needs a webhook.`, missingWebhook.options);
  // A single word is a whole command line, as in: -- "npm run build && npm start"
  const command = words.length === 1 ? (words[0] as string) : quote(words);
  const settings = {
    platforms: [platform],
    command,
    probe,
    env,
    webhook: url ? { url, verifyToken, appSecret } : undefined,
  };
  const config = parseOptions({ bots: [{ name: 'bot', ...settings }] });
  // Nothing says which of the folder's bots the command runs, so it may be any of them.
  await requireNotRunning(process.cwd(), () => true);
  const bot = config.bots[0] as BotConfig;
  learnSecretsOf(bot, process.cwd());
  return { config, bot, platform, ...withoutSecrets(settings, platform, process.cwd()) };
}

function parseOptions(config: object): Config {
  try {
    return parseConfig(JSON.stringify(config));
  } catch (error) {
    if (!(error instanceof ThreadlabError)) throw error;
    // There is no file for a line number to point into.
    return refuse(
      error.problem.message.replace(/^\S+ (bots\[0\]\.)?/, 'In the options: '),
      error.problem.fix,
    );
  }
}
