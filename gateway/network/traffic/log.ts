import { fail } from '../../core/errors.ts';
import type { State } from '../../core/state.ts';
import { Payload } from './payload.ts';
import type { Call, CallDetail } from './schema.ts';

export const MAX_CALLS = 5000;
export const MAX_LOG_BYTES = 32 * 2 ** 20;

const BATCH_MS = 50;
const ERASED = new Payload('[removed by an erasure]');

export type Part = 'request' | 'response';

interface Entry {
  call: Call;
  request?: Payload;
  response?: Payload;
}

export interface CallQuery {
  bot?: string;
  threadId?: string;
  messageId?: number;
  errors?: boolean;
  after?: number;
  limit: number;
}

export const copyOf = (call: Call): Call => ({
  ...call,
  threadIds: [...call.threadIds],
  messageIds: [...call.messageIds],
});

const isError = ({ state, status = 0, direction, reason }: Call) =>
  state === 'lost' || status >= 400 || (direction === 'from-bot' && reason !== undefined);

/** The latest calls, in memory. */
export class TrafficLog {
  bytes = 0;
  /** A ring: each call is at its id modulo the length. */
  private readonly ring = Array<Entry | undefined>(MAX_CALLS).fill(undefined);
  /** What the bodies at each place cost to keep, so that replacing an old call need not read it. */
  private readonly sizes = new Uint32Array(MAX_CALLS);
  private readonly unattached: { call: Call; part: Part; value: unknown }[] = [];
  private lastId = 0;

  /** Gives the call its id. It is kept by reference, so it stays up to date. */
  add(call: Call): void {
    call.id = ++this.lastId;
    this.put(call.id, { call, request: undefined, response: undefined });
  }

  /** The same for a value that nothing will change. Copied in a batch, it holds up no answer. */
  attachLater(call: Call, part: Part, value: unknown): void {
    if (this.unattached.push({ call, part, value }) === 1) setTimeout(() => this.catchUp(), BATCH_MS).unref();
  }

  attach({ id }: Call, part: Part, value: unknown): void {
    const entry = this.find(id);
    if (!entry || value === undefined) return;
    this.replace(entry, part, new Payload(value));
    for (let oldest = this.firstId; this.bytes > MAX_LOG_BYTES; oldest++) this.put(oldest, undefined);
  }

  /** Oldest first: those that follow `after`, or without it the newest. */
  list({ bot, threadId, messageId, errors, after, limit }: CallQuery): Call[] {
    const found = Array.from(this.entries(), ({ call }) => call).filter(
      (call) =>
        call.id > (after ?? 0) &&
        (bot === undefined || call.bot === bot) &&
        (threadId === undefined || call.threadIds.includes(threadId)) &&
        (messageId === undefined || call.messageIds.includes(messageId)) &&
        (!errors || isError(call)),
    );
    return (after === undefined ? found.slice(-limit) : found.slice(0, limit)).map(copyOf);
  }

  read(id: number): CallDetail {
    this.catchUp();
    const { call, request, response } =
      this.find(id) ??
      fail(
        'unknown_call',
        `There is no call ${id}.`,
        `Use an id from /api/traffic, which keeps the last ${MAX_CALLS} calls until the gateway stops.`,
      );
    return { ...copyOf(call), request: request?.read(), response: response?.read() };
  }

  /** Erased words can be quoted in any call, as in a handler's context, so no body is kept. */
  purge(state: State): void {
    this.catchUp();
    for (const entry of this.entries()) {
      const { id, threadIds, messageIds } = entry.call;
      const isGone =
        threadIds.some((threadId) => !state.threads.has(threadId)) ||
        messageIds.some((messageId) => !state.findMessage(messageId));
      if (isGone) this.put(id, undefined);
      else
        for (const part of ['request', 'response'] as const) this.replace(entry, part, entry[part] && ERASED);
    }
  }

  private catchUp(): void {
    for (const { call, part, value } of this.unattached.splice(0)) this.attach(call, part, value);
  }

  private replace(entry: Entry, part: Part, payload?: Payload): void {
    entry[part] = payload;
    this.put(entry.call.id, entry, (entry.request?.bytes ?? 0) + (entry.response?.bytes ?? 0));
  }

  private get firstId(): number {
    return Math.max(1, this.lastId - MAX_CALLS + 1);
  }

  private find(id: number): Entry | undefined {
    const entry = this.ring[id % MAX_CALLS];
    return entry?.call.id === id ? entry : undefined;
  }

  /** Oldest first. */
  private *entries(): Generator<Entry> {
    for (let id = this.firstId; id <= this.lastId; id++) {
      const entry = this.find(id);
      if (entry) yield entry;
    }
  }

  private put(id: number, entry: Entry | undefined, size = 0): void {
    const place = id % MAX_CALLS;
    this.bytes += size - this.sizes[place]!;
    this.sizes[place] = size;
    this.ring[place] = entry;
  }
}
