import { z } from 'zod';
import { Message } from './message.ts';
import { Inbox, Marker, Thread, TranscriptEntry, TranscriptGaps } from './model.ts';
import { Delivery } from './user-events.ts';
import { UserKey } from './user-key.ts';

/** Everything that can happen to the state. Part of the data format: see docs/storage.md. */
export const Change = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread'), thread: Thread }),
  z.object({ type: z.literal('message'), message: Message }),
  z.object({ type: z.literal('marker'), marker: Marker }),
  z.object({ type: z.literal('enqueue'), inbox: Inbox, delivery: Delivery }),
  z.object({ type: z.literal('dequeue'), inbox: Inbox, seq: z.int() }),
  z.object({
    type: z.literal('amend-message'),
    id: z.int(),
    fields: Message.omit({ id: true, threadId: true }).partial(),
  }),
  z.object({ type: z.literal('amend-thread'), id: z.string(), fields: Thread.omit({ id: true }).partial() }),
  z.object({
    type: z.literal('transcribe'),
    entry: TranscriptEntry,
    at: z.int(),
    keep: z.int().min(0),
    expiresAt: z.int(),
  }),
  z.object({ type: z.literal('retranscribe'), userKey: UserKey, entryId: z.string(), text: z.string() }),
  z.object({ type: z.literal('clear-transcript'), userKey: UserKey }),
  z.object({ type: z.literal('untranscribe'), userKey: UserKey, entryIds: z.array(z.string()) }),
  z.object({
    type: z.literal('erase'),
    threadIds: z.array(z.string()),
    messageIds: z.array(z.int()),
    user: UserKey.optional(),
  }),
  z.object({ type: z.literal('clock'), offsetMs: z.int(), repeatedFor: z.string().optional() }),
  z.object({ type: z.literal('setting'), key: z.string(), value: z.unknown() }),
  z.object({ type: z.literal('unset'), key: z.string() }),
]);
export type Change = z.infer<typeof Change>;

export const Snapshot = z.object({
  clockOffsetMs: z.int(),
  lastMessageId: z.int(),
  lastMarkerId: z.int(),
  threads: z.array(Thread.extend({ messages: z.array(Message) })),
  currentThreadIds: z.array(z.string()),
  markers: z.array(Marker),
  queues: z.array(Inbox.extend({ lastSeq: z.int(), pending: z.array(Delivery) })),
  transcripts: z.array(
    z.object({
      userKey: UserKey,
      expiresAt: z.int(),
      clearedUpTo: z.int().optional(),
      ...TranscriptGaps.shape,
      entries: z.array(TranscriptEntry),
    }),
  ),
  settings: z.array(z.object({ key: z.string(), value: z.unknown() })),
});
export type Snapshot = z.infer<typeof Snapshot>;
