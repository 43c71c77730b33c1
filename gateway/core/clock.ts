import { refuse } from './errors.ts';
import type { Ledger } from './ledger.ts';

const MAX_CLOCK_OFFSET_MS = 50 * 365 * 24 * 3_600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Simulated time: real time plus a stored offset that only grows. */
export class Clock {
  private readonly alarms = new Set<() => void>();

  constructor(
    private readonly ledger: Ledger,
    private readonly realNow: () => number,
  ) {}

  now(): number {
    return this.realNow() + this.ledger.state.clockOffsetMs;
  }

  /** A bot's clock is never advanced, so the past is moved back instead. */
  toWireTime(timestamp: number): number {
    return timestamp - this.ledger.state.clockOffsetMs;
  }

  advance(durationMs: number): void {
    const offsetMs = this.ledger.state.clockOffsetMs + durationMs;
    // Any further, and the first messages would date from before 1970 on the wire.
    if (offsetMs > MAX_CLOCK_OFFSET_MS) {
      refuse('The clock cannot run more than 50 years ahead.', 'Advance it by less.');
    }
    this.ledger.commit(
      { type: 'clock', offsetMs },
      this.ledger.marker({ kind: 'time-passed', durationMs }, durationMs),
    );
    for (const check of this.alarms) check();
  }

  /** Calls back once this much simulated time has passed, by waiting or by an advance. Returns the cancel. */
  after(durationMs: number, ring: () => void): () => void {
    const due = this.now() + durationMs;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const cancel = () => {
      clearTimeout(timer);
      this.alarms.delete(check);
    };
    const check = () => {
      clearTimeout(timer);
      timer = setTimeout(ringIfDue, Math.min(Math.max(0, due - this.now()), MAX_TIMER_MS));
    };
    const ringIfDue = () => {
      if (this.now() < due) return check();
      cancel();
      return ring();
    };
    this.alarms.add(check);
    check();
    return cancel;
  }
}
