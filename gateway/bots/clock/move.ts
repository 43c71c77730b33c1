import { setTimeout as delay } from 'node:timers/promises';
import type { LongPollControl } from '../../platforms/shared/wire-platform.ts';
import { childName, type ClockState } from '../redirect/monitor-protocol.ts';
import type { ProcessClock } from './process-clock.ts';

/** A launcher that runs the bot with execSync never answers. */
const LAUNCHER_ANSWER_MS = 200;
/** A delivery that the bot has not confirmed may still be on its way to it for this long. */
const DELIVERY_MS = 25;
/** A poll is renewed this often in real time, since its socket's own time limit still runs. */
const RENEW_POLLS_MS = 2000;
const REOPEN_POLLS_MS = 1000;

interface MovingProcess {
  clock: ProcessClock;
  isBot: boolean;
  /** The bot's lead, as the gateway has it. */
  leadMs: number;
}

/** What a move needs to know of the gateway, and of the bots whose clocks it moves. */
export interface MoveHost {
  processes(): MovingProcess[];
  polls: LongPollControl;
  /** How many of their calls a fault holds. */
  heldCalls(): number;
  queued(): number;
  /** A round trip to each handler's host, which gives the activity on its channel. */
  flushHandlers(): Promise<number[]>;
  /** Until the gateway's own next timer, such as the end of a delay. */
  alarmInMs(): number;
  /** Moves the gateway's clock and the bots' leads. */
  pass(durationMs: number): void;
}

interface MoveOptions {
  /** The names of the work that is not waited for. `settleOrIgnore` adds to them. */
  ignored: Set<string>;
  /** The names of the timers that are no sleeps. */
  background: string[];
  /** How long a bot's process has for its first answer, and any process for a later one. */
  firstAnswerMs: number;
  answerMs: number;
}

/**
 * One stretch of time that passes for running bots. Their timers are held, and fired in order, and the clock stands
 * while anything is in flight. Only a long poll stays open, and the timers that would end it stand still.
 */
export class Move {
  passedMs = 0;
  fired = 0;
  /** A timer has led to a call to the gateway. */
  hasCalled = false;
  /** As of the last look. */
  states = new Map<ProcessClock, ClockState>();
  /** The calls that the gateway is still working on. */
  unansweredCalls = 0;
  private readonly held = new Set<ProcessClock>();
  private readonly answered = new Set<ProcessClock>();
  private activity?: string;
  private renewal?: { polls: string; at: number };
  private isHolding = false;

  constructor(
    private readonly host: MoveHost,
    private readonly options: MoveOptions,
  ) {}

  get work(): string[] {
    const names = [...this.states.values()].flatMap(({ work }) => work.map(({ name }) => name));
    const { ignored } = this;
    return names.filter((name) => !ignored.includes(name));
  }

  /** A child that answers for itself is no work of its parent's. */
  private get ignored(): string[] {
    return [...this.options.ignored, ...Array.from(this.states.keys(), ({ pid }) => childName(pid))];
  }

  /** The least of a figure among the processes. */
  least(figure: 'dueInMs' | 'sleepInMs' | 'queriedAgoMs', except?: ProcessClock): number {
    const others = [...this.states].filter(([clock]) => clock !== except);
    return Math.min(...others.map(([, state]) => state[figure] ?? Infinity));
  }

  /** Outside of this, a move only looks. */
  async holdingTimers<Result>(work: () => Promise<Result>): Promise<Result> {
    const { polls } = this.host;
    const stopKeepingPolls = polls.keepOpen();
    this.isHolding = true;
    try {
      const result = await work();
      // The time limits of an open poll are overdue by now, and the bot clears them when the poll ends.
      if (this.passedMs > 0 && polls.open().length > 0) await this.endPolls();
      return result;
    } finally {
      this.isHolding = false;
      stopKeepingPolls();
      for (const clock of this.held) clock.tell('releaseTimers');
    }
  }

  /** Says whether nothing is in flight, nor has been since the last look. */
  async look(): Promise<boolean> {
    const { host, options } = this;
    const looks = host.processes().map(async ({ clock, isBot }) => {
      if (this.isHolding && !this.held.has(clock)) clock.tell('holdTimers');
      if (this.isHolding) this.held.add(clock);
      const firstMs = isBot ? options.firstAnswerMs : LAUNCHER_ANSWER_MS;
      const state = await clock.look(
        options.background,
        this.answered.has(clock) ? options.answerMs : firstMs,
      );
      if (state) this.answered.add(clock);
      return state ? [[clock, state] as const] : [];
    });
    this.states = new Map((await Promise.all(looks)).flat());
    const states = [...this.states.values()];
    const channels = states.length > 0 ? await host.flushHandlers() : [];
    const openCalls = states.reduce((sum, state) => sum + state.openCalls, 0);
    this.unansweredCalls = Math.max(0, openCalls - host.polls.open().length - host.heldCalls());
    const activity = [...states.map((state) => state.activity), ...channels].join();
    const isStill = this.activity === activity;
    this.activity = activity;
    const isCalling = this.unansweredCalls > 0 && !options.ignored.has(callsName(this.unansweredCalls));
    return isStill && !isCalling && this.work.length === 0;
  }

  /** Waits until nothing is in flight, and says whether that came in time. */
  async settle(withinMs: number, isEnough?: () => boolean): Promise<boolean> {
    const deadline = Date.now() + withinMs;
    for (let [looks, busyAt] = [0, this.activity === undefined ? Date.now() : 0]; ; looks++) {
      if (!(await this.look())) busyAt = Date.now();
      else if (this.host.queued() === 0 || Date.now() - busyAt >= DELIVERY_MS) return true;
      if (isEnough?.()) return true;
      if (looks > 0 && Date.now() > deadline) return false;
      if (looks > 3) await delay(Math.min(looks / 4, 10));
    }
  }

  /** What is still in flight after so long is there for good, such as a subscription. */
  async settleOrIgnore(withinMs: number): Promise<boolean> {
    if (await this.settle(withinMs)) return true;
    for (const name of [...this.work, callsName(this.unansweredCalls)]) this.options.ignored.add(name);
    return true;
  }

  /** Ends the open polls, and takes the timers that the bot then sets for the time limits of the next ones. */
  async renewPolls(settle: () => Promise<boolean>): Promise<boolean> {
    const { polls } = this.host;
    const { renewal } = this;
    const isFresh = renewal?.polls === polls.open().join() && Date.now() - renewal.at < RENEW_POLLS_MS;
    if (polls.open().length === 0 || isFresh) return true;
    for (const clock of this.held) clock.tell('markPollTimers', true);
    await this.look();
    const queued = this.host.queued();
    await this.endPolls();
    for (const clock of this.held) clock.tell('markPollTimers', false);
    // The timers of a message that came meanwhile have been marked too, until the next renewal.
    this.renewal = { polls: polls.open().join(), at: this.host.queued() > queued ? 0 : Date.now() };
    return settle();
  }

  /** Runs the process whose timer is next, no further than the goal or anyone else's timer. Call it when settled. */
  async step(goalMs: number): Promise<void> {
    const { host, options } = this;
    const roomMs = Math.min(goalMs - this.passedMs, Math.max(1, Math.ceil(host.alarmInMs())));
    const dueInMs = this.least('dueInMs');
    const next = host.processes().find(({ clock }) => this.states.get(clock)?.dueInMs === dueInMs);
    if (!next || dueInMs > roomMs) return this.passAndRing(roomMs);
    const untilMs = next.leadMs + Math.min(roomMs, Math.ceil(this.least('dueInMs', next.clock)));
    const run = await next.clock.run(untilMs, this.ignored, options.answerMs);
    if (run && run.leadMs > next.leadMs) this.pass(run.leadMs - next.leadMs);
    this.fired += run?.fired ?? 0;
    this.hasCalled ||= run?.hasCalled ?? false;
    return this.ringAlarms();
  }

  private async endPolls(): Promise<void> {
    this.host.polls.end();
    // The end of a poll is on the wire after this turn.
    await new Promise(setImmediate);
    await this.look();
    await this.settle(REOPEN_POLLS_MS, () => this.host.polls.open().length > 0 && this.work.length === 0);
  }

  private pass(durationMs: number): void {
    this.host.pass(durationMs);
    this.passedMs += durationMs;
  }

  private passAndRing(durationMs: number): Promise<void> {
    this.pass(durationMs);
    return this.ringAlarms();
  }

  private async ringAlarms(): Promise<void> {
    if (this.host.alarmInMs() > 0) return;
    await delay(1);
    // What an alarm sets off is waited for like a delivery.
    this.activity = undefined;
  }
}

const callsName = (count: number) => `${count} calls to the gateway`;
