import { TelegramError } from './errors.ts';

export type PollEnd = 'update' | 'timeout' | 'hang-up' | 'cut';

const OTHER_POLLER =
  'terminated by other getUpdates request; make sure that only one bot instance is running';

/** The getUpdates calls that are waiting: at most one for each bot. */
export class LongPolls {
  private readonly waiting = new Map<string, (end: PollEnd | TelegramError) => void>();

  /** Rejects with 409 if a newer poll takes its place. */
  wait(bot: string, timeoutMs: number, onHangUp: (listener: () => void) => void): Promise<PollEnd> {
    this.abort(bot, OTHER_POLLER);
    return new Promise((resolve, reject) => {
      const finish = (end: PollEnd | TelegramError) => {
        clearTimeout(timer);
        if (this.waiting.get(bot) === finish) this.waiting.delete(bot);
        if (end instanceof TelegramError) reject(end);
        else resolve(end);
      };
      const timer = setTimeout(finish, timeoutMs, 'timeout');
      this.waiting.set(bot, finish);
      onHangUp(() => finish('hang-up'));
    });
  }

  abort(bot: string, reason: string): void {
    this.waiting.get(bot)?.(new TelegramError(409, `Conflict: ${reason}`));
  }

  wake(bot: string, end: PollEnd = 'update'): void {
    this.waiting.get(bot)?.(end);
  }
}
