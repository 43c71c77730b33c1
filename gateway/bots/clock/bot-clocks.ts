import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import PQueue from 'p-queue';
import prettyMs from 'pretty-ms';
import { CONFIG_FILE } from '../../config/file.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import { refuse } from '../../core/errors.ts';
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
import { Move, type MoveHost } from './move.ts';

/** The limits of one advance. */
const MAX_TIMERS = 1_000_000;
const MAX_REAL_MS = 120_000;
/** How long an advance waits for one piece of work, and a skip for any. */
const PATIENCE_MS = { advance: 10_000, skip: 100 };
/** Sleeps that follow each other this closely are skipped in one go. */
const NEXT_SLEEP_MS = 500;
/** A server that was asked something may say more for this long after its first answer. */
const QUERY_ECHO_MS = 500;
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
      const bots = movesBots ? this.movableBots() : [];
      const notes = movesBots
        ? this.parts.workspace.config.bots.flatMap(({ name }) => this.noteOn(name))
        : [];
      const details = { ...(notes.length > 0 && { notes }), ...(!movesBots && { botClock: false }) };
      const host = this.hostFor(bots);
      if (host.processes().length === 0) {
        clock.advance(durationMs, details, bots);
        for (const bot of bots) this.writeLead(bot);
      } else {
        // The marker comes first, since what the timers send follows it.
        ledger.commit(ledger.marker({ kind: 'time-passed', durationMs, ...details }));
        await this.runTimers(host, durationMs);
      }
      return notes;
    });
  }

  /** Moves a bot's clock in place of waiting, if it has nothing in flight. It stops at the first call that a timer makes. */
  skip(name: string, { maxMs, isOwed, background }: Skip): Promise<Skipped> {
    return this.moves.add(async () => {
      const { supervisor, workspace } = this.parts;
      if (!this.canSkip(name)) return { skippedMs: 0 };
      const host = this.hostFor([this.hostOf(name).name]);
      const move = new Move(host, { ignored: new Set(), background, answerWithinMs: MAX_REAL_MS });
      // The gateway waits out a 429 for a handler.
      const sleepInMs = () =>
        Math.ceil(
          Math.min(move.least('sleepInMs'), workspace.bot(name).handler ? host.alarmInMs() : Infinity),
        );
      const mayPassAll = () => isOwed && move.least('queriedAgoMs') >= QUERY_ECHO_MS;
      const settle = () => move.settle(PATIENCE_MS.skip);

      await move.look();
      const isSeen = [...(supervisor.bot(name).tree?.processes ?? [])].every(
        ({ isBot, clock }) => !isBot || (clock && move.states.has(clock)),
      );
      if (!isSeen || move.work.length > 0 || !(sleepInMs() <= maxMs || mayPassAll())) return { skippedMs: 0 };
      let isCalling = false;
      await this.during(move, async () => {
        if (!(await settle())) return void (isCalling = move.unansweredCalls > 0);
        let goalMs: number | undefined;
        while (
          (await settle()) &&
          (await move.renewPolls(settle)) &&
          !move.hasCalled &&
          host.heldCalls() === 0
        ) {
          const wakeMs = move.passedMs + Math.max(1, sleepInMs());
          if (goalMs === undefined) goalMs = wakeMs <= maxMs ? wakeMs : mayPassAll() ? maxMs : 0;
          else if (move.passedMs >= goalMs && sleepInMs() <= NEXT_SLEEP_MS && wakeMs <= maxMs)
            goalMs = wakeMs;
          if (move.passedMs >= goalMs) return;
          await move.step(goalMs);
          if (move.hasCalled) return;
        }
      });
      return { skippedMs: move.passedMs, isCalling };
    });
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

  private async runTimers(host: MoveHost, durationMs: number): Promise<void> {
    const { supervisor, workspace } = this.parts;
    const isDebugging = workspace.config.bots.some(({ name }) => supervisor.bot(name).debug);
    const maxRealMs = isDebugging ? Infinity : MAX_REAL_MS;
    const [ignored, startedAt] = [this.endlessWork, Date.now()];
    const move = new Move(host, { ignored, background: [], answerWithinMs: maxRealMs });
    const settle = () => move.settleOrIgnore(PATIENCE_MS.advance);
    await move.look();
    for (const { work } of move.states.values())
      for (const { kind, name } of work) if (kind === 'loop') ignored.add(name);

    await this.during(move, async () => {
      while ((await settle()) && move.passedMs < durationMs) {
        if (move.fired > MAX_TIMERS || Date.now() - startedAt > maxRealMs) return;
        await move.renewPolls(settle);
        await move.step(durationMs);
      }
    });
    if (move.passedMs >= durationMs) return;
    this.parts.core.clock.pass(durationMs - move.passedMs);
    const limit =
      move.fired > MAX_TIMERS
        ? `fires at most ${MAX_TIMERS.toLocaleString('en')} timers`
        : `may take ${prettyMs(MAX_REAL_MS, { verbose: true })} of real time`;
    refuse(
      `One advance ${limit}, so the bot’s clock moved by only ${prettyMs(move.passedMs)} of ${prettyMs(durationMs)}. The rest passed without it.`,
      'Advance by less, or stop the bot first, or leave its clock alone with "botClock": false.',
    );
  }

  private async during(move: Move, work: () => Promise<void>): Promise<void> {
    move.hold();
    try {
      await work();
    } finally {
      await move.close();
    }
  }

  private hostFor(bots: string[]): MoveHost {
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

  private movableBots(): string[] {
    const hosts = this.parts.workspace.config.bots.map(({ name }) => this.hostOf(name).name);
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
