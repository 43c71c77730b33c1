// What a handler sees. It imports no package, so that the published types need none.
import type { PlatformName } from '../platform-ids.ts';

export type { PlatformName };
export type MediaKind =
  'photo' | 'video' | 'animation' | 'audio' | 'voice' | 'video_note' | 'sticker' | 'document';

export interface ChatMessage {
  /** Never reused, so it still names this message after any restart. */
  id: number;
  platformMessageId: string;
  threadId: string;
  role: 'user' | 'assistant';
  /** The user's name, or the bot's. */
  author: string;
  /** The text or the caption. Without either, a label such as "[photo]". */
  text: string;
  /** Milliseconds, comparable with `Date.now()`. */
  timestamp: number;
  replyTo?: number;
  /** It has been deleted from the chat. Only `history` gives such messages. */
  isDeleted?: boolean;
  /** `kind` is a MediaKind, or another such as "location", whose `name` sums it up. */
  media?: { kind: string; name?: string; mimeType?: string; url?: string };
}

export interface ReplyOptions {
  /** The id of the message to quote. */
  replyTo?: number;
  /** Sends a file, with the text as its caption. The simulator shows a URL, and only a real platform fetches it. */
  media?: { kind: MediaKind; name?: string; mimeType?: string } & ({ data: Uint8Array } | { url: string });
}

/** The whole thread, across sessions. Results are the newest that match, oldest first. */
export interface History {
  /** `limit` is 30, up to 1,000. To go further back, pass the first result's `id` or `timestamp`. */
  read(query?: {
    limit?: number;
    before?: string | number | Date;
    offsetId?: number;
  }): Promise<ChatMessage[]>;
  /** Finds the text as it is written, in any letter case, on both sides. */
  search(text: string, query?: { limit?: number; offsetId?: number }): Promise<ChatMessage[]>;
}

export interface Entry {
  id: string;
  userKey: string;
  role: 'user' | 'assistant' | 'system';
  text: string;
  platform: PlatformName;
  threadId: string;
  timestamp: number;
  platformMessageId?: string;
  /** Its message has been deleted from the chat. */
  isDeleted?: boolean;
  /** Kept only with `storeFormatted`. */
  formatted?: unknown;
}

/** A user's messages with this bot, across platforms and threads. `userKey` defaults to the turn's. */
export interface Transcripts {
  /** Both sides are appended for you; this is for notes such as a summary. Null if there is no key. */
  append(
    entry: Pick<Entry, 'role' | 'text'> & Partial<Pick<Entry, 'userKey' | 'platformMessageId' | 'formatted'>>,
  ): Promise<Entry | null>;
  /** The newest 50 that match, unless `limit` says otherwise, in append order. */
  list(query?: {
    userKey?: string | null;
    platforms?: PlatformName[];
    threadId?: string;
    roles?: Entry['role'][];
    limit?: number;
  }): Promise<Entry[]>;
  count(query?: { userKey?: string | null }): Promise<number>;
  delete(query?: { userKey?: string | null }): Promise<{ deleted: number }>;
}

export interface Turn {
  message: ChatMessage;
  platform: PlatformName;
  threadId: string;
  /** Null if the resolver gave none. */
  userKey: string | null;
  /** 2 after a transient failure or a crash. */
  attempt: 1 | 2;
  /** Aborts when the user stops the turn, or when it runs out of time. */
  signal: AbortSignal;
  /** The session's recent messages, oldest first, ending with `message`. */
  context: ChatMessage[];
  /** The replies that the first attempt sent. Empty on the first. */
  sent: ChatMessage[];
  history: History;
  transcripts: Transcripts;
  /** Long text is split, and the last part is returned. What the first attempt sent is not sent again. */
  reply(text: string, options?: ReplyOptions): Promise<ChatMessage>;
  /** Reacts to a message of this thread, by default the turn's. */
  react(emoji: string, messageId?: number): Promise<void>;
  /** Says that no answer is meant. Otherwise a turn that sends nothing counts as failed. */
  staySilent(): Promise<void>;
}

/** A handler module's default export. */
export type Handler = (turn: Turn) => void | Promise<void>;

export interface IdentityContext {
  platform: PlatformName;
  /** `id` is the account on the platform, and `configuredKey` is what the default resolver gives. */
  author: { id: string; name: string; configuredKey: string | null };
  message: ChatMessage;
}

/** A handler module's optional `identity` export. Null or "" means no key and no transcript entry. */
export type IdentityResolver = (
  context: IdentityContext,
) => string | null | undefined | Promise<string | null | undefined>;
