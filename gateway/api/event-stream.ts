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
  /** The latest frames, by id. */
  private readonly recent = new Map<number, string>();
  // Starting from the time puts every id above those of earlier gateways, which this one cannot replay.
  private lastId = Date.now() * 1000;
  private readonly heartbeat = setInterval(() => this.broadcast(': ping\n\n'), HEARTBEAT_MS).unref();

  publish(event: GatewayEvent): void {
    if (isFleeting(event.type)) return this.broadcast(frame(event));
    // What was erased must not be replayed.
    if (event.type === 'erased') this.recent.clear();
    const text = frame(event, ++this.lastId);
    this.recent.set(this.lastId, text).delete(this.lastId - REPLAYABLE_EVENTS);
    this.broadcast(text);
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
    if (id !== this.lastId && !this.recent.has(id + 1)) return frame({ type: 'resync' }, this.lastId);
    let missed = ': resumed\n\n';
    while (id < this.lastId) missed += this.recent.get(++id);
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

function frame(event: GatewayEvent, id?: number): string {
  return `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(event)}\n\n`;
}
