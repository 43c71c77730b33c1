import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import { Emitter } from '../../gateway/core/events.ts';
import type { KeptTranscripts } from '../../gateway/library/reader/schema.ts';
import type { GatewayLink } from '../gateway-link.ts';

/** A bot often writes to its store only after it has replied. */
const SETTLE_MS = 1000;

export type Reading = KeptTranscripts | { problem: Problem };

/** What bots have kept in their own databases. A database is read only while the user looks at it. */
export class StoreReadings {
  readonly changes = new Emitter<void>();
  readonly byBot = new Map<string, Reading>();
  private readonly followed = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly link: Pick<GatewayLink, 'client' | 'events'>) {
    link.events.subscribe(({ type }) => {
      if (this.followed.size === 0 || !['message', 'config', 'connected'].includes(type)) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.followed.forEach((bot) => void this.read(bot)), SETTLE_MS);
    });
  }

  /** Reads now, and again whenever the chats fall quiet. */
  follow(bot: string): void {
    this.followed.add(bot);
    void this.read(bot);
  }

  unfollow(bot: string): void {
    this.followed.delete(bot);
  }

  async read(bot: string): Promise<Reading> {
    const reading = await this.link
      .client('readBotStore', { name: bot })
      .catch((error: unknown) => ({ problem: problemOf(error) }));
    this.byBot.set(bot, reading);
    this.changes.emit();
    return reading;
  }
}
