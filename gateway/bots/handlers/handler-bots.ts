import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { StopSignal, Thread } from '../../core/model.ts';
import { stopCutOffTurn } from '../../core/turns/ending.ts';
import { TurnRunner } from '../../core/turns/runner.ts';
import type { BotProcess } from '../bot-process.ts';
import type { ProjectCopy } from '../copy/project-copy.ts';
import type { Supervisor } from '../supervisor.ts';
import { connectToHost } from './connection.ts';
import { Connector } from './connector.ts';
import { createOutlet, type ConnectorHost } from './outlet.ts';
import { watchSources } from './source-watch.ts';

/** Joins each handler's process to the core, and restarts it when it is saved, frozen, or crashes mid-turn. */
export class HandlerBots {
  private readonly runners = new Map<string, TurnRunner>();
  private readonly watches = new Map<string, { files: string[]; stop(): void }>();
  /** The output of a run that died of its own accord, for the run that takes its place. */
  private readonly crashes = new Map<string, string[]>();
  private readonly flushes = new Map<string, () => Promise<number>>();

  constructor(
    private readonly core: Core,
    private readonly workspace: Workspace,
    private readonly supervisor: Supervisor,
    private readonly host: ConnectorHost,
  ) {}

  stopTurn(thread: Thread): boolean {
    return this.runners.get(thread.bot)?.stopTurn(thread.id) ?? stopCutOffTurn(this.core, thread);
  }

  /** Lets all that is on a handler's channel arrive. The number changes whenever the channel has been used. */
  async flush(name: string): Promise<number> {
    return (await this.flushes.get(name)?.()) ?? 0;
  }

  attach(config: BotConfig, handler: string, process: BotProcess, copy?: ProjectCopy): void {
    const { name } = config;
    const bot = this.supervisor.bot(name);
    const log = (text: string) => `[Threadlab] ${text}`.split('\n').forEach((line) => bot.log(line));
    const isAfterCrash = this.crashes.has(name);
    bot.output.push(...(this.crashes.get(name) ?? []));
    this.crashes.delete(name);
    const connector = new Connector(this.host);
    let runner: TurnRunner | undefined;

    // A load that fails may stop short of some files, so until one succeeds the earlier ones stay watched.
    const [entry, launchedAt] = [resolve(this.workspace.folder, handler), copy?.updatedAt ?? Date.now()];
    const known = [entry, ...(this.watches.get(name)?.files ?? [])];
    this.watch(name, known, launchedAt);

    const flush = connectToHost(process, {
      // The owner's files are watched, and each start brings their edits to the copy.
      withOwnersPaths: (text) => copy?.withOwnersPaths(text) ?? text,
      onLoaded: (files, isReady) => this.watch(name, [...(isReady ? [entry] : known), ...files], launchedAt),
      onReady: (handle, identity) => {
        if (process.isStopping) return;
        bot.onListening(undefined);
        const policy = {
          ...config,
          threadHistory: this.workspace.threadHistoryOf(config),
          ...(bot.debug && { turnTimeout: Infinity }),
        };
        const program = { bot: name, ...connector.hooksFor(handle), identity, policy, log, isAfterCrash };
        this.runners.set(name, (runner = new TurnRunner(this.core, program, createOutlet(this.host))));
      },
      onFrozen: () => {
        if (process.isStopping || bot.debug) return;
        log('The handler is blocking its process, which is being restarted.');
        this.crashes.set(name, bot.output);
        this.restart(name, 'SIGKILL');
      },
    });

    this.flushes.set(name, flush);

    process.windDown = async ({ signal, graceMs }) => {
      const isGraceful = signal !== 'SIGKILL';
      if (isGraceful) connector.stop();
      if (isGraceful) await Promise.race([runner?.drain(), delay(graceMs, undefined, { ref: false })]);
      runner?.close(isGraceful);
    };
    void process.gone.then(() => {
      const wasCutOff = runner?.hasRunningTurn && !process.isStopping;
      runner?.close();
      this.runners.delete(name);
      this.flushes.delete(name);
      if (!wasCutOff) return;
      // Someone is waiting for an answer. Each crash uses up an attempt, so this cannot loop.
      this.crashes.set(name, bot.output);
      setImmediate(() => this.restart(name, 'SIGKILL'));
    });
  }

  private watch(name: string, files: string[], since: number): void {
    this.watches.get(name)?.stop();
    const stop = watchSources(files, since, () => {
      const { state } = this.supervisor.bot(name).status;
      if (state !== 'stopped' && state !== 'stopping') this.restart(name, 'SIGTERM');
    });
    this.watches.set(name, { files: [...new Set(files)], stop });
  }

  /** A failure shows as the bot's state. */
  private restart(name: string, signal: StopSignal): void {
    this.supervisor.restart(name, signal).catch(() => {});
  }
}
