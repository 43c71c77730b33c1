import { createHash } from 'node:crypto';
import type { BotConfig } from '../../config/schema.ts';
import type { BotState } from '../../core/bot-status.ts';
import { isGone } from '../../machine.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { TelegramError } from './errors.ts';
import type { Settings } from './settings.ts';

/** How long a new token's first request for updates waits for that of the token which came before it. */
const PRECEDENCE_MS = 2000;
const MAX_COMPANIONS = 50;
const LISTENING = /^(getupdates|setwebhook)$/;

export interface Caller {
  /** The digits before the colon of the bot's own token. A placeholder has none. */
  ownId: string;
  /** In lower case. */
  method: string;
  pid?: number;
}

/** Which of its tokens is the configured bot, in one run. */
interface Run {
  main?: { key: string; pid?: number };
  /** Whether that token has asked for updates. */
  isListening: boolean;
  /** The tokens that were first met in this run. One of them may yet turn out to be the main one. */
  newcomers: Set<string>;
  waiters: (() => void)[];
}

/**
 * A process with two tokens is two bots. The first token is the configured bot, and each further one is a companion,
 * named like `shop-2`, with an id, a queue and chats of its own.
 */
export class Companions {
  private readonly runs = new Map<string, Run>();

  constructor(
    private readonly host: PlatformHost,
    private readonly settings: Settings,
    private readonly onAdded: (bot: string) => void,
  ) {}

  /** Brings back those of earlier gateways, whose chats are still in the record. */
  restore(): void {
    for (const { name } of this.host.workspace.config.bots)
      for (const index of this.keysOf(name).keys()) this.companionAt(name, index);
  }

  of(bot: string): string[] {
    const bots: BotConfig[] = this.host.workspace.config.bots;
    return bots.filter(({ runsIn }) => runsIn === bot).map(({ name }) => name);
  }

  onBotState(bot: string, state: BotState): void {
    // Only companions have called, so the main token has left the code, and the next run chooses afresh.
    if (state === 'stalled' && !this.runOf(bot).isListening && this.keysOf(bot).length > 0)
      this.settings.update(bot, { companions: [] });
    if (state === 'starting' || state === 'stopped') this.runs.delete(bot);
  }

  /** The bot that a redirected call of this bot's process is made as. */
  async botFor(bot: string, caller: Caller): Promise<string> {
    const key = createHash('sha256').update(caller.ownId).digest('hex').slice(0, 16);
    const run = this.runOf(bot);
    const isListening = LISTENING.test(caller.method);
    if (!this.keysOf(bot).includes(key)) {
      // A file watcher may have started the bot again with another token.
      if (run.main && run.main.key !== key && run.main.pid && isGone(run.main.pid)) run.main = undefined;
      // A token that only sends, as for a log, often calls before the bot's own does.
      if (!run.main && caller.method.startsWith('send')) return bot;
      if ((run.main?.key ?? key) === key) return this.asMain(bot, { key, pid: caller.pid }, isListening);
      this.add(bot, key);
    }
    if (!isListening || run.isListening || !run.newcomers.has(key)) return this.companionOf(bot, key);
    await this.awaitMain(run);
    if (run.isListening || !run.main) return run.main?.key === key ? bot : this.companionOf(bot, key);
    // The first token takes no updates, so users can chat only with this one. The two change places.
    const { key: former } = run.main;
    this.settings.update(bot, {
      companions: this.keysOf(bot).map((each) => (each === key ? former : each)),
    });
    return this.asMain(bot, { key, pid: caller.pid }, true);
  }

  private asMain(bot: string, main: Run['main'], isListening: boolean): string {
    const run = this.runOf(bot);
    run.main = main;
    if (isListening) {
      run.isListening = true;
      for (const wake of run.waiters.splice(0)) wake();
    }
    return bot;
  }

  private awaitMain({ waiters }: Run): Promise<void> {
    return new Promise((resolve) => {
      waiters.push(resolve);
      setTimeout(resolve, PRECEDENCE_MS).unref();
    });
  }

  private add(bot: string, key: string): void {
    const keys = this.keysOf(bot);
    if (keys.length === MAX_COMPANIONS)
      throw new TelegramError(
        501,
        `Threadlab does not simulate over ${MAX_COMPANIONS} further tokens of one bot`,
      );
    this.settings.update(bot, { companions: [...keys, key] });
    this.runOf(bot).newcomers.add(key);
    this.host.tell(bot, `It uses a further token, which is the bot "${this.companionOf(bot, key)}".`);
  }

  private companionOf(bot: string, key: string): string {
    return this.companionAt(bot, this.keysOf(bot).indexOf(key));
  }

  private companionAt(bot: string, index: number): string {
    const { workspace } = this.host;
    const isTaken = (config?: BotConfig) => Boolean(config?.command ?? config?.handler);
    let name = `${bot.slice(0, 56)}-${index + 2}`;
    while (isTaken(workspace.findBot(name))) name += '_';
    if (workspace.findBot(name)?.runsIn !== bot) {
      this.onAdded(name);
      workspace.addCompanion(name, bot, 'telegram');
    }
    return name;
  }

  private keysOf(bot: string): string[] {
    return this.settings.find(bot)?.companions ?? [];
  }

  private runOf(bot: string): Run {
    const run = this.runs.get(bot) ?? { isListening: false, newcomers: new Set(), waiters: [] };
    this.runs.set(bot, run);
    return run;
  }
}
