import { quote } from 'shell-quote';
import { isManaged } from '../bots/supervisor.ts';
import { CONFIG_FILE } from '../config/file.ts';
import { parseConfig } from '../config/load.ts';
import { proposeConfig } from '../config/propose.ts';
import type { BotConfig, Config } from '../config/schema.ts';
import { learnSecretsOf } from '../config/variables.ts';
import { Workspace } from '../config/workspace.ts';
import { parseDuration } from '../core/duration.ts';
import { fail, refuse, ThreadlabError, type Problem } from '../core/errors.ts';
import type { Platform } from '../core/model.ts';
import { DEFAULT_PLATFORM } from '../platforms/registry.ts';
import type { BotReference } from '../runners/check/finding.ts';
import { withoutSecrets } from './check-secrets.ts';
import { guessBot } from './no-config.ts';

export interface SubjectOptions {
  platform?: Platform;
  probe?: string;
  env?: Record<string, string>;
  input?: string[];
  timeout?: number;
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
  /** Why it did not start when its platform was looked for. */
  problem?: Problem;
}

export const EXAMPLE_COMMAND = 'threadlab check -- node bot.js';

const COMMAND_OPTIONS = ['env', 'webhook', 'verifyToken', 'appSecret'] as const;

/** A start may take as long as a first answer. */
const withPatience = (bot: BotConfig, { timeout }: SubjectOptions): BotConfig => ({
  ...bot,
  startTimeout: Math.max(bot.startTimeout, timeout ?? 0),
});

/** The bots of the config in this folder, on each of their platforms. */
export function configuredSubjects(name: string | undefined, options: SubjectOptions): CheckSubject[] {
  if (COMMAND_OPTIONS.some((option) => options[option] !== undefined))
    refuse(
      '--env, --webhook and its secrets are for a bot that has no config.',
      `Set them in ${CONFIG_FILE} instead.`,
    );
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
        bot: {
          ...withPatience(bot, options),
          probe: options.probe ?? bot.probe,
          input: options.input ?? bot.input,
        },
        platform,
        reference: bot.name,
      })),
  );
  if (subjects.length === 0)
    refuse(`${name ?? 'No bot'} is ${name ? 'not ' : ''}on ${options.platform}.`, 'Leave out --platform.');
  return subjects;
}

/** A bot that has no config, on each platform that it connects to. Without words, its command is found too. */
export async function commandSubjects(
  words: string[],
  options: SubjectOptions,
  findPlatforms: (config: Config) => Promise<Platform[] | Problem>,
): Promise<CheckSubject[]> {
  const { probe, env, input, webhook: url, verifyToken, appSecret } = options;
  const folder = process.cwd();
  const { settings: guess, isDefault } =
    words.length === 0 ? await guessBot(folder) : await guessFor(words, options);
  const settings = {
    ...guess,
    platforms: options.platform ? [options.platform] : guess.platforms,
    startTimeout:
      options.timeout && options.timeout > parseDuration(guess.startTimeout ?? '30s')!
        ? `${options.timeout}ms`
        : guess.startTimeout,
    probe,
    env,
    input,
    webhook: (url ?? verifyToken ?? appSecret) ? { url, verifyToken, appSecret } : undefined,
  };
  const configOf = (platforms: Platform[]) =>
    parseOptions({ bots: [{ name: 'bot', ...settings, platforms }] });
  const trial = configOf(settings.platforms);
  learnSecretsOf(trial.bots[0]!, folder);

  const found = options.platform ? settings.platforms : await findPlatforms(trial);
  const [checked, problem] = Array.isArray(found) ? [found] : [settings.platforms.slice(0, 1), found];
  // It may only send on a platform that its code names, as an alert to its owner.
  const platforms = [...new Set([...checked, ...(isDefault ? [] : settings.platforms)])];
  return checked.map((platform) => {
    const config = configOf(platforms);
    return {
      config,
      bot: config.bots[0]!,
      platform,
      problem,
      ...withoutSecrets({ ...settings, platforms }, platform, folder),
    };
  });
}

async function guessFor(words: string[], { platform }: SubjectOptions) {
  // A single word is a whole command line, as in: -- "npm run build && npm start"
  const command = words.length === 1 ? (words[0] as string) : quote(words);
  // A manifest that cannot be read is no obstacle to a command that was given.
  const { platforms, isDefault } = platform
    ? { platforms: [platform], isDefault: false }
    : await proposeConfig(process.cwd()).catch(() => ({ platforms: [DEFAULT_PLATFORM.id], isDefault: true }));
  return { settings: { platforms, command, startTimeout: undefined }, isDefault };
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
