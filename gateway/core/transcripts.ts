import { randomUUID } from 'node:crypto';
import type { Change } from './changes.ts';
import type { Clock } from './clock.ts';
import type { Ledger } from './ledger.ts';
import { describeMessage, platformIdOf } from './message-text.ts';
import type { Message } from './message.ts';
import type { Thread, TranscriptEntry, TranscriptGaps } from './model.ts';
import { maskTokens, withoutTokens } from './secrets.ts';

const DEFAULT_LIST_LIMIT = 50;

export interface TranscriptPolicy {
  maxPerUser: number;
  /** In milliseconds. A transcript that gets no new entry for this long is forgotten whole. */
  retention: number;
  storeFormatted: boolean;
}

/** One user's entries; with `bot`, only those of that bot's threads. */
export interface TranscriptScope {
  userKey: string;
  bot?: string;
}

export interface TranscriptQuery extends TranscriptScope {
  platforms?: string[];
  threadId?: string;
  roles?: string[];
  limit?: number;
}

export type EntryDraft = Pick<
  TranscriptEntry,
  'userKey' | 'role' | 'text' | 'platformMessageId' | 'isDeleted' | 'formatted'
>;

/** Each user's messages across platforms and threads. It behaves as the Chat SDK's transcripts do. */
export class Transcripts {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly policy: () => TranscriptPolicy,
  ) {}

  append(thread: Thread, draft: EntryDraft): TranscriptEntry {
    const change = this.changeFor(thread, draft, this.clock.now());
    this.ledger.commit(change);
    return change.entry;
  }

  /** What puts a message into a user's transcript, to be committed with it. No key means no entry. */
  transcribe(thread: Thread, message: Message, userKey = message.userKey): Change[] {
    if (!userKey || message.id <= (this.ledger.state.transcripts.get(userKey)?.clearedUpTo ?? 0)) return [];
    const draft = {
      userKey,
      role: message.role,
      text: describeMessage(message),
      platformMessageId: platformIdOf(message),
      isDeleted: message.isDeleted,
    };
    return [this.changeFor(thread, draft, message.timestamp)];
  }

  /** What brings a message's entry up to date after an edit, so that a streamed answer is there whole. */
  retranscribe(message: Message): Change[] {
    const { userKey, threadId } = message;
    const entry =
      userKey &&
      this.entries({ userKey }).findLast(
        (other) => other.threadId === threadId && other.platformMessageId === platformIdOf(message),
      );
    return entry
      ? [{ type: 'retranscribe', userKey, entryId: entry.id, text: describeMessage(message) }]
      : [];
  }

  list(query: TranscriptQuery): TranscriptEntry[] {
    return selectEntries(this.entries(query), query);
  }

  count(scope: TranscriptScope): number {
    return this.entries(scope).length;
  }

  gapsIn(userKey: string): TranscriptGaps {
    const { state } = this.ledger;
    const {
      entries = [],
      expiresAt = 0,
      clearedUpTo = 0,
      isCut,
      expiredAt,
    } = state.transcripts.get(userKey) ?? {};
    const [oldest] = entries;
    if (!oldest) return {};
    if (expiresAt <= this.clock.now()) return { expiredAt: expiresAt };
    if (isCut || expiredAt || entries.length < this.policy().maxPerUser) return { isCut, expiredAt };
    // Format 1 began without `isCut`, so there an older message is the only sign.
    const isLost = (message: Message) =>
      message.userKey === userKey && message.id > clearedUpTo && message.timestamp < oldest.timestamp;
    return [...state.allMessages()].some(isLost) ? { isCut: true } : {};
  }

  delete(scope: TranscriptScope): { deleted: number } {
    const entryIds = this.entries(scope).map(({ id }) => id);
    if (entryIds.length > 0) this.ledger.commit({ type: 'untranscribe', userKey: scope.userKey, entryIds });
    return { deleted: entryIds.length };
  }

  /** Deletes a whole transcript, from the disk too. Messages that a handler has yet to take stay out of it. */
  clear(userKey: string): { deleted: number } {
    const deleted = this.count({ userKey });
    this.ledger.commit({ type: 'clear-transcript', userKey });
    this.ledger.store.purge();
    return { deleted };
  }

  entries({ userKey, bot }: TranscriptScope): TranscriptEntry[] {
    const transcript = this.ledger.state.transcripts.get(userKey);
    if (!transcript || transcript.expiresAt <= this.clock.now()) return [];
    return transcript.entries.filter((entry) => bot === undefined || bot === entry.bot);
  }

  private changeFor(thread: Thread, draft: EntryDraft, timestamp: number) {
    return filingOf(thread, draft, this.policy(), this.clock.now(), timestamp);
  }
}

/** The newest that match, in the order in which they were appended. */
export function selectEntries<Entry extends { platform: string; role: string; threadId: string }>(
  entries: Entry[],
  { platforms = [], threadId, roles = [], limit = DEFAULT_LIST_LIMIT }: Omit<TranscriptQuery, 'userKey'>,
): Entry[] {
  const matching = entries.filter(
    (entry) =>
      (platforms.length === 0 || platforms.includes(entry.platform)) &&
      (roles.length === 0 || roles.includes(entry.role)) &&
      (threadId === undefined || threadId === entry.threadId),
  );
  return matching.slice(Math.max(0, matching.length - limit));
}

/** The change that appends one entry. */
export function filingOf(
  { id: threadId, bot, platform }: Pick<Thread, 'id' | 'bot' | 'platform'>,
  { userKey, role, text, platformMessageId, isDeleted, formatted }: EntryDraft,
  { maxPerUser, retention, storeFormatted }: TranscriptPolicy,
  at: number,
  timestamp = at,
) {
  const entry: TranscriptEntry = {
    id: randomUUID(),
    userKey,
    role,
    text: maskTokens(text),
    platform,
    bot,
    threadId,
    timestamp,
  };
  if (platformMessageId !== undefined) entry.platformMessageId = platformMessageId;
  if (isDeleted) entry.isDeleted = true;
  if (storeFormatted && formatted !== undefined) entry.formatted = withoutTokens(formatted);
  return { type: 'transcribe', entry, at, keep: maxPerUser, expiresAt: at + retention } satisfies Change;
}
