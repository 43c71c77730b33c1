import { fail } from '../../core/errors.ts';
import type { State } from '../../core/state.ts';
import { Payload } from './payload.ts';
import type { Call, CallDetail } from './schema.ts';

export const MAX_CALLS = 5000;
export const MAX_LOG_BYTES = 32 * 2 ** 20;

const ERASED = new Payload('[removed by an erasure]');

export type Part = 'request' | 'response';

interface Entry {
  call: Call;
  request?: Payload;
  response?: Payload;
}

export interface CallQuery {
  bot?: string;
  method?: string;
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

/** Whether a fault kept a call of the bot's from its platform. One with a status was applied, and only its answer lost. */
export const wasLostToFault = ({ direction, platform, state, status, faultId }: Call) =>
  direction === 'from-bot' && platform && state === 'lost' && status === undefined && faultId !== undefined;

/** The latest calls, in memory. */
export class TrafficLog {
  bytes = 0;
  /** By id, oldest first. */
  private readonly entries = new Map<number, Entry>();

  constructor(private lastId = 0) {}

  /** Gives the call its id. It is kept by reference, so it stays up to date. */
  add(call: Call): void {
    call.id = ++this.lastId;
    this.entries.set(call.id, { call });
    this.remove(call.id - MAX_CALLS);
  }

  attach({ id }: Call, part: Part, value: unknown): void {
    const entry = this.entries.get(id);
    if (!entry || value === undefined) return;
    this.replace(entry, part, new Payload(value));
    while (this.bytes > MAX_LOG_BYTES) this.remove(this.entries.keys().next().value!);
  }

  /** Oldest first: those that follow `after`, or without it the newest. */
  list({ bot, method, threadId, messageId, errors, after, limit }: CallQuery): Call[] {
    const found = Array.from(this.entries.values(), ({ call }) => call).filter(
      (call) =>
        call.id > (after ?? 0) &&
        (bot === undefined || call.bot === bot) &&
        (method === undefined || call.method.toLowerCase() === method.toLowerCase()) &&
        (threadId === undefined || call.threadIds.includes(threadId)) &&
        (messageId === undefined || call.messageIds.includes(messageId)) &&
        (!errors || isError(call)),
    );
    return (after === undefined ? found.slice(-limit) : found.slice(0, limit)).map(copyOf);
  }

  read(id: number): CallDetail {
    const { call, request, response } =
      this.entries.get(id) ??
      fail(
        'unknown_call',
        `There is no call ${id}.`,
        `Use an id from /api/traffic, which keeps the last ${MAX_CALLS} calls until the gateway stops.`,
      );
    return { ...copyOf(call), request: request?.read(), response: response?.read() };
  }

  /** Erased words can be quoted in any call, as in a handler's context, so no body is kept. */
  purge(state: State): void {
    for (const entry of this.entries.values()) {
      const { id, threadIds, messageIds } = entry.call;
      const isGone =
        threadIds.some((threadId) => !state.threads.has(threadId)) ||
        messageIds.some((messageId) => !state.findMessage(messageId));
      entry.call.url &&= URL.parse(entry.call.url)?.origin;
      if (isGone) this.remove(id);
      else
        for (const part of ['request', 'response'] as const) this.replace(entry, part, entry[part] && ERASED);
    }
  }

  private replace(entry: Entry, part: Part, payload?: Payload): void {
    this.bytes += (payload?.bytes ?? 0) - (entry[part]?.bytes ?? 0);
    entry[part] = payload;
  }

  private remove(id: number): void {
    const entry = this.entries.get(id);
    this.bytes -= (entry?.request?.bytes ?? 0) + (entry?.response?.bytes ?? 0);
    this.entries.delete(id);
  }
}
