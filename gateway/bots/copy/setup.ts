import prettyMs from 'pretty-ms';
import { CONFIG_FILE } from '../../config/file.ts';
import type { BotConfig } from '../../config/schema.ts';
import { ThreadlabError } from '../../core/errors.ts';
import type { BotProcess } from '../bot-process.ts';
import type { Bot } from '../bot.ts';
import { describeExit } from '../diagnosis.ts';

const SHOWN_LINES = 20;

/** Runs a bot's `setup` before its start, as the bot itself would be run: in its copy, with its environment and its limits. */
export class SetupCommands {
  private readonly runs = new Map<string, Promise<void>>();
  private readonly requested = new Set<string>();
  private readonly running = new Set<BotProcess>();

  constructor(private readonly spawn: (config: BotConfig, onLine: (line: string) => void) => BotProcess) {}

  async runOnce(config: BotConfig, bot: Bot): Promise<void> {
    if (config.setup && !this.runs.has(config.name)) this.runs.set(config.name, this.run(config, bot));
    await this.runs.get(config.name);
  }

  /** Has it run before the bot's next start, in a copy that is kept. */
  request(name: string): void {
    this.requested.add(name);
  }

  async runIfRequested(config: BotConfig, bot: Bot): Promise<void> {
    if (this.requested.delete(config.name) && config.setup) await this.run(config, bot);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.running, kill));
  }

  private async run(config: BotConfig, bot: Bot): Promise<void> {
    const { name, setup, startTimeout } = config;
    const process = this.spawn({ ...config, command: setup, handler: undefined }, (line) => bot.log(line));
    this.running.add(process);
    let isLate = false;
    const timer = setTimeout(() => (isLate = !bot.debug) && kill(process), startTimeout);
    const exit = await process.gone;
    clearTimeout(timer);
    this.running.delete(process);
    if (exit.code === 0) return;
    const ending = isLate ? `did not end within ${prettyMs(startTimeout)}` : describeExit(exit);
    throw new ThreadlabError({
      code: 'bot_failed',
      message: `${name} was not started: its "setup" command ${ending}.`,
      fix: isLate
        ? `Have it exit when it is done, or raise "startTimeout" in ${CONFIG_FILE}.`
        : `Read its output, and correct the command or "setup" in ${CONFIG_FILE}.`,
      output: bot.output.slice(-SHOWN_LINES),
    });
  }
}

function kill(process: BotProcess): Promise<unknown> {
  process.stop({ signal: 'SIGKILL', graceMs: 0 });
  return process.gone;
}
