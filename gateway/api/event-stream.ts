import type { ServerResponse } from 'node:http';
import { isFleeting, type GatewayEvent } from './events.ts';

const REPLAYABLE_EVENTS = 5000;
const MAX_UNREAD_BYTES = 16 * 2 ** 20;
/** Node's fetch gives up on a body that is silent for five minutes. */
const HEARTBEAT_MS = 20_000;

/** Server-sent events, with a window of recent ones for readers that reconnect. */
export class EventStream {
  isClosed = false;
  private readonly readers = new Set<ServerResponse>();
  private readonly holders = new Set<Promise<unknown>>();
  /** A ring: each event is at its id modulo the length. */
  private readonly recent = Array<GatewayEvent | undefined>(REPLAYABLE_EVENTS).fill(undefined);
  // Starting from the time puts every id above those of earlier gateways, which this one cannot replay.
  private lastId = Date.now() * 1000;
  /** Nothing up to this id is replayed. */
  private forgottenId = this.lastId;

  private readonly heartbeat = setInterval(() => this.broadcast(': ping\n\n'), HEARTBEAT_MS).unref();

  publish(event: GatewayEvent): void {
    const isFollowed = this.readers.size > 0;
    if (isFleeting(event.type)) return isFollowed ? this.broadcast(frame(event)) : undefined;
    // What was erased must not be replayed.
    if (event.type === 'erased') {
      this.recent.fill(undefined);
      this.forgottenId = this.lastId;
    }
    this.recent[++this.lastId % REPLAYABLE_EVENTS] = asItIsNow(event);
    if (isFollowed) this.broadcast(frame(event, this.lastId));
  }

  attach(response: ServerResponse, lastEventId: string | undefined, isHolder = false): void {
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
    response.write(lastEventId === undefined ? ': connected\n\n' : this.since(Number(lastEventId)));
    this.readers.add(response);
    response.once('close', () => this.readers.delete(response));
    if (!isHolder) return;
    const left: Promise<unknown> = new Promise((resolve) => response.once('close', resolve)).then(() =>
      this.holders.delete(left),
    );
    this.holders.add(left);
  }

  /** Settles once no reader holds the gateway. */
  async released(): Promise<void> {
    while (this.holders.size > 0) await Promise.all(this.holders);
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.heartbeat);
    for (const reader of this.readers) reader.end();
    this.readers.clear();
  }

  private since(id: number): string {
    const oldestId = Math.max(this.forgottenId, this.lastId - REPLAYABLE_EVENTS);
    if (!Number.isInteger(id) || id < oldestId || id > this.lastId)
      return frame({ type: 'resync' }, this.lastId);
    let missed = ': resumed\n\n';
    while (id < this.lastId) missed += frame(this.recent[++id % REPLAYABLE_EVENTS]!, id);
    return missed;
  }

  private broadcast(text: string): void {
    for (const reader of this.readers) {
      // A reader that has stalled is cut off; it can resume.
      if (reader.writableLength > MAX_UNREAD_BYTES) reader.destroy();
      else reader.write(text);
    }
  }
}

/** An amendment replaces whole fields of a message, so a shallow copy of one will do. */
function asItIsNow(event: GatewayEvent): GatewayEvent {
  if ('message' in event) return { type: event.type, message: { ...event.message } };
  return event.type === 'transcript' ? event : structuredClone(event);
}

function frame(event: GatewayEvent, id?: number): string {
  return `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(event)}\n\n`;
}
