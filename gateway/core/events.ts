import type { Message } from './message.ts';
import type { Marker, Thread } from './model.ts';
import type { Payment } from './payment.ts';

export type CoreEvent =
  | { type: 'thread'; thread: Thread }
  | { type: 'message'; message: Message }
  | { type: 'message-changed'; message: Message }
  | { type: 'thread-changed'; thread: Thread }
  | { type: 'transcript'; userKey: string }
  /** Messages or threads are gone: read again whatever is shown. */
  | { type: 'erased' }
  | { type: 'marker'; marker: Marker }
  /** Simulated time has moved. One advance can move it in many steps. */
  | { type: 'clock'; offsetMs: number }
  /** The bot's answer to a press. Without text, it only ends the button's wait. */
  | { type: 'toast'; threadId: string; pressId: string; text?: string; isAlert: boolean; url?: string }
  | {
      type: 'inline-results';
      threadId: string;
      queryId: string;
      results: { id: string; title: string; description?: string }[];
    }
  /** A preview of the answer that the bot is writing. It is not a message, and is never stored. One with an id can be stopped. */
  | { type: 'draft'; threadId: string; text: string; draftId?: number }
  /** A payment has begun, moved on or ended. `threadId` is where it was begun. */
  | { type: 'payment'; threadId: string; payment: Payment }
  /** A Mini App has done its work, by sending data or through the bot's answer to its query. */
  | { type: 'app-closed'; threadId: string; launchId: string }
  /** The bot's command menu has changed. */
  | { type: 'commands'; bot: string }
  | { type: 'typing'; threadId: string; action: string; durationMs: number };

export class Emitter<Event> {
  private readonly listeners = new Set<(event: Event) => void>();

  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  next(): Promise<Event> {
    return new Promise((resolve) => {
      const unsubscribe = this.subscribe((event) => (unsubscribe(), resolve(event)));
    });
  }

  emit(event: Event): void {
    for (const listener of this.listeners) listener(event);
  }
}
