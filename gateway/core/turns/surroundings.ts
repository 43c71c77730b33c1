import type { Core } from '../core.ts';
import { readHistory, type HistoryQuery } from '../history.ts';
import type { Message } from '../message.ts';
import type { Thread, TranscriptEntry } from '../model.ts';
import type { Draft } from '../threads.ts';
import type { TranscriptScope } from '../transcripts.ts';

type Eventually<Value> = Value | Promise<Value>;

/**
 * What a turn needs beyond the record in memory. The gateway holds the whole record and is the platform
 * too, so it answers at once. A production bot holds part of one thread, and asks its store and its platform.
 */
export interface Surroundings {
  /** Resolves once every commit so far is durable. */
  stored(): Eventually<void>;
  /** Whether a send is waiting for the platform to take it, which is no fault of the handler's. */
  isWaiting(): boolean;
  /** Sends a message and records it. */
  say(thread: Thread, draft: Draft, signal: AbortSignal): Eventually<Message>;
  react(message: Message, emoji: string, signal: AbortSignal): Eventually<void>;
  /** Throws unless the thread has it. */
  message(thread: Thread, id: number): Eventually<Message>;
  readHistory(thread: Thread, query: HistoryQuery): Eventually<Message[]>;
  readEntries(scope: TranscriptScope): Eventually<TranscriptEntry[]>;
  deleteEntries(scope: TranscriptScope): Eventually<{ deleted: number }>;
}

export const wholeRecord = ({ ledger, threads, transcripts }: Core): Surroundings => ({
  stored() {},
  isWaiting: () => false,
  say: (thread, draft) => threads.recordOutbound(thread, draft),
  react: (message, emoji) => threads.react(message, emoji),
  message: (thread, id) => threads.message(thread, id),
  readHistory: ({ id }, query) => readHistory(ledger.state, threads.get(id), query).messages,
  readEntries: (scope) => transcripts.entries(scope),
  deleteEntries: (scope) => transcripts.delete(scope),
});
