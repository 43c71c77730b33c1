import type { LongPollControl } from '../shared/wire-platform.ts';
import { TelegramError } from './errors.ts';

type PollEnd = 'update' | 'timeout' | 'hang-up' | 'cut';

const OTHER_POLLER =
  'terminated by other getUpdates request; make sure that only one bot instance is running';

interface Poll {
  id: number;
  /** It would have ended by now, were it not kept open. */
  isOverdue: boolean;
  finish(end: PollEnd | TelegramError): void;
}

/** The getUpdates calls that are waiting: at most one for each bot. */
export class LongPolls {
  private readonly waiting = new Map<string, Poll>();
  private readonly keptOpen = new Set<string>();
  private lastId = 0;

  /** Rejects with 409 if a newer poll takes its place. */
  wait(bot: string, timeoutMs: number, onHangUp: (listener: () => void) => void): Promise<PollEnd> {
    this.endIfOverdue(bot);
    this.abort(bot, OTHER_POLLER);
    return new Promise((resolve, reject) => {
      const finish = (end: PollEnd | TelegramError) => {
        clearTimeout(timer);
        if (this.waiting.get(bot) === poll) this.waiting.delete(bot);
        if (end instanceof TelegramError) reject(end);
        else resolve(end);
      };
      const poll = { id: ++this.lastId, isOverdue: timeoutMs <= 0, finish };
      const onTimeout = () => (this.isKeptOpen(bot) ? (poll.isOverdue = true) : finish('timeout'));
      const timer = setTimeout(onTimeout, Math.max(0, timeoutMs));
      this.waiting.set(bot, poll);
      onHangUp(() => finish('hang-up'));
    });
  }

  abort(bot: string, reason: string): void {
    this.waiting.get(bot)?.finish(new TelegramError(409, `Conflict: ${reason}`));
  }

  wake(bot: string, end: PollEnd = 'update'): void {
    this.waiting.get(bot)?.finish(end);
  }

  isKeptOpen(bot: string): boolean {
    return this.keptOpen.has(bot);
  }

  controlOf(bot: string): LongPollControl {
    return {
      open: () => [this.waiting.get(bot)?.id ?? []].flat(),
      end: () => this.wake(bot, 'timeout'),
      keepOpen: () => {
        this.keptOpen.add(bot);
        return () => {
          this.keptOpen.delete(bot);
          this.endIfOverdue(bot);
        };
      },
    };
  }

  private endIfOverdue(bot: string): void {
    if (this.waiting.get(bot)?.isOverdue) this.wake(bot, 'timeout');
  }
}
