import { searchFor, type HistoryQuery } from '../../core/history.ts';
import type { Message } from '../../core/message.ts';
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

/** The end of a thread, oldest first: all from its oldest pending message, and as much before as a context holds. */
export async function readTail(
  store: Store,
  threadId: string,
  { maxMessages, ttl }: TurnPolicy['threadHistory'],
  pendingFrom = Infinity,
): Promise<Message[]> {
  const tail: Message[] = [];
  let [counted, passedOver] = [0, 0];
  let hasPassedTurn = false;
  for await (const message of scan(store, threadId, { limit: TAIL_PAGE })) {
    tail.push(message);
    if (message.id >= pendingFrom) continue;
    if (isConversation(message)) [counted, passedOver] = [counted + 1, 0];
    else passedOver++;
    // What was only recorded since the last turn is in the next context at any age.
    hasPassedTurn ||= message.attempts !== undefined;
    const isTooOld = hasPassedTurn && message.timestamp < Date.now() - ttl;
    if (counted >= maxMessages || passedOver >= MAX_PASSED_OVER || isTooOld) break;
  }
  return tail.toReversed();
}
