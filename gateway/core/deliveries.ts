import type { Directory } from './accounts.ts';
import type { Change } from './changes.ts';
import type { Clock } from './clock.ts';
import { fail } from './errors.ts';
import type { Ledger } from './ledger.ts';
import type { DeliveryState, Message } from './message.ts';
import { Platform, type Inbox, type Thread } from './model.ts';
import { rulesOf, type Platforms } from './platform.ts';
import type { Delivery, UserEvent } from './user-events.ts';

const MAX_QUEUED = 100_000;

/** Each bot's durable queue. An event stays in it, across restarts, until the bot confirms it. */
export class Deliveries {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly platforms: Platforms,
    private readonly directory: Directory,
  ) {}

  /**
   * The changes that queue the events which the bot is to get, to be committed together with what
   * happened. Call it once for a commit. `message` is the one that the events are about.
   */
  enqueue(thread: Thread, events: UserEvent[], message?: Message): Change[] {
    const inbox = { bot: thread.bot, platform: thread.platform };
    const rules = rulesOf(this.platforms, inbox.platform);
    const wanted = events.filter((event) =>
      this.directory.hasHandler(inbox.bot)
        ? event.kind === 'message' && !message?.service && message?.form !== 'status'
        : (rules.delivers?.(thread, event, message) ?? true),
    );
    if (this.size(inbox) + wanted.length > MAX_QUEUED) {
      fail('queue_full', `${inbox.bot} already has ${MAX_QUEUED} messages waiting.`, 'Start the bot first.');
    }
    if (wanted.length === 0) return [];
    const last = this.ledger.state.queue(inbox)?.lastSeq ?? 0;
    const first = rules.nextSeq?.(inbox.bot, last, wanted.length) ?? last + 1;
    const at = this.clock.now();
    return wanted.map((event, index) => ({
      type: 'enqueue',
      inbox,
      delivery: { seq: first + index, threadId: thread.id, at, event },
    }));
  }

  size(inbox: Inbox): number {
    return this.ledger.state.queue(inbox)?.pending.size ?? 0;
  }

  /** How many events wait for a bot, on all platforms. */
  total(bot: string): number {
    return Platform.options.reduce((sum, platform) => sum + this.size({ bot, platform }), 0);
  }

  /** Oldest first. */
  pending(inbox: Inbox): Iterable<Delivery> {
    return this.ledger.state.queue(inbox)?.pending.values() ?? [];
  }

  /** Gives the oldest events to the bot. They stay queued, apart from those that turn out to have expired. */
  handOut(inbox: Inbox, limit: number): Delivery[] {
    const batch: Delivery[] = [];
    const changes: Change[] = [];
    for (const delivery of this.pending(inbox)) {
      if (batch.length === limit) break;
      if (this.isExpired(inbox, delivery)) changes.push(...this.removal(inbox, delivery, 'expired'));
      else {
        batch.push(delivery);
        changes.push(...this.settle(delivery, 'delivered'));
      }
    }
    this.ledger.commitAll(changes);
    return batch;
  }

  /** Takes out everything before `seq`. What the bot never fetched counts as dropped. */
  confirmBefore(inbox: Inbox, seq: number): void {
    const confirmed = this.oldestWhile(inbox, (delivery) => delivery.seq < seq);
    this.remove(inbox, confirmed, 'dropped');
  }

  dropAllButNewest(inbox: Inbox, keep: number): void {
    const excess = this.size(inbox) - keep;
    const dropped = this.oldestWhile(inbox, (_, index) => index < excess);
    this.remove(inbox, dropped, 'dropped');
  }

  /** Reads the whole queue, so it is for when much time has passed, and not for each poll. */
  expire(inbox: Inbox): void {
    const expired = [...this.pending(inbox)].filter((delivery) => this.isExpired(inbox, delivery));
    this.remove(inbox, expired, 'expired');
  }

  isExpired({ platform }: Inbox, { at, event }: Delivery): boolean {
    return this.clock.now() - at > rulesOf(this.platforms, platform).retentionMs(event);
  }

  /** `outcome` is for the messages among them that still show as queued. */
  remove(inbox: Inbox, deliveries: Delivery[], outcome: DeliveryState): void {
    this.ledger.commitAll(deliveries.flatMap((delivery) => this.removal(inbox, delivery, outcome)));
  }

  /** The bot has read these. One that the platform gave up on, or never showed it, keeps its state. */
  markRead(messages: Message[]): void {
    this.ledger.commitAll(
      messages
        .filter(
          ({ role, delivery }) => role === 'user' && (delivery === 'queued' || delivery === 'delivered'),
        )
        .map(({ id }) => ({ type: 'amend-message', id, fields: { delivery: 'read' } })),
    );
  }

  private removal({ bot, platform }: Inbox, delivery: Delivery, outcome: DeliveryState): Change[] {
    return [
      { type: 'dequeue', inbox: { bot, platform }, seq: delivery.seq },
      ...this.settle(delivery, outcome),
    ];
  }

  private oldestWhile(inbox: Inbox, test: (delivery: Delivery, index: number) => boolean): Delivery[] {
    const oldest: Delivery[] = [];
    for (const delivery of this.pending(inbox)) {
      if (!test(delivery, oldest.length)) break;
      oldest.push(delivery);
    }
    return oldest;
  }

  private settle({ event }: Delivery, delivery: DeliveryState): Change[] {
    if (event.kind !== 'message' || this.ledger.state.findMessage(event.messageId)?.delivery !== 'queued')
      return [];
    return [{ type: 'amend-message', id: event.messageId, fields: { delivery } }];
  }
}
