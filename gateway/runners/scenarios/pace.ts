import type { GatewayEvent } from '../../api/events.ts';
import { isFromBot } from './chat-log.ts';

export const LEAST_QUIET_MS = 500;
/** For a bot that has not answered yet, and may be one that asks a model. */
const FIRST_QUIET_MS = 3000;
const MOST_QUIET_MS = 10_000;
const MARGIN = 1.5;

/** When the wire was last busy, and how long a bot pauses without having finished. */
export class Pace {
  /** In real time. */
  activeAt = 0;
  private faultsChangedAt = 0;
  private longestPauseMs?: number;
  private readonly typingUntil = new Map<string, number>();

  onEvent(event: GatewayEvent): void {
    const now = performance.now();
    if (event.type === 'faults') this.faultsChangedAt = now;
    if (event.type === 'typing') this.typingUntil.set(event.threadId, now + event.durationMs);
    if (event.type === 'message' && isFromBot(event.message)) {
      // Neither what typing announced nor what a fault held back would be mistaken for the end.
      const pauseMs = this.isTyping ? 0 : now - Math.max(this.activeAt, this.faultsChangedAt);
      this.longestPauseMs = Math.max(this.longestPauseMs ?? 0, pauseMs);
      this.typingUntil.delete(event.message.threadId);
    }
    // Polls, pings and the bot's own chores concern no chat, and go on for ever.
    if (
      event.type === 'call' ? event.call.threadIds.length > 0 : /^(message|draft|toast|bot$)/.test(event.type)
    )
      this.touch();
  }

  touch(): void {
    this.activeAt = performance.now();
  }

  get isTyping(): boolean {
    return [...this.typingUntil.values()].some((end) => end > performance.now());
  }

  /** A silence that is longer than any pause it has made. */
  get quietMs(): number {
    if (this.longestPauseMs === undefined) return FIRST_QUIET_MS;
    return Math.min(Math.max(LEAST_QUIET_MS, MARGIN * this.longestPauseMs), MOST_QUIET_MS);
  }
}
