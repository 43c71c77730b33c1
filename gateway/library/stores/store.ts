// What a store must do. It deals in JSON text, which only the core reads, and imports nothing.

/** The right to change one thread. A token is used for one claim. */
export interface Lease {
  platform: string;
  threadId: string;
  token: string;
}

/** Something that a platform has told the bot, to wait in its thread's inbox. */
export interface Admission {
  platform: string;
  /** They name one thread from now on: that of the first known one. A new thread's id is the first. */
  addresses: string[];
  /** The same for every delivery of one thing. */
  key: string;
  body: string;
}

export interface MessageRow {
  id: number;
  timestamp: number;
  platformId: string;
  body: string;
}

/** A transcript entry to append. The transcript keeps its newest `keep`, and lasts for `ttlMs` from now. */
export interface Filing {
  userKey: string;
  body: string;
  keep: number;
  ttlMs: number;
}

export interface Batch {
  /** What is known of the thread besides its messages. */
  head: string;
  /** New or changed, oldest first. */
  messages: MessageRow[];
  filings: Filing[];
  /** The inbox items that these changes take the place of. */
  taken: number[];
  /** Whether the thread has work left besides its inbox. */
  isUnfinished: boolean;
  /** How long the lease lasts from now. With 0 it is given up. */
  leaseMs: number;
}

/** Another thread of the same user, to become part of the leased one. */
export interface Merger {
  otherId: string;
  head: string;
  /** The joint history from the other thread's first message on, oldest first. */
  messages: MessageRow[];
}

export interface Located {
  threadId: string;
  head: string;
  /** Whether it is waiting or leased. */
  hasWork: boolean;
}

export interface PageQuery {
  beforeId: number;
  beforeTime: number;
  limit: number;
}

export interface TranscriptStore {
  appendEntry(filing: Filing): Promise<void>;
  /** Oldest first. */
  readEntries(userKey: string): Promise<string[]>;
  /** Gives how many there were. */
  deleteEntries(userKey: string): Promise<number>;
}

/** Each call is atomic, and none holds a lock once it has been answered. Leases run on the store's clock. */
export interface Store extends TranscriptStore {
  /** For error messages, such as "Redis". */
  readonly name: string;
  open(log: (text: string) => void): Promise<void>;
  /** How a server that was accepted can still lose a write, if that is known. */
  describeRisk?(): Promise<string | undefined>;
  close(): Promise<void>;
  ping(): Promise<void>;
  /**
   * Needs no lease. Gives the thread's id, or nothing if the thread has had this key. With `isFollowed`, the caller
   * admits another before it acknowledges this one, so one sync may serve both.
   */
  admit(admission: Admission, isFollowed?: boolean): Promise<string | undefined>;
  /** Threads that have work and no live lease, the longest waiting first. */
  waiting(platform: string, limit: number): Promise<string[]>;
  /** Gives the head of a waiting thread, which is "" at first. Gives nothing if it is not waiting. */
  claim(lease: Lease, leaseMs: number): Promise<string | undefined>;
  /** Does nothing and gives false if the lease has been given up or taken over. */
  commit(lease: Lease, batch: Batch): Promise<boolean>;
  /** Oldest first. */
  readInbox(threadId: string, limit: number): Promise<{ seq: number; body: string }[]>;
  /** Above every id that any message has had. */
  nextId(): Promise<number>;
  /** Newest first. */
  readMessages(threadId: string, query: PageQuery): Promise<string[]>;
  findId(threadId: string, platformId: string): Promise<number | undefined>;
  /** The thread with this id, or else the one that has it as an address. */
  locate(name: string): Promise<Located | undefined>;
  /** Removes the other thread, whose addresses pass to this one. Gives false if it has work, or the lease is lost. */
  merge(lease: Lease, merger: Merger): Promise<boolean>;
  /** Removes a thread, its addresses and its lease. */
  erase(threadId: string): Promise<void>;
}

/** WhatsApp keeps an undelivered message for 30 days, and Telegram for one. */
export const KEYS_KEPT_MS = 31 * 24 * 3_600_000;

export const DEFAULT_PREFIX = 'threadlab';

export interface SharedStoreOptions {
  /** Keeps one bot's record apart from another's. The default is "threadlab". */
  prefix?: string;
}

/** A resolver may give any string, and neither server takes a NUL or half a surrogate pair. */
export const escapeKey = (key: string) => JSON.stringify(key).slice(1, -1);

export const withEscapedKey = (filing: Filing): Filing => ({ ...filing, userKey: escapeKey(filing.userKey) });
