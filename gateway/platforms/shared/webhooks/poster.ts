import type { Inbox } from '../../../core/model.ts';
import type { Delivery } from '../../../core/user-events.ts';
import type { Exchange } from '../../../network/traffic/exchange.ts';
import type { PlatformHost } from '../wire-platform.ts';
import type { Answer, Failure } from './post.ts';

/** What a platform's posts look like. */
export interface PostFormat {
  /** Whether events that wait together go in one post. */
  isBatched: boolean;
  compose(deliveries: [Delivery, ...Delivery[]]): object;
  send(payload: object, signal: AbortSignal, withinMs?: number): Promise<Answer | Failure>;
}

/** The bot's answers to a delivery, which is then confirmed, or why it has to be made again. */
export type Posting = Answer[] | Failure;

const RESET: Failure = { error: 'Connection reset by peer' };

/** Takes each post past the faults, and into the traffic log. */
export class Poster {
  private readonly held = new Set<{ exchange: Exchange; batch: Delivery[]; posting: Promise<Posting> }>();

  constructor(
    private readonly host: PlatformHost,
    private readonly inbox: Inbox,
    private readonly format: PostFormat,
  ) {}

  async post(delivery: Delivery, signal: AbortSignal): Promise<Posting> {
    const isStatus = delivery.event.kind === 'status';
    for (const { exchange, batch, posting } of isStatus ? [] : this.held) {
      if (!exchange.holdsAlso(delivery.threadId)) continue;
      batch.push(delivery);
      exchange.carry([delivery]);
      return posting;
    }

    const batch = [delivery];
    const exchange = this.open(isStatus ? 'status' : 'webhook', batch);
    const entry = { exchange, batch, posting: this.attempt(exchange, batch, signal) };
    if (this.format.isBatched && exchange.call.state === 'held') this.held.add(entry);
    return entry.posting.finally(() => this.held.delete(entry));
  }

  private async attempt(exchange: Exchange, batch: Delivery[], signal: AbortSignal): Promise<Posting> {
    // The one fault that hits a status withholds it for good.
    if ((await exchange.admit()) !== 'go')
      return exchange.call.method === 'status' && exchange.call.faultId ? [] : RESET;
    const queue = this.host.core.ledger.state.queue(this.inbox);
    const owed = batch.filter(({ seq }) => queue?.pending.has(seq));
    if (signal.aborted || owed.length === 0) {
      exchange.lose('It was no longer to be delivered');
      return [];
    }
    const payload = this.format.compose(owed as [Delivery]);
    const first = await this.transmit(exchange, payload, signal);
    if ('error' in first || !exchange.repeats()) return first;
    const repeat = this.open('webhook', owed, true);
    repeat.call.faultId = exchange.call.faultId;
    const second = await this.transmit(repeat, payload, signal);
    return 'error' in second ? first : [...first, ...second];
  }

  private async transmit(exchange: Exchange, payload: object, signal: AbortSignal): Promise<Posting> {
    const { host, inbox } = this;
    exchange.setRequest(payload);
    const answer = await this.format.send(
      payload,
      signal,
      host.isDebugging(inbox.bot) ? Infinity : undefined,
    );
    if (!('error' in answer))
      return (await exchange.finish({ status: answer.status, response: bodyOf(answer) })) ? [answer] : RESET;

    const { status, error } = answer;
    if (status === undefined) exchange.lose(error);
    else exchange.end({ status, reason: error });
    if (status === undefined || !host.isDebugging(inbox.bot)) return answer;
    host.tell(inbox.bot, `${error}. While the bot is being debugged, it is not sent again.`);
    return [];
  }

  private open(method: string, batch: Delivery[], isExempt = false): Exchange {
    const exchange = this.host.wiretap.open({ ...this.inbox, direction: 'to-bot', method, isExempt });
    for (const { threadId, event } of batch) {
      if (event.kind !== 'status') continue;
      const history = this.host.core.ledger.state.history(threadId);
      // A send that failed was never recorded.
      const sent = event.code
        ? undefined
        : history.findLast(({ platformId }) => platformId === event.platformId);
      exchange.link(threadId, sent?.id);
    }
    return exchange.carry(batch);
  }
}

/** A multipart answer holds a file, and is logged by its size alone. */
function bodyOf({ contentType, body }: Answer): unknown {
  if (body.length === 0) return undefined;
  return /multipart/i.test(contentType) ? body : body.toString();
}
