import { z } from 'zod';
import { concerns } from './markers.ts';
import { describeMessage } from './message-text.ts';
import type { Message } from './message.ts';
import type { Marker, Thread } from './model.ts';
import type { State } from './state.ts';

const MAX_MARKERS_PER_PAGE = 500;

export const PageSize = z.int().min(1).max(1000);

export const IsoDate = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'is not an ISO date, such as 2026-01-31T09:00:00Z')
  .transform(Date.parse);

export interface HistoryQuery {
  limit: number;
  /** Only messages older than this time, in milliseconds. */
  before?: number;
  /** Only messages older than the one with this id. */
  offsetId?: number;
  /** Only messages that hold this text, or each of these. */
  text?: string | string[];
}

export interface HistoryPage {
  messages: Message[];
  markers: Marker[];
  hasMore: boolean;
}

/** The newest messages that match and are older than the cursor, oldest first. */
export function readHistory(state: State, thread: Thread, query: HistoryQuery): HistoryPage {
  const { limit, before = Infinity, offsetId = Infinity } = query;
  const history = state.history(thread.id);
  const end = countLeading(history, (message) => message.timestamp < before && message.id < offsetId);
  if (query.text) return search(history, end, query.text, limit);

  const start = Math.max(0, end - limit);
  const messages = history.slice(start, end);
  // A marker belongs to the page of the message before it; the oldest page also takes those before any.
  const markers = markersBetween(state, thread, start > 0 ? history[start] : undefined, history[end]);
  return { messages, markers, hasMore: start > 0 };
}

/** The oldest messages that are newer than the one with this id. `hasMore` tells of newer ones still. */
export function readLater(state: State, thread: Thread, afterId: number, limit: number): HistoryPage {
  const history = state.history(thread.id);
  const start = countLeading(history, ({ id }) => id <= afterId);
  const [first, next] = [history[start], history[start + limit]];
  const markers = first ? markersBetween(state, thread, start > 0 ? first : undefined, next) : [];
  return { messages: history.slice(start, start + limit), markers, hasMore: next !== undefined };
}

function search(history: Message[], end: number, text: string | string[], limit: number): HistoryPage {
  const matches = searchFor(text);
  const found: Message[] = [];
  for (let index = end - 1; index >= 0 && found.length <= limit; index--) {
    const message = history[index];
    if (message && matches(message)) found.push(message);
  }
  return { messages: found.slice(0, limit).toReversed(), markers: [], hasMore: found.length > limit };
}

export function searchFor(text: string | string[]): (message: Message) => boolean {
  const needles = [text].flat().map(foldCase);
  return (message) => {
    const said = foldCase(describeMessage(message));
    return needles.every((needle) => said.includes(needle));
  };
}

/** Upper case unites ß with SS and ς with σ; dropping the dot above unites Turkish İ with i. */
export function foldCase(text: string): string {
  return text.normalize('NFC').toLowerCase().replaceAll('i\u0307', 'i').toUpperCase();
}

function markersBetween(state: State, thread: Thread, from?: Message, until?: Message): Marker[] {
  const { markers } = state;
  const start = countLeading(markers, (marker) => marker.afterMessageId < (from?.id ?? 0));
  const end = countLeading(markers, (marker) => marker.afterMessageId < (until?.id ?? Infinity));
  return markers
    .slice(start, end)
    .filter((marker) => concerns(marker, thread))
    .slice(-MAX_MARKERS_PER_PAGE);
}

/** How many items at the start pass a test that, once failed, fails for the rest. A binary search. */
export function countLeading<Item>(items: Item[], test: (item: Item) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
