import type { Change } from './changes.ts';
import { refuse } from './errors.ts';
import type { Ledger } from './ledger.ts';
import type { Happening } from './model.ts';

const MAX_CLOCK_OFFSET_MS = 50 * 365 * 24 * 3_600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

const leadKey = (bot: string) => `clock-lead/${bot}`;

type Details = Pick<Happening & { kind: 'time-passed' }, 'notes' | 'botClock'>;

/** Simulated time: real time plus a stored offset that only grows. */
export class Clock {
  /** What sets each alarm's timer anew, with the time at which it is due. */
  private readonly alarms = new Map<() => void, number>();

  /** The bot for which time that has passed once is now passing again. */
  repeatedFor?: string;

  /** `hostOf` gives the bot in whose process a bot runs. */
  constructor(
    private readonly ledger: Ledger,
    private readonly realNow: () => number,
    private readonly hostOf = (bot: string) => bot,
  ) {}

  now(): number {
    return this.realNow() + this.ledger.state.clockOffsetMs;
  }

  get nextAlarmAt(): number {
    return [...this.alarms.values()].reduce((a, b) => Math.min(a, b), Infinity);
  }

  /** How far a bot's own clock is ahead of real time: the part of the offset that it has moved along with. */
  leadOf(bot: string): number {
    return Number(this.ledger.state.settings.get(leadKey(this.hostOf(bot))) ?? 0);
  }

  dropLead(bot: string): void {
    this.ledger.commit({ type: 'unset', key: leadKey(this.hostOf(bot)) });
  }

  /** A simulated time on a bot's clock. Where that has not moved, the past is moved back instead. */
  toWireTime(timestamp: number, bot: string): number {
    return timestamp - this.ledger.state.clockOffsetMs + this.leadOf(bot);
  }

  /** The same in Unix seconds, as the platforms give it. */
  toWireSeconds(timestamp: number, bot: string): number {
    return Math.floor(this.toWireTime(timestamp, bot) / 1000);
  }

  requireRoom(durationMs: number): void {
    // Any further, and the first messages would date from before 1970 on the wire.
    if (this.ledger.state.clockOffsetMs + durationMs > MAX_CLOCK_OFFSET_MS)
      refuse('The clock cannot run more than 50 years ahead.', 'Advance it by less.');
  }

  /** Lets time pass at once, for the clocks of `bots` too, and leaves a marker. */
  advance(durationMs: number, details: Details = {}, bots: string[] = []): void {
    this.requireRoom(durationMs);
    this.pass(
      durationMs,
      bots,
      this.ledger.marker({ kind: 'time-passed', durationMs, ...details }, durationMs),
    );
  }

  /** The time that `advance` lets pass is a repeat for one bot. It ages no transcript, and no other bot's queue. */
  async repeatFor(bot: string, advance: () => Promise<unknown>): Promise<void> {
    this.repeatedFor = bot;
    try {
      await advance();
    } finally {
      this.repeatedFor = undefined;
    }
  }

  pass(durationMs: number, bots: string[] = [], ...more: Change[]): void {
    this.ledger.commit(
      {
        type: 'clock',
        offsetMs: this.ledger.state.clockOffsetMs + durationMs,
        ...(this.repeatedFor !== undefined && { repeatedFor: this.repeatedFor }),
      },
      ...bots.map((bot): Change => ({
        type: 'setting',
        key: leadKey(bot),
        value: this.leadOf(bot) + durationMs,
      })),
      ...more,
    );
    for (const check of this.alarms.keys()) check();
  }

  /** Calls back once this much simulated time has passed, by waiting or by an advance. Returns the cancel. */
  after(durationMs: number, onDue: () => void): () => void {
    const due = this.now() + durationMs;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const cancel = () => {
      clearTimeout(timer);
      this.alarms.delete(check);
    };
    const check = () => {
      clearTimeout(timer);
      timer = setTimeout(callIfDue, Math.min(Math.max(0, due - this.now()), MAX_TIMER_MS));
    };
    const callIfDue = () => {
      if (this.now() < due) return check();
      cancel();
      return onDue();
    };
    this.alarms.set(check, due);
    check();
    return cancel;
  }
}
