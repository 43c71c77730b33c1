// One user has two threads when a LID that came alone turns out to be a number that the bot already knew.
import type { Message } from '../../core/message.ts';
import type { Store } from '../stores/store.ts';
import type { Arrival } from './channel.ts';
import { parseHead } from './head.ts';
import type { Replica } from './replica.ts';
import { scan } from './stored-history.ts';
import { readEntries } from './transcripts.ts';
import type { WorkingSet } from './working-set.ts';

/** The id of another thread that the sender of an arrival has. The store is asked once for each account. */
export async function findOtherThread(
  store: Store,
  set: WorkingSet,
  { platform, accounts }: Arrival,
): Promise<string | undefined> {
  for (const id of accounts.map((account) => `${platform}:${account}`)) {
    if (id === set.thread.id || set.aliases.includes(id)) continue;
    if ((await store.locate(id))?.threadId === id) return id;
    set.aliases.push(id);
  }
  return undefined;
}

/**
 * Moves the other thread into the leased one, in which no turn may be running. Gives false while the other has
 * work left. The messages go last and in one step, so after a kill the next claim does it all again.
 */
export async function mergeThread(replica: Replica, set: WorkingSet, otherId: string): Promise<boolean> {
  const { store, program } = replica;
  const other = await store.locate(otherId);
  if (other?.threadId !== otherId) return true;
  if (other.hasWork) return false;
  await set.settleFilings();
  await set.save();

  const { id: threadId, platform } = set.thread;
  // A resolver's keys are the bot's own affair. Without one, a user's key is their thread's id.
  const isKeyMoved = !program.identity;
  if (isKeyMoved) await mergeTranscripts(replica, otherId, threadId);
  const moved: Message[] = [];
  for await (const message of scan(store, otherId)) {
    const userKey = isKeyMoved && message.userKey === otherId ? threadId : message.userKey;
    moved.push({ ...message, threadId, userKey });
  }
  const { resets } = parseHead(other.head, { threadId: otherId, platform }).thread;
  return set.merge(otherId, resets, await interleave(store, threadId, moved.toReversed()));
}

/** The thread from the first moved message on. Times must rise with ids, so some are put later. */
async function interleave(store: Store, threadId: string, moved: Message[]): Promise<Message[]> {
  const firstId = moved[0]?.id ?? Infinity;
  const messages = [...moved];
  let previousTime = 0;
  for await (const message of scan(store, threadId)) {
    if (message.id < firstId) {
      previousTime = message.timestamp;
      break;
    }
    messages.push(message);
  }
  return messages
    .toSorted((a, b) => a.id - b.id)
    .map((message) => ({
      ...message,
      timestamp: (previousTime = Math.max(message.timestamp, previousTime + 1)),
    }));
}

/** A transcript can only be appended to, so both are appended in order, and the last entry trims off what was there. */
async function mergeTranscripts({ transcripts, transcriptPolicy }: Replica, from: string, to: string) {
  const moved = await readEntries(transcripts, from);
  if (moved.length === 0) return;
  const own = await readEntries(transcripts, to);
  // A merge that was cut off has left copies.
  const unique = new Map([...own, ...moved].map((entry) => [entry.id, entry]));
  const entries = [...unique.values()]
    .toSorted((a, b) => a.timestamp - b.timestamp)
    .slice(-transcriptPolicy.maxPerUser);
  for (const entry of entries) {
    await transcripts.appendEntry({
      userKey: to,
      body: JSON.stringify({
        ...entry,
        userKey: to,
        threadId: entry.threadId === from ? to : entry.threadId,
      }),
      keep: entries.length + (entry === entries.at(-1) ? 0 : own.length),
      ttlMs: transcriptPolicy.retention,
    });
  }
  await transcripts.deleteEntries(from);
}
