import { setTimeout as delay } from 'node:timers/promises';
import type { DeliveryState } from '../../../core/message.ts';
import type { Delivery } from '../../../core/user-events.ts';
import type { Flow, Ruling } from '../../../network/flow.ts';
import type { Link } from '../link.ts';
import { node, SERVER } from '../wire/nodes.ts';
import { emptyHistory, stanzaFor, type Stanza } from './stanzas.ts';
import { Encryptor } from './encryptor.ts';

const MAX_RETRIES = 5;
const MAX_BATCH = 100;
/** Baileys confirms a backlog at once, and holds it until 100 ms after its end before the handler sees it. */
const BACKLOG_SETTLES_MS = 400;

interface Flight {
  stanza: Stanza;
  /** Absent for the first history, which is in no queue. */
  delivery?: Delivery;
  isOffline: boolean;
  isSent: boolean;
  retries: number;
  /** Baileys follows each request for a retry with a refusal of that attempt. */
  expectedRefusals: number;
}

/** One call in the traffic log: an event, or all that a fault kept waiting. */
interface Shipment {
  flow?: Flow;
  /** Those that are not confirmed yet. None while a fault holds it. */
  flights: Flight[];
  landed: Flight[];
}

const flightOf = (stanza: Stanza, delivery?: Delivery, isOffline = false): Flight => ({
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
  private shipment?: Shipment;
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
    return this.ship(undefined, [flightOf(emptyHistory(this.link))]);
  }

  sendNext(): void {
    if (this.backlogEnd === undefined || this.isStopped) return undefined;
    const { flow: current } = this.shipment ?? {};
    if (current?.call.state === 'held') current.carry(this.oldest(MAX_BATCH));
    if (this.shipment) return undefined;
    const flights = this.nextFlights(1);
    if (!flights[0]?.isOffline) this.endBacklog();
    if (flights.length === 0) return undefined;

    const flow = this.open(flights);
    const ruling = flow.admit();
    this.shipment = { flow, flights: [], landed: [] };
    if (flow.call.state === 'held') flow.carry(this.oldest(MAX_BATCH));
    if (flow.mustWait) this.endBacklog();
    return void ruling.then((ruled) => this.resume(flow, ruled, flights)).catch(this.link.onCrash);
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
    this.shipment?.flow?.lose('The socket closed');
  }

  onReceived(id: string | undefined): void {
    this.land(id, 'delivered');
  }

  onRefused(id: string | undefined): void {
    const flight = this.inFlight(id);
    if (flight?.expectedRefusals) flight.expectedRefusals--;
    else this.land(id, 'dropped');
  }

  onRetry(id: string | undefined): void {
    const flight = this.inFlight(id);
    if (!flight || flight.retries === MAX_RETRIES) return;
    flight.retries++;
    flight.expectedRefusals++;
    this.transmit(flight);
  }

  /** Baileys puts several messages in one upsert only when they are marked as a backlog. */
  private resume(flow: Flow, ruling: Ruling, first: Flight[]): void {
    if (ruling !== 'go') return this.link.cut();
    const flights = this.isStopped ? [] : flow.mustWait ? this.nextFlights(MAX_BATCH) : first;
    if (flights.length === 0) {
      flow.lose('It was no longer to be delivered');
      this.shipment = undefined;
      return undefined;
    }
    if (flow.wasHeld && flights.length > 1) for (const flight of flights) flight.isOffline = true;
    return this.ship(flow, flights);
  }

  private oldest(limit: number): Delivery[] {
    const oldest: Delivery[] = [];
    for (const delivery of this.link.core.deliveries.pending(this.link.inbox))
      if (oldest.push(delivery) === limit) break;
    return oldest;
  }

  private nextFlights(limit: number): Flight[] {
    const { core, inbox } = this.link;
    const flights: Flight[] = [];
    for (const delivery of core.deliveries.pending(inbox)) {
      const stanza = stanzaFor(this.link, delivery);
      if (!stanza) core.deliveries.remove(inbox, [delivery], 'withheld');
      else if (flights.push(flightOf(stanza, delivery, delivery.seq <= (this.backlogEnd ?? 0))) === limit)
        break;
    }
    return flights;
  }

  private open(flights: Flight[], isExempt = false): Flow {
    const { network, inbox } = this.link;
    const flow = network.open({ ...inbox, direction: 'to-bot', method: 'incoming', isExempt });
    return flow.carry(flights.flatMap(({ delivery }) => delivery ?? []));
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

  private inFlight(id: string | undefined): Flight | undefined {
    return this.shipment?.flights.find(({ stanza, isSent }) => isSent && stanza.attributes.id === id);
  }

  private ship(flow: Flow | undefined, flights: Flight[]): void {
    flow?.setRequest(flights.map(({ stanza, isOffline }) => ({ ...stanza, isOffline })));
    // Baileys takes a backlog in order by itself.
    const isBacklog = flights.every(({ isOffline }) => isOffline);
    for (const flight of isBacklog ? flights : flights.slice(0, 1)) this.transmit(flight);
    this.shipment = { flow, flights, landed: [] };
  }

  private transmit(flight: Flight): void {
    const { stanza, isOffline, retries } = flight;
    if (isOffline) this.backlogSentAt = Date.now();
    this.isFlushOwed ||= isOffline && this.unannounced === undefined;
    this.link.send(this.encryptor.encrypt(stanza, { offline: isOffline ? 1 : undefined }, retries));
    flight.isSent = true;
  }

  private land(id: string | undefined, outcome: DeliveryState): void {
    const { link, shipment } = this;
    const flight = this.inFlight(id);
    if (!flight || !shipment) return undefined;
    const { flow, flights, landed } = shipment;
    landed.push(...flights.splice(flights.indexOf(flight), 1));
    const [next] = flights;
    const result = outcome === 'dropped' ? { status: 400, reason: 'The bot refused it' } : { status: 200 };
    // WhatsApp sends again what was not confirmed, but only on the next socket.
    if (!next && flow?.finishDelivery(result) === false) return link.cut();
    if (!next) this.shipment = undefined;
    if (flight.delivery) link.core.deliveries.remove(link.inbox, [flight.delivery], outcome);
    if (next) return next.isSent || this.isStopped ? undefined : this.transmit(next);
    return !this.isStopped && flow?.repeats() ? this.repeat(flow, landed) : this.sendNext();
  }

  /** Under the same id and encrypted afresh, as a phone sends again. Baileys would discard the same bytes unread. */
  private repeat(first: Flow, landed: Flight[]): void {
    const flow = this.open(landed, true);
    flow.call.faultId = first.call.faultId;
    this.ship(
      flow,
      landed.map(({ stanza }) => flightOf(stanza)),
    );
  }
}
