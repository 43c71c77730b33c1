import type { GatewayEvent } from '../api/events.ts';
import { BLOCKED, type Task } from '../bots/redirect/monitor-protocol.ts';
import type { Refused } from '../bots/network/refusals.ts';
import type { BotInspector, Skipped } from '../bots/status.ts';
import type { BotState } from '../core/bot-status.ts';
import type { Problem } from '../core/errors.ts';
import { Emitter } from '../core/events.ts';
import type { Fault } from '../network/faults/schema.ts';
import type { Exchanges } from './exchanges.ts';
import { LONG_QUIET_MS } from './pace.ts';

/** How long a silent bot is believed when it is typing or has a timer set. Some do either for ever. */
const WORK_IN_HAND_MS = { usual: 5000, proof: 20_000 };
/** After so many waits that led to nothing, a bot's timers are taken for housekeeping. */
const MAX_FRUITLESS_WAITS = 2;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** A skip begins after this much real quiet on the wire, and one that got nowhere is tried again as soon. */
const SKIP_AFTER_MS = 30;

const sumOf = (skips: Skipped[]) => skips.reduce((sum, { skippedMs }) => sum + skippedMs, 0);

/** How a wait ended. */
export type Ending = 'met' | 'finished' | 'crashed' | 'timed-out';

/** What it takes for a bot to count as finished. */
export interface Finishing {
  /** How long the wire must be quiet, at least. */
  quietMs(): number;
  /** A pass depends on it, so whatever may yet lead to a message is waited out. */
  isProof?: boolean;
  /** The user has said how long the bot pauses, which holds where it cannot be seen into. */
  isQuietSet?: boolean;
}

export interface Wait {
  until?(): unknown;
  /** When `until` may come true with no event. */
  lookAgainAt?(): number;
  /** Also ends once the bot has finished. */
  finishing?: Finishing;
  /** Also ends once the bot can send nothing more: it is stopped, or its handler's turns are over. */
  isForOutput?: boolean;
  /**
   * While the bot has nothing in flight, its clock is moved in place of waiting: over its sleeps, and over the
   * quiet that shows it to have finished. `timeoutMs` is then measured on that clock.
   */
  skipsSleeps?: boolean;
  timeoutMs: number;
}

/** Follows what the bot is doing, and is the one place where anything waits on it. Times are real, unless they say otherwise. */
export class BotMonitor {
  state: BotState = 'stopped';
  faults: Fault[] = [];
  /** Those that nobody has dealt with. */
  readonly crashes: Problem[] = [];
  /** When the bot last came up. */
  connectedAt = 0;
  /** How many of its calls were refused. */
  refusals = 0;
  /** What it was at work on before anyone wrote to it, by name. */
  background?: Set<string>;
  private busyAt = 0;
  private wasBusy = false;
  private fruitlessWaits = 0;
  private typingAt = 0;
  /** When each skip began, and how far it moved the bot's clock. */
  private readonly skips: { at: number; skippedMs: number }[] = [];
  private skipping?: Promise<Skipped>;
  private changeCount = 0;
  private readonly changes = new Emitter<void>();

  constructor(
    private readonly inspector: BotInspector,
    private readonly exchanges: Exchanges,
    private readonly isHandler: boolean,
    private readonly signal?: AbortSignal,
  ) {
    inspector.changes.subscribe(this.onChange);
    signal?.addEventListener('abort', this.onChange);
  }

  get isDown(): boolean {
    return this.state === 'stopped' || this.state === 'failed';
  }

  /** It can be seen into, and has nothing in hand: no timer, no call and no loop. */
  get isIdle(): boolean {
    return this.queued === 0 && (this.isHandler || this.inspector.tasks()?.length === 0);
  }

  get isExiting(): boolean {
    return this.inspector.isExiting();
  }

  /** Whether `advance` fires its timers, and a wait can skip its sleeps. */
  get canMoveClock(): boolean {
    return this.inspector.canMoveClock();
  }

  /** The time on the bot's own clock. */
  get botTime(): number {
    return Date.now() + this.inspector.leadMs();
  }

  /** The hosts that the bot was refused, and may have needed. */
  get missed(): Refused[] {
    return this.inspector.missed();
  }

  /** How many events it has not confirmed. */
  get queued(): number {
    return this.inspector.queued();
  }

  /** What keeps it from having finished, to follow its name. */
  get occupation(): string {
    const task = this.tasks.find(({ kind }) => kind === 'call');
    if (this.queued > 0) return `had ${this.queued} left to handle`;
    return task ? `was still waiting for ${task.name}` : 'was still sending';
  }

  isHolding(kind: 'hold' | 'delay'): boolean {
    return this.faults.some((fault) => fault.kind === kind && fault.held > 0);
  }

  onEvent(event: GatewayEvent): void {
    if (event.type === 'output') return;
    if (event.type === 'typing') this.typingAt = Date.now();
    if (event.type === 'faults') this.faults = event.faults;
    if (
      event.type === 'call' &&
      event.call.platform &&
      event.call.direction === 'from-bot' &&
      (event.call.status ?? 0) >= 400
    )
      this.refusals++;
    if (event.type === 'bot') {
      this.state = event.state;
      if (event.state === 'running') this.connectedAt = Date.now();
      if (event.state === 'failed' && event.problem) this.crashes.push(event.problem);
    }
    this.onChange();
  }

  /** Call it before the first message: what the bot is doing by then is no part of any answer. */
  async noteBackground(): Promise<void> {
    if (this.background || this.isDown) return;
    await this.inspector.refreshTasks();
    this.background = new Set(this.inspector.tasks()?.map(({ name }) => name));
    // A loaded machine can make any process slow to answer.
    this.background.delete(BLOCKED.name);
  }

  close(): void {
    this.signal?.removeEventListener('abort', this.onChange);
  }

  async wait(wait: Wait): Promise<Ending> {
    const ending = await this.watch(wait);
    // What it has printed is part of what it has done.
    if (wait.finishing && ending !== 'met') await this.readOutput();
    return ending;
  }

  /** Settles once all that it has printed so far has been told as events. */
  async readOutput(): Promise<void> {
    await this.inspector.readOutput();
  }

  private async watch({
    until,
    lookAgainAt,
    finishing,
    isForOutput,
    skipsSleeps,
    timeoutMs,
  }: Wait): Promise<Ending> {
    const [startedAt, firstSkip] = [Date.now(), this.skips.length];
    const maySkip = skipsSleeps && this.canMoveClock;
    let [extraMs, hadMoreComing, workEndedAt, triedSkipAt] = [0, false, 0, 0];
    for (;;) {
      await this.skipping;
      this.signal?.throwIfAborted();
      if (finishing && !this.isHandler && !this.isBusy(finishing)) await this.inspector.refreshTasks();
      const seen = this.changeCount;
      if (await until?.()) return 'met';
      if (this.crashes.length > 0) return 'crashed';
      if (isForOutput && (this.isDown || (this.isHandler && this.queued === 0))) return 'finished';

      const now = Date.now();
      const silenceMs = finishing ? this.silenceOwed(finishing) : 0;
      // The timeout is for the bot's work, so the silence that shows it to be over comes on top.
      extraMs = Math.max(extraMs, this.isCalling ? 0 : silenceMs);
      const lateAt = startedAt + timeoutMs + extraMs - (maySkip ? sumOf(this.skips.slice(firstSkip)) : 0);
      let finishAt = Infinity;
      if (finishing) {
        // What a timer or a call sets off takes a moment to reach the wire.
        const hasMoreComing = this.hasMoreComing(finishing);
        if (hadMoreComing && !hasMoreComing) workEndedAt = now;
        hadMoreComing = hasMoreComing;
        finishAt = this.finishTime(finishing, silenceMs, now >= lateAt, workEndedAt);
        if (finishAt <= now) {
          if (hasMoreComing || this.backdated(workEndedAt) > this.quietSince + finishing.quietMs())
            this.fruitlessWaits++;
          return 'finished';
        }
      }
      // Whether a process that is gone has crashed is known within seconds, and a short timeout must not hide it.
      const timeoutAt = this.isExiting ? Infinity : lateAt;
      if (now >= timeoutAt) return 'timed-out';
      const typingEndsAt = finishing && this.typingEndsAt > now ? this.typingEndsAt : Infinity;
      const nextAt = Math.min(timeoutAt, finishAt, typingEndsAt);
      const skipAt = maySkip
        ? Math.max(this.exchanges.activeAt, this.exchanges.heardAt, triedSkipAt) + SKIP_AFTER_MS
        : Infinity;
      if (seen !== this.changeCount) continue;
      if (now < skipAt) await this.nextChange(Math.min(nextAt, skipAt, lookAgainAt?.() ?? Infinity));
      else {
        // A quiet that the user has set is for what cannot be seen, so it takes real time.
        const { skippedMs, isCalling } = await this.skip(
          nextAt - now,
          finishAt < Infinity && !finishing?.isQuietSet,
        );
        if (skippedMs === 0) triedSkipAt = Date.now();
        if (isCalling) workEndedAt = Date.now();
      }
    }
  }

  /** Waits that run side by side share one skip. */
  private skip(maxMs: number, isOwed: boolean): Promise<Skipped> {
    const at = Date.now();
    return (this.skipping ??= this.inspector
      .skip({
        maxMs: Math.ceil(Math.min(maxMs, MAX_TIMER_MS)),
        isOwed,
        background: [...(this.background ?? [])],
      })
      .then((skipped) => {
        if (skipped.skippedMs > 0) this.skips.push({ at, skippedMs: skipped.skippedMs });
        return skipped;
      })
      .finally(() => (this.skipping = undefined)));
  }

  /** Lets a quiet of this length pass on the bot's clock, as far as the bot has nothing in flight. */
  async skipQuiet(quietMs: number): Promise<void> {
    while (this.canMoveClock && !this.isHandler && this.queued === 0) {
      const leftMs = this.quietSince + quietMs - Date.now();
      if (leftMs <= 0 || (await this.skip(leftMs, true)).skippedMs === 0) return;
    }
  }

  /** When the wire was last busy, made as long ago as it is on the bot's clock. */
  get quietSince(): number {
    return this.backdated(this.exchanges.activeAt);
  }

  /** A past moment, made as long ago as it is on the bot's clock, which has been skipped forward since. */
  private backdated(time: number): number {
    return time - sumOf(this.skips.slice(this.skips.findLastIndex(({ at }) => at <= time) + 1));
  }

  private get typingEndsAt(): number {
    return this.exchanges.typingEndsAt - (this.typingAt - this.backdated(this.typingAt));
  }

  /** A background task counts as a loop, since it was there before any message and may be there for good. */
  private get tasks(): Task[] {
    const tasks = this.inspector.tasks() ?? [];
    return tasks.map((task) => (this.background?.has(task.name) ? { ...task, kind: 'loop' } : task));
  }

  get isCalling(): boolean {
    return !this.isHandler && !this.isHolding('hold') && this.tasks.some(({ kind }) => kind === 'call');
  }

  /** A bot whose call is held can do no more, however much it has left. */
  private isBusy({ isProof }: Pick<Finishing, 'isProof'>): boolean {
    if (this.isDown) return false;
    const isStuck = this.isHolding('hold') || (!isProof && !this.isHandler && this.exchanges.isRedelivering);
    return (
      this.state !== 'running' || this.isExiting || this.isHolding('delay') || (this.queued > 0 && !isStuck)
    );
  }

  /** Whether the bot has shown that more is to come. A handler can send nothing once its turn is over. */
  private hasMoreComing({ isProof }: Finishing): boolean {
    if (this.isHandler || this.isDown || this.isHolding('hold')) return false;
    if (this.isCalling) return true;
    if (!isProof && this.fruitlessWaits >= MAX_FRUITLESS_WAITS) return false;
    return this.typingEndsAt > Date.now() || this.tasks.some(({ kind }) => kind !== 'loop');
  }

  private silenceOwed(finishing: Finishing): number {
    const { isProof, isQuietSet } = finishing;
    const quietMs = finishing.quietMs();
    if (this.hasMoreComing(finishing)) return Math.max(quietMs, WORK_IN_HAND_MS[isProof ? 'proof' : 'usual']);
    if (!isProof || isQuietSet || this.isHandler || this.isHolding('hold')) return quietMs;
    const canTell = this.inspector.tasks() !== undefined && this.tasks.length === 0;
    return canTell ? quietMs : Math.max(quietMs, LONG_QUIET_MS);
  }

  /** When the bot will have finished, if nothing more happens. */
  private finishTime(finishing: Finishing, silenceMs: number, isLate: boolean, workEndedAt: number): number {
    const { activeAt, heardAt, unprompted } = this.exchanges;
    const { isProof } = finishing;
    if (this.isDown) return 0;
    if (this.isBusy(finishing) || (isProof && this.isCalling)) return Infinity;
    // A proof trusts the guess at what is unprompted only once the bot has had all its time.
    const lastAt = isProof && !(isLate && unprompted.isOnSchedule) ? Math.max(activeAt, heardAt) : activeAt;
    const workedAt = Math.max(this.busyAt, workEndedAt);
    return Math.max(this.backdated(lastAt) + silenceMs, this.backdated(workedAt) + finishing.quietMs());
  }

  private readonly onChange = (): void => {
    const isBusy = this.isBusy({});
    if (isBusy || this.wasBusy) this.busyAt = Date.now();
    this.wasBusy = isBusy;
    this.changeCount++;
    this.changes.emit();
  };

  private nextChange(latestAt: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        unsubscribe();
        resolve();
      };
      // After a stall of this process, what has arrived meanwhile is read first.
      const timer = setTimeout(() => setImmediate(wake), Math.min(latestAt - Date.now(), MAX_TIMER_MS));
      const unsubscribe = this.changes.subscribe(wake);
    });
  }
}
