import { CONFIG_FILE } from '../config/file.ts';
import { parseConfig } from '../config/load.ts';
import { proposeConfig } from '../config/propose.ts';
import type { BotConfig, Config } from '../config/schema.ts';
import { learnSecretsOf } from '../config/variables.ts';
import { fail, problemOf, ThreadlabError, type Problem } from '../core/errors.ts';
import type { Platform } from '../core/model.ts';
import { maskForLog } from '../core/secrets.ts';
import { printable } from '../core/wording.ts';
import { openThrowaway, requireRoomFor, type ThrowawayOptions } from '../driver/throwaway.ts';

type Place = Omit<ThrowawayOptions, 'config'> & { signal: AbortSignal };

/** Time for a bot that has connected to one of its platforms to connect to the others. */
const OTHER_PLATFORMS_MS = 4000;

/** What `init` would write for the bot in a folder, which is said and not written. */
export async function guessBot(folder: string) {
  const {
    botName: name,
    command,
    origin,
    startTimeout,
    platforms,
    library,
    isDefault,
    note,
  } = await proposeConfig(folder);
  if (!command) {
    return fail(
      'config_missing',
      `There is no ${CONFIG_FILE} in this folder, and nothing in it says how a bot runs.`,
      'Go to the bot’s folder, or run "threadlab init" and set "command". For a check, you can name it: threadlab check -- node bot.js',
    );
  }
  const settings = { name, platforms, command, startTimeout };
  const config = parseConfig(JSON.stringify({ bots: [settings] }));
  learnSecretsOf(config.bots[0]!, folder);
  const lines = [
    `There is no ${CONFIG_FILE}, so these were chosen. "threadlab init" writes them down.`,
    `  command:  ${command} (from ${origin})`,
    `  platform: ${isDefault ? 'the one that it connects to' : `${platforms.join(', ')} (from ${library ?? 'its code'})`}`,
    ...(note ? [note] : []),
  ];
  console.error(printable(maskForLog(lines.join('\n'))));
  return { settings, config, isDefault };
}

/** Starts a bot once, with every platform in its reach. Gives those that it connects to, or why it did not. */
export async function findPlatforms(config: Config, options: Place): Promise<Platform[] | Problem> {
  await requireRoomFor(config.bots[0]!, options);
  const heardOn: Platform[] = [];
  const bot: BotConfig = { ...config.bots[0]!, heardOn };
  const gateway = await openThrowaway({ ...options, config: { ...config, bots: [bot] } });
  const kill = () => gateway.client('stopBot', { name: bot.name, signal: 'SIGKILL' }).catch(() => {});
  options.signal.addEventListener('abort', kill);
  try {
    await gateway.client('startBot', { name: bot.name });
    await new Promise<void>((resolve) => {
      const look = () =>
        (options.signal.aborted || bot.platforms.every((id) => heardOn.includes(id))) && resolve();
      gateway.events.subscribe(look);
      setTimeout(resolve, OTHER_PLATFORMS_MS);
      look();
    });
    return [...heardOn];
  } catch (error) {
    return problemOf(error);
  } finally {
    options.signal.removeEventListener('abort', kill);
    await gateway.close();
  }
}

/** The settings of the bot in a folder, on the platforms that it connects to. */
export async function findBot(options: Place) {
  const { settings, config } = await guessBot(options.workspaceFolder);
  const platforms = await findPlatforms(config, options);
  if (!Array.isArray(platforms)) throw new ThreadlabError(platforms);
  return { ...settings, platforms };
}
