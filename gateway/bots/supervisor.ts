import { isDeepStrictEqual } from 'node:util';
import type { BotConfig } from '../config/schema.ts';
import type { Workspace } from '../config/workspace.ts';
import type { BotStatus } from '../core/bot-status.ts';
import { failShuttingDown, ThreadlabError } from '../core/errors.ts';
import type { StopSignal } from '../core/model.ts';
import { Bot, type BotHost } from './bot.ts';
import { refuseUnmanaged, requireDebuggable } from './launch.ts';
import type { Debug } from './status.ts';

export const isManaged = (config: BotConfig) => Boolean(config.command ?? config.handler);

/** The workspace's bots, by name. */
export class Supervisor {
  private readonly bots = new Map<string, Bot>();
  private isClosed = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly host: BotHost,
  ) {
    workspace.changes.subscribe(() => {
      for (const [name, bot] of this.bots) {
        const config = workspace.findBot(name);
        if (bot.hasProcess && !(config && isManaged(config))) void bot.stop('SIGTERM');
      }
    });
  }

  /** A bot that runs in another's process shares that one's state and output. */
  bot(asked: string): Bot {
    const name = this.workspace.findBot(asked)?.runsIn ?? asked;
    const bot =
      this.bots.get(name) ??
      new Bot(name, this.workspace.folder, { ...this.host, spawn: this.spawnUnlessClosed });
    this.bots.set(name, bot);
    return bot;
  }

  status(config: BotConfig): BotStatus {
    const { status } = this.bot(config.name);
    return isManaged(config) || config.runsIn || status.state === 'running' ? status : { state: 'waiting' };
  }

  /** `debug` holds for later starts too, until it is null. A change to it takes a new process. */
  async start(name: string, debug?: Debug | null): Promise<void> {
    const config = this.freshConfig(name);
    const needsNewProcess = this.setDebug(config, debug) && this.bot(name).hasProcess;
    await (needsNewProcess ? this.bot(name).restart(config, 'SIGTERM') : this.bot(name).start(config));
  }

  async restart(name: string, signal: StopSignal, debug?: Debug | null): Promise<void> {
    const config = this.freshConfig(name);
    this.setDebug(config, debug);
    await this.bot(name).restart(config, signal);
  }

  async stop(name: string, signal: StopSignal, debug?: null): Promise<void> {
    const config = this.managedConfig(name);
    this.setDebug(config, debug);
    const problem = await this.bot(config.name).stop(signal);
    if (problem) throw new ThreadlabError(problem);
  }

  /** Failures are not thrown: each is reported as its bot's state. */
  async startAll(): Promise<void> {
    const managed = this.workspace.config.bots.filter(isManaged);
    await Promise.allSettled(managed.map((config) => this.bot(config.name).start(config)));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(
      [...this.bots.values()].filter((bot) => bot.hasProcess).map((bot) => bot.stop('SIGTERM')),
    );
  }

  onListening(name: string, pid: number | undefined): void {
    if (this.workspace.bot(name).runsIn) return;
    if (isManaged(this.workspace.bot(name))) this.bot(name).onListening(pid);
    else this.bot(name).onListeningByHand();
  }

  /** Says whether it changed. */
  private setDebug(config: BotConfig, debug: Debug | null | undefined): boolean {
    const bot = this.bot(config.name);
    if (debug === undefined || isDeepStrictEqual(debug ?? undefined, bot.debug)) return false;
    if (debug) requireDebuggable(config, this.workspace.folder);
    bot.debug = debug ?? undefined;
    return true;
  }

  private readonly spawnUnlessClosed: BotHost['spawn'] = (config, tree, onLine) => {
    if (this.isClosed) failShuttingDown();
    return this.host.spawn(config, tree, onLine);
  };

  /** Someone who saves the config and starts the bot at once must not get the old command. */
  private freshConfig(name: string): BotConfig {
    this.workspace.refresh();
    if (this.workspace.problem) throw new ThreadlabError(this.workspace.problem);
    return this.managedConfig(name);
  }

  private managedConfig(name: string): BotConfig {
    const config = this.workspace.bot(this.workspace.bot(name).runsIn ?? name);
    return isManaged(config) ? config : refuseUnmanaged(config);
  }
}
