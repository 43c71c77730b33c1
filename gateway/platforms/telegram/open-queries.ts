import type { Core } from '../../core/core.ts';
import type { Inbox } from '../../core/model.ts';
import type { Delivery } from '../../core/user-events.ts';
import { badRequest } from './errors.ts';

/** Telegram does not publish this. Bot developers report about 15 seconds. */
const ANSWER_WITHIN_MS = 15_000;

export const tooOld = () =>
  badRequest('query is too old and response timeout expired or query ID is invalid');

/** The presses and other queries that a bot has been given, and can still answer. */
export class OpenQueries {
  /** The ids of those that came in live payloads, and whose answers no user waits for. */
  readonly unheeded = new Set<string>();
  private readonly open = new Map<string, Delivery>();

  constructor(
    private readonly core: Pick<Core, 'ledger' | 'clock'>,
    private readonly isDebugging: (bot: string) => boolean,
  ) {}

  add(bot: string, id: string, delivery: Delivery): void {
    for (const [key, old] of this.open) {
      if (this.isFresh(old)) break;
      this.open.delete(key);
    }
    this.open.set(`${id}/${bot}`, delivery);
  }

  find({ bot }: Inbox, id: string): Delivery | undefined {
    return this.open.get(`${id}/${bot}`);
  }

  require(inbox: Inbox, id: string, kind: Delivery['event']['kind'], withinMs = ANSWER_WITHIN_MS): Delivery {
    const delivery = this.find(inbox, id);
    return delivery?.event.kind === kind && this.isFresh(delivery, withinMs) ? delivery : tooOld();
  }

  private isFresh({ at, threadId }: Delivery, withinMs = ANSWER_WITHIN_MS): boolean {
    const bot = this.core.ledger.state.threads.get(threadId)?.bot;
    return bot !== undefined && (this.core.clock.now() - at <= withinMs || this.isDebugging(bot));
  }
}
