import type { Place } from './acts.ts';
import type { Change } from './changes.ts';
import { Emitter, type CoreEvent } from './events.ts';
import type { Happening, Inbox } from './model.ts';
import { maskTokens } from './secrets.ts';
import type { State, Store } from './state.ts';
import type { Delivery } from './user-events.ts';

/** Messages and transcripts are masked as they are made, and settings hold the simulator's own tokens. */
const MASKED_HERE = new Set<Change['type']>(['thread', 'amend-thread', 'marker', 'enqueue']);

function masked(change: Change): Change {
  if (!MASKED_HERE.has(change.type)) return change;
  const json = JSON.stringify(change);
  const safe = maskTokens(json);
  return safe === json ? change : JSON.parse(safe);
}

/** The one way to change the record: store first, then tell. */
export class Ledger {
  readonly events = new Emitter<CoreEvent>();
  /** A message has joined a bot's queue. */
  readonly arrivals = new Emitter<{ inbox: Inbox; delivery: Delivery }>();
  /** A bot has confirmed an event, or the event has been given up. */
  readonly departures = new Emitter<Inbox>();
  readonly state: State;

  constructor(
    readonly store: Store,
    private readonly now: () => number,
  ) {
    this.state = store.state;
  }

  commit(...changes: Change[]): void {
    this.commitAll(changes);
  }

  commitAll(given: Change[]): void {
    if (given.length === 0) return;
    const changes = given.map(masked);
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
      case 'clock':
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
