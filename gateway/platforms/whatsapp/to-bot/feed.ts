import { setTimeout as delay } from 'node:timers/promises';
import type { DeliveryState } from '../../../core/message.ts';
import type { Delivery } from '../../../core/user-events.ts';
import type { Flow, Ruling } from '../../../network/flow.ts';
import type { Link } from '../link.ts';
import { node, SERVER } from '../wire/nodes.ts';
import { firstSync } from './first-sync.ts';
import { stanzasFor, type Stanza } from './stanzas.ts';
import { Encryptor } from './encryptor.ts';

const MAX_RETRIES = 5;
const MAX_BATCH = 100;
/** Baileys confirms a backlog at once, and holds it until 100 ms after its end before the handler sees it. */
const BACKLOG_SETTLES_MS = 400;

interface BatchItem {
  stanza: Stanza;
  /** Absent for the first sync, which is in no queue, and for a stanza that only announces the next. */
  delivery?: Delivery;
  isOffline: boolean;
  isSent: boolean;
  retries: number;
  /** Baileys follows each request for a retry with a refusal of that attempt. */
  expectedRefusals: number;
}

/** One call in the traffic log: an event, or all that a fault kept waiting. */
interface Batch {
  flow?: Flow;
  /** Those that are not confirmed yet. None while a fault holds it. */
  items: BatchItem[];
  settled: BatchItem[];
}

const itemOf = (stanza: Stanza, delivery?: Delivery, isOffline = false): BatchItem => ({
  stanza,
  delivery,
  isOffline,
  isSent: false,
  retries: 0,
  expectedRefusals: 0,
});

/**
 * Feeds a socket from the bot's queue, one event at a time. Baileys handles live messages side by side, and
 * ahead of a backlog, so this is what keeps their order, through retries too.
 */
export class Feed {
  private readonly encryptor: Encryptor;
  private backlogEnd?: number;
  private batch?: Batch;
  /** The backlog's size, until the bot has been told that it is over. */
  private unannounced?: number;
  private backlogSentAt = 0;
  /** Part of a backlog was sent after its end was announced. */
  private isFlushOwed = false;
  private isStopped = false;

  constructor(private readonly link: Link) {
    this.encryptor = new Encryptor(link.keyring);
  }

  start(awaitsHistory: boolean): void {
    const { core, inbox } = this.link;
    if (this.backlogEnd !== undefined) return;
    core.deliveries.expire(inbox);
    this.backlogEnd = core.ledger.state.queue(inbox)?.lastSeq ?? 0;
    this.unannounced = core.deliveries.size(inbox);
    if (!awaitsHistory) return this.sendNext();
    // Baileys looks for the first history only once the backlog is over.
    this.endBacklog();
    return this.sendBatch(
      undefined,
      firstSync(this.link).map((stanza) => itemOf(stanza)),
    );
  }

  sendNext(): void {
    if (this.backlogEnd === undefined || this.isStopped) return undefined;
    const { flow: current } = this.batch ?? {};
    if (current?.call.state === 'held') current.carry(this.oldest(MAX_BATCH));
    if (this.batch) return undefined;
    const items = this.nextItems(1);
    if (!items[0]?.isOffline) this.endBacklog();
    if (items.length === 0) return undefined;

    const flow = this.open(items);
    const ruling = flow.admit();
    this.batch = { flow, items: [], settled: [] };
    if (flow.call.state === 'held') flow.carry(this.oldest(MAX_BATCH));
    if (flow.mustWait) this.endBacklog();
    return void ruling.then((ruled) => this.resume(flow, ruled, items)).catch(this.link.onCrash);
  }

  /** Sends no more, and settles once what was sent has reached the bot's handler. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.endBacklog();
    await delay(Math.max(0, this.backlogSentAt + BACKLOG_SETTLES_MS - Date.now()));
  }

  /** The socket has closed. What was not confirmed stays queued for the next. */
  close(): void {
    this.isStopped = true;
    this.batch?.flow?.lose('The socket closed');
  }

  onReceived(id: string | undefined): void {
    this.settle(id, 'delivered');
  }

  onRefused(id: string | undefined): void {
    const item = this.findSent(id);
    if (item?.expectedRefusals) item.expectedRefusals--;
    else this.settle(id, 'dropped');
  }

  onRetry(id: string | undefined): void {
    const item = this.findSent(id);
    if (!item || item.retries === MAX_RETRIES) return;
    item.retries++;
    item.expectedRefusals++;
    this.transmit(item);
  }

  /** Baileys puts several messages in one upsert only when they are marked as a backlog. */
  private resume(flow: Flow, ruling: Ruling, first: BatchItem[]): void {
    if (ruling !== 'go') return this.link.cut();
    const items = this.isStopped ? [] : flow.mustWait ? this.nextItems(MAX_BATCH) : first;
    if (items.length === 0) {
      flow.lose('It was no longer to be delivered');
      this.batch = undefined;
      return undefined;
    }
    if (flow.wasHeld && items.length > 1) for (const item of items) item.isOffline = true;
    return this.sendBatch(flow, items);
  }

  private oldest(limit: number): Delivery[] {
    const oldest: Delivery[] = [];
    for (const delivery of this.link.core.deliveries.pending(this.link.inbox))
      if (oldest.push(delivery) === limit) break;
    return oldest;
  }

  private nextItems(limit: number): BatchItem[] {
    const { core, inbox } = this.link;
    const items: BatchItem[] = [];
    for (const delivery of core.deliveries.pending(inbox)) {
      const stanzas = stanzasFor(this.link, delivery);
      if (stanzas.length === 0) core.deliveries.remove(inbox, [delivery], 'withheld');
      const isOffline = delivery.seq <= (this.backlogEnd ?? 0);
      for (const stanza of stanzas)
        items.push(itemOf(stanza, stanza === stanzas.at(-1) ? delivery : undefined, isOffline));
      if (items.length >= limit) break;
    }
    return items;
  }

  private open(items: BatchItem[], isExempt = false): Flow {
    const { network, inbox } = this.link;
    const flow = network.open({ ...inbox, direction: 'to-bot', method: 'incoming', isExempt });
    return flow.carry(items.flatMap(({ delivery }) => delivery ?? []));
  }

  /** Without this, Baileys holds everything back for 30 s. */
  private endBacklog(): void {
    // Its timer for a late backlog is spent after a first sync. It flushes after any live stanza, even an empty one.
    if (this.isFlushOwed)
      this.link.send(node('notification', { id: Date.now(), from: SERVER, type: 'server_sync' }));
    this.isFlushOwed = false;
    if (this.unannounced === undefined) return;
    this.link.send(node('ib', { from: SERVER }, [node('offline', { count: this.unannounced })]));
    this.unannounced = undefined;
  }

  private findSent(id: string | undefined): BatchItem | undefined {
    return this.batch?.items.find(({ stanza, isSent }) => isSent && stanza.attributes.id === id);
  }

  private sendBatch(flow: Flow | undefined, items: BatchItem[]): void {
    flow?.setRequest(items.map(({ stanza, isOffline }) => ({ ...stanza, isOffline })));
    // Baileys takes a backlog in order by itself.
    const isBacklog = items.every(({ isOffline }) => isOffline);
    for (const item of isBacklog ? items : items.slice(0, 1)) this.transmit(item);
    this.batch = { flow, items, settled: [] };
  }

  private transmit(item: BatchItem): void {
    const { stanza, isOffline, retries } = item;
    if (isOffline) this.backlogSentAt = Date.now();
    this.isFlushOwed ||= isOffline && this.unannounced === undefined;
    this.link.send(this.encryptor.encrypt(stanza, { offline: isOffline ? 1 : undefined }, retries));
    item.isSent = true;
  }

  private settle(id: string | undefined, outcome: DeliveryState): void {
    const { link, batch } = this;
    const item = this.findSent(id);
    if (!item || !batch) return undefined;
    const { flow, items, settled } = batch;
    settled.push(...items.splice(items.indexOf(item), 1));
    const [next] = items;
    const result = outcome === 'dropped' ? { status: 400, reason: 'The bot refused it' } : { status: 200 };
    // WhatsApp sends again what was not confirmed, but only on the next socket.
    if (!next && flow?.finishDelivery(result) === false) return link.cut();
    if (!next) this.batch = undefined;
    if (item.delivery) link.core.deliveries.remove(link.inbox, [item.delivery], outcome);
    if (next) return next.isSent || this.isStopped ? undefined : this.transmit(next);
    return !this.isStopped && flow?.repeats() ? this.repeat(flow, settled) : this.sendNext();
  }

  /** Under the same id and encrypted afresh, as a phone sends again. Baileys would discard the same bytes unread. */
  private repeat(first: Flow, settled: BatchItem[]): void {
    const flow = this.open(settled, true);
    flow.call.faultId = first.call.faultId;
    this.sendBatch(
      flow,
      settled.map(({ stanza }) => itemOf(stanza)),
    );
  }
}
