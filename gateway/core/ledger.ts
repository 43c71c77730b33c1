import type { Place } from './acts.ts';
import type { Change } from './changes.ts';
import { refuse } from './errors.ts';
import { Emitter, type CoreEvent } from './events.ts';
import type { Happening, Inbox } from './model.ts';
import type { State, Store } from './state.ts';
import type { Delivery } from './user-events.ts';

const MAX_CLOCK_OFFSET_MS = 50 * 365 * 24 * 3_600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The one way to change the record: store first, then tell. It also owns the simulated clock. */
export class Ledger {
  readonly events = new Emitter<CoreEvent>();
  /** A message has joined a bot's queue. */
  readonly arrivals = new Emitter<{ inbox: Inbox; delivery: Delivery }>();
  /** A bot has confirmed an event, or the event has been given up. */
  readonly departures = new Emitter<Inbox>();
  readonly state: State;
  private readonly alarms = new Set<() => void>();

  constructor(
    readonly store: Store,
    private readonly realNow: () => number,
  ) {
    this.state = store.state;
  }

  commit(...changes: Change[]): void {
    this.commitAll(changes);
  }

  commitAll(changes: Change[]): void {
    if (changes.length === 0) return;
    this.store.commit(changes);
    for (const change of changes) {
      const event = this.eventFor(change);
      if (event) this.events.emit(event);
    }
    for (const change of changes) {
      if (change.type === 'enqueue') this.arrivals.emit(change);
      if (change.type === 'dequeue') this.departures.emit(change.inbox);
    }
  }

  now(): number {
    return this.realNow() + this.state.clockOffsetMs;
  }

  /** A bot's clock is never advanced, so the past is moved back instead. */
  toWireTime(timestamp: number): number {
    return timestamp - this.state.clockOffsetMs;
  }

  advanceClock(durationMs: number): void {
    const offsetMs = this.state.clockOffsetMs + durationMs;
    // Any further, and the first messages would date from before 1970 on the wire.
    if (offsetMs > MAX_CLOCK_OFFSET_MS) {
      refuse('The clock cannot run more than 50 years ahead.', 'Advance it by less.');
    }
    this.commit({ type: 'clock', offsetMs }, this.marker({ kind: 'time-passed', durationMs }, durationMs));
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

  place(): Place {
    const { lastMessageId, lastMarkerId } = this.state;
    return { timestamp: this.now(), afterMessageId: lastMessageId, afterMarkerId: lastMarkerId };
  }

  mark(happening: Happening): void {
    if (this.state.threads.size > 0) this.commit(this.marker(happening));
  }

  /** The change that places a marker after the newest message. At most one for each commit. */
  marker(happening: Happening, laterByMs = 0): Change {
    const { lastMarkerId, lastMessageId } = this.state;
    const place = { id: lastMarkerId + 1, timestamp: this.now() + laterByMs, afterMessageId: lastMessageId };
    return { type: 'marker', marker: { ...place, ...happening } };
  }

  private eventFor(change: Change): CoreEvent | undefined {
    switch (change.type) {
      case 'thread':
      case 'message':
      case 'marker':
        return change;
      case 'amend-message': {
        // An erasure may amend a message and remove it in one commit.
        const message = this.state.findMessage(change.id);
        return message && { type: 'message-changed', message };
      }
      case 'amend-thread':
        return { type: 'thread-changed', thread: this.state.thread(change.id) };
      case 'transcribe':
        return { type: 'transcript', userKey: change.entry.userKey };
      case 'retranscribe':
      case 'clear-transcript':
      case 'untranscribe':
        return { type: 'transcript', userKey: change.userKey };
      case 'erase':
        return { type: 'erased' };
      default:
        return undefined;
    }
  }
}
