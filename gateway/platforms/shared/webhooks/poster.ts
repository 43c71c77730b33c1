import type { Inbox } from '../../../core/model.ts';
import type { Delivery } from '../../../core/user-events.ts';
import type { Flow } from '../../../network/flow.ts';
import type { PlatformHost } from '../wire-platform.ts';
import type { Answer, Failure } from './post.ts';

/** What a platform's posts look like. */
interface PostFormat {
  /** Whether events that wait together go in one post. */
  isBatched: boolean;
  compose(deliveries: [Delivery, ...Delivery[]]): object;
  send(payload: object, signal: AbortSignal, withinMs?: number): Promise<Answer | Failure>;
}

/** The bot's answers to a delivery, which is then confirmed, or why it has to be made again. */
export type Posting = Answer[] | Failure;

const MAX_FOLLOWERS = 100;
const RESET: Failure = { error: 'Connection reset by peer' };

/** Takes each post past the faults, and into the traffic log. */
export class Poster {
  private readonly held = new Set<{ flow: Flow; batch: Delivery[]; posting: Promise<Posting> }>();

  constructor(
    private readonly host: PlatformHost,
    private readonly inbox: Inbox,
    private readonly format: PostFormat,
  ) {}

  async post(delivery: Delivery, signal: AbortSignal): Promise<Posting> {
    const isStatus = delivery.event.kind === 'status';
    for (const { flow, batch, posting } of isStatus ? [] : this.held) {
      if (!flow.holdsAlso(delivery.threadId)) continue;
      batch.push(delivery);
      flow.carry([delivery]);
      return posting;
    }

    const batch = [delivery];
    const flow = this.open(isStatus ? 'status' : 'webhook', batch);
    const entry = { flow, batch, posting: this.attempt(flow, batch, signal) };
    if (this.format.isBatched && flow.call.state === 'held') this.held.add(entry);
    return entry.posting.finally(() => this.held.delete(entry));
  }

  private async attempt(flow: Flow, batch: Delivery[], signal: AbortSignal): Promise<Posting> {
    const admission = flow.admit();
    const gathers = this.format.isBatched && flow.call.state === 'held';
    // The one fault that hits a status withholds it for good.
    if ((await admission) !== 'go') return flow.call.method === 'status' && flow.call.faultId ? [] : RESET;
    const queue = this.host.core.ledger.state.queue(this.inbox);
    const owed = batch.filter(({ seq }) => queue?.pending.has(seq));
    if (signal.aborted || owed.length === 0) {
      flow.lose('It was no longer to be delivered');
      return [];
    }
    const followers = gathers ? this.followersOf(owed) : [];
    const all = [...owed, ...followers].toSorted((one, other) => one.seq - other.seq);
    const posting = await this.deliver(flow.carry(followers), all, signal);
    // The sender has not reached them yet, and skips what is no longer queued.
    const taken = 'error' in posting || signal.aborted ? [] : followers;
    const left = taken.filter(({ seq }) => queue?.pending.has(seq));
    this.host.core.deliveries.remove(this.inbox, left, 'delivered');
    return posting;
  }

  /** What the same people sent while a post was held. It waits in the sender behind that post, and so has not joined it. */
  private followersOf(batch: Delivery[]): Delivery[] {
    const { deliveries, threads } = this.host.core;
    const accountOf = ({ threadId }: Delivery) => threads.get(threadId).account;
    const newest = new Map(batch.map((delivery) => [accountOf(delivery), delivery.seq]));
    return [...deliveries.pending(this.inbox)]
      .filter((other) => other.event.kind !== 'status' && !deliveries.isExpired(this.inbox, other))
      .filter((other) => other.seq > (newest.get(accountOf(other)) ?? Infinity))
      .slice(0, MAX_FOLLOWERS);
  }

  private async deliver(flow: Flow, owed: Delivery[], signal: AbortSignal): Promise<Posting> {
    const payload = this.format.compose(owed as [Delivery]);
    const first = await this.transmit(flow, payload, signal);
    if ('error' in first || !flow.repeats()) return first;
    const repeat = this.open('webhook', owed, true);
    repeat.call.faultId = flow.call.faultId;
    const second = await this.transmit(repeat, payload, signal);
    return 'error' in second ? first : [...first, ...second];
  }

  private async transmit(flow: Flow, payload: object, signal: AbortSignal): Promise<Posting> {
    const { host, inbox } = this;
    flow.setRequest(payload);
    const answer = await this.format.send(
      payload,
      signal,
      host.isDebugging(inbox.bot) ? Infinity : undefined,
    );
    if (!('error' in answer))
      return flow.finishDelivery({ status: answer.status, response: bodyOf(answer) }) ? [answer] : RESET;

    const { status, error } = answer;
    if (status === undefined) flow.lose(error);
    else flow.end({ status, reason: error });
    if (status === undefined || !host.isDebugging(inbox.bot)) return answer;
    host.tell(inbox.bot, `${error}. While the bot is being debugged, it is not sent again.`);
    return [];
  }

  private open(method: string, batch: Delivery[], isExempt = false): Flow {
    const flow = this.host.network.open({ ...this.inbox, direction: 'to-bot', method, isExempt });
    for (const { threadId, event } of batch) {
      if (event.kind !== 'status') continue;
      const history = this.host.core.ledger.state.history(threadId);
      // A send that failed was never recorded.
      const sent = event.code
        ? undefined
        : history.findLast(({ platformId }) => platformId === event.platformId);
      flow.link(threadId, sent?.id);
    }
    return flow.carry(batch);
  }
}

/** A multipart answer holds a file, and is logged by its size alone. */
function bodyOf({ contentType, body }: Answer): unknown {
  if (body.length === 0) return undefined;
  return /multipart/i.test(contentType) ? body : body.toString();
}
