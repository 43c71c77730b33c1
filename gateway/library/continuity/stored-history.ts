import { searchFor, type HistoryQuery } from '../../core/history.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { TurnPolicy } from '../../core/turns/program.ts';
import { isConversation } from '../../core/turns/session.ts';
import type { Store } from '../stores/store.ts';

const SCAN_PAGE = 500;
const TAIL_PAGE = 128;
/** Commands, notices and ignored messages are in no context. So many of them in a row end the search for one. */
const MAX_PASSED_OVER = 1000;

const bounded = (bound = Infinity) => Math.max(0, Math.min(Math.ceil(bound), Number.MAX_SAFE_INTEGER));

/** A thread from its newest message back, read a page at a time. */
export async function* scan(
  store: Store,
  threadId: string,
  { limit = SCAN_PAGE, offsetId, before }: Partial<HistoryQuery> = {},
): AsyncGenerator<Message> {
  const query = { limit, beforeId: bounded(offsetId), beforeTime: bounded(before) };
  for (let isFull = true; isFull;) {
    const page = await store.readMessages(threadId, query);
    isFull = page.length === limit;
    for (const body of page) {
      const message = JSON.parse(body) as Message;
      query.beforeId = message.id;
      yield message;
    }
  }
}

export async function readStoredHistory(
  store: Store,
  threadId: string,
  query: HistoryQuery,
): Promise<Message[]> {
  const matches = query.text ? searchFor(query.text) : undefined;
  const found: Message[] = [];
  for await (const message of scan(store, threadId, matches ? { ...query, limit: SCAN_PAGE } : query)) {
    if ((matches?.(message) ?? true) && found.push(message) === query.limit) break;
  }
  return found.toReversed();
}

/** Whether it was queued for the handler, and its turn has not ended. */
export const isPending = ({ delivery, turn = 'running' }: Message) =>
  delivery !== undefined && turn === 'running';

/**
 * The end of a thread, oldest first: its pending messages, and before them as much as a context can hold.
 * Turns end in order, so nothing is pending before a message whose turn has ended.
 */
export async function readTail(
  store: Store,
  thread: Thread,
  { maxMessages, ttl }: TurnPolicy['threadHistory'],
): Promise<Message[]> {
  const tail: Message[] = [];
  let [isPastPending, counted, passedOver] = [false, 0, 0];
  for await (const message of scan(store, thread.id, { limit: TAIL_PAGE })) {
    tail.push(message);
    if (isPending(message)) counted = 0;
    else if (isConversation(message)) [counted, passedOver] = [counted + 1, 0];
    else passedOver++;
    isPastPending ||= message.delivery !== undefined && !isPending(message);
    const isEnough =
      counted >= maxMessages || passedOver >= MAX_PASSED_OVER || message.timestamp < Date.now() - ttl;
    if (isPastPending && isEnough) break;
  }
  return tail.toReversed();
}
