import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import PQueue from 'p-queue';
import { CONFIG_FILE } from '../../config/file.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { ClockNote, Platform } from '../../core/model.ts';
import type { Network } from '../../network/network.ts';
import type { WirePlatform } from '../../platforms/shared/wire-platform.ts';
import type { HandlerBots } from '../handlers/handler-bots.ts';
import { runtimeOf } from '../launch.ts';
import type { ProcessTree } from '../process-monitor.ts';
import { redirectFolderOf } from '../redirect-files.ts';
import { hasPreload } from '../runtime.ts';
import type { Skip, Skipped } from '../status.ts';
import { isManaged, type Supervisor } from '../supervisor.ts';
import { fireTimers } from './advance.ts';
import type { MoveHost } from './move.ts';
import { skipAhead } from './skip.ts';

/** How SQL and its query builders ask a database for the time. */
const DATABASE_TIME =
  /(?<![.\w])now\(\)|\b(func|fn)\.now\(|current_timestamp|(date|time|day|epoch)\([^()]*'now'/i;

/** Runs that share this have a clock alike. */
const runKey = ({ name, command, clock }: BotConfig) => JSON.stringify([name, command, clock]);

interface Parts {
  core: Core;
  workspace: Workspace;
  supervisor: Supervisor;
  handlerBots: HandlerBots;
  network: Network;
  wires: Record<Platform, WirePlatform>;
  dataFolder: string;
}

/** Moves the bots' own clocks along with the gateway's, one move at a time. */
export class BotClocks {
  private readonly moves = new PQueue({ concurrency: 1 });
  /** By `runKey`: whether the process that last took its messages had a clock. */
  private readonly seenClocks = new Map<string, boolean>();
  /** The bots' calls that a fault holds, by id. */
  private readonly heldCalls = new Map<number, string>();
  /** The work that an advance has given up waiting for, until a bot starts anew. */
  private readonly endlessWork = new Set<string>();

  constructor(private readonly parts: Parts) {
    parts.network.calls.subscribe(({ id, bot, state, direction }) => {
      if (state === 'held' && direction === 'from-bot') this.heldCalls.set(id, bot);
      else this.heldCalls.delete(id);
    });
    parts.workspace.changes.subscribe(() => this.dropLeads());
    this.dropLeads();
  }

  /** Why a bot's clock cannot move, to follow "because". */
  obstacleOf(name: string): string | undefined {
    const bot = this.hostOf(name);
    if (bot.clock === 'real') return `${CONFIG_FILE} sets its "clock" to "real"`;
    if (!isManaged(bot)) return 'it is started by hand';
    const canMove = this.seenClocks.get(runKey(bot)) ?? this.expectsClock(bot);
    return canMove ? undefined : 'it runs on neither Node nor Python';
  }

  /** Before the bot has run. A command that does not tell its runtime has a lead only if an earlier run had a clock. */
  private expectsClock(bot: BotConfig): boolean {
    const { core, workspace } = this.parts;
    const runtime = runtimeOf(bot, workspace.folder);
    return runtime === undefined ? core.clock.leadOf(bot.name) > 0 : hasPreload(runtime);
  }

  /** Follows a new run. Gives the file from which its processes read their lead, unless it keeps real time. */
  attach(bot: BotConfig, tree: ProcessTree): string | undefined {
    const { clock } = this.parts.core;
    this.endlessWork.clear();
    this.dropLeads();
    tree.events.subscribe(({ type, process }) => {
      // It may have read the file just before a move.
      if (type === 'joined') process.clock?.tell('setLead', clock.leadOf(bot.name));
      if (type === 'announced') this.onSeen(bot, process.clock !== undefined);
    });
    return bot.clock === 'real' ? undefined : this.writeLead(bot.name);
  }

  /** The bot is connected. If none of its processes has a preload, it runs on something else, and has real time. */
  onListening(name: string): void {
    const { tree } = this.parts.supervisor.bot(name);
    const bot = this.hostOf(name);
    if (tree?.processes.size === 0 && !this.seenClocks.has(runKey(bot))) this.onSeen(bot, false);
  }

  /** Lets time pass, for the bots too if `movesBots`. Gives what did not move with it. */
  advance(durationMs: number, movesBots: boolean): Promise<ClockNote[]> {
    return this.moves.add(async () => {
      const { clock, ledger } = this.parts.core;
      clock.requireRoom(durationMs);
      const names = movesBots ? this.concernedBots() : [];
      const bots = this.movableHostsOf(names);
      const notes = names.flatMap((name) => this.noteOn(name));
      const details = { ...(notes.length > 0 && { notes }), ...(!movesBots && { botClock: false }) };
      const host = this.movesOf(bots);
      if (host.processes().length === 0) {
        clock.advance(durationMs, details, bots);
        for (const bot of bots) this.writeLead(bot);
      } else {
        // The marker comes first, since what the timers send follows it.
        ledger.commit(ledger.marker({ kind: 'time-passed', durationMs, ...details }));
        await fireTimers(host, {
          durationMs,
          endlessWork: this.endlessWork,
          isDebugging: bots.some((bot) => this.parts.supervisor.bot(bot).debug),
          passWithoutBots: (restMs) => clock.pass(restMs),
        });
      }
      return notes;
    });
  }

  skip(name: string, skip: Skip): Promise<Skipped> {
    const { name: host, handler } = this.hostOf(name);
    return this.moves.add(async () =>
      this.canSkip(name) ? skipAhead(this.movesOf([host]), skip, handler !== undefined) : { skippedMs: 0 },
    );
  }

  private canSkip(name: string): boolean {
    const { core, supervisor, wires, workspace } = this.parts;
    const { handler, platforms } = workspace.bot(name);
    const { status, debug } = supervisor.bot(name);
    // Over a socket, what is queued has not reached the bot, and the gateway paces it in real time.
    const isFed =
      !handler &&
      platforms.some(
        (platform) =>
          core.deliveries.size({ bot: name, platform }) > 0 && wires[platform].transportOf(name) === 'socket',
      );
    const isHeld = [...this.heldCalls.values()].includes(name);
    return status.state === 'running' && !debug && !isFed && !isHeld && !this.obstacleOf(name);
  }

  private movesOf(bots: string[]): MoveHost {
    const { core, supervisor, handlerBots, workspace, wires } = this.parts;
    const { clock } = core;
    // A process can hold several tokens, each with polls and a queue of its own.
    const names = workspace.config.bots
      .map(({ name }) => name)
      .filter((name) => bots.includes(this.hostOf(name).name));
    const polls = Object.values(wires).flatMap((wire) =>
      names.flatMap((name) => wire.longPollsOf?.(name) ?? []),
    );
    const processes = () =>
      bots.flatMap((bot) =>
        [...(supervisor.bot(bot).tree?.processes ?? [])].flatMap(({ clock: own, isBot }) =>
          own ? [{ clock: own, isBot, leadMs: clock.leadOf(bot) }] : [],
        ),
      );
    return {
      processes,
      polls: {
        open: () => polls.flatMap((each) => each.open()),
        end: () => polls.forEach((each) => each.end()),
        keepOpen() {
          const stops = polls.map((each) => each.keepOpen());
          return () => stops.forEach((stop) => stop());
        },
      },
      heldCalls: () => [...this.heldCalls.values()].filter((bot) => names.includes(bot)).length,
      queued: () =>
        names.reduce((sum, bot) => sum + (supervisor.bot(bot).tree ? core.deliveries.total(bot) : 0), 0),
      flushHandlers: () => Promise.all(bots.map((bot) => handlerBots.flush(bot))),
      alarmInMs: () => clock.nextAlarmAt - clock.now(),
      pass: (durationMs) => {
        clock.pass(durationMs, bots);
        for (const bot of bots) this.writeLead(bot);
        for (const process of processes()) process.clock.tell('setLead', process.leadMs);
      },
    };
  }

  /** Time that is repeated for one bot must not set off the clean-up jobs of the others. */
  private concernedBots(): string[] {
    const { repeatedFor } = this.parts.core.clock;
    return repeatedFor === undefined
      ? this.parts.workspace.config.bots.map(({ name }) => name)
      : [repeatedFor];
  }

  private movableHostsOf(names: string[]): string[] {
    const hosts = names.map((name) => this.hostOf(name).name);
    return [...new Set(hosts)].filter((name) => !this.obstacleOf(name));
  }

  /** The bot in whose process a bot runs, which is usually itself. */
  private hostOf(name: string): BotConfig {
    const { workspace } = this.parts;
    return workspace.bot(workspace.bot(name).runsIn ?? name);
  }

  private noteOn(bot: string): ClockNote[] {
    const obstacle = this.obstacleOf(bot);
    if (obstacle)
      return [
        {
          bot,
          text: `${bot}’s own clock and timers did not move, because ${obstacle}. Earlier messages look that much older to it.`,
        },
      ];
    return this.parts.supervisor.bot(bot).variables?.source.includes(DATABASE_TIME)
      ? [{ bot, text: `${bot}’s clock moved, but a database’s own now() keeps real time.` }]
      : [];
  }

  private onSeen(bot: BotConfig, hasClock: boolean): void {
    this.seenClocks.set(runKey(bot), hasClock);
    this.dropLeads();
  }

  /** A bot that has real time again must get timestamps to match. */
  private dropLeads(): void {
    const { core, workspace } = this.parts;
    for (const { name } of workspace.config.bots)
      if (core.clock.leadOf(name) > 0 && !this.hasLeadingProcess(name) && this.obstacleOf(name))
        core.clock.dropLead(name);
  }

  private hasLeadingProcess(name: string): boolean {
    return [...(this.parts.supervisor.bot(name).tree?.processes ?? [])].some(
      ({ clock, isBot }) => isBot && clock,
    );
  }

  /** A process that starts meanwhile must not read half a file. */
  private writeLead(bot: string): string {
    const path = join(redirectFolderOf(this.parts.dataFolder, bot), 'clock-lead');
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.new`, String(this.parts.core.clock.leadOf(bot)));
    renameSync(`${path}.new`, path);
    return path;
  }
}
