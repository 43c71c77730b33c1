// The library's public types. Nothing here may lead to zod, which its users do not have.
import type { Entry, Handler, History, IdentityResolver, PlatformName } from '../../core/turns/turn.ts';
import type { StateAdapter } from '../stores/chat-sdk.ts';
import type { Store } from '../stores/store.ts';
import type { Arrival, Channel } from './channel.ts';

export interface TranscriptOptions {
  /** The default is 200. */
  maxPerUser?: number;
  /** The default is "30d". On a `StateAdapter` there is none, as in the Chat SDK. */
  retention?: string;
  storeFormatted?: boolean;
}

/** The settings of a handler bot in threadlab.json, and a few more. A duration is such as "90s" or "15m". */
export interface ContinuityOptions {
  handler: Handler;
  /** By default a user's key is their thread's id, such as "telegram:42". */
  identity?: IdentityResolver;
  /** By default `embeddedStore()`. */
  store?: Store;
  /** The author of the bot's messages. The default is "bot". */
  name?: string;
  freshnessWindow?: string;
  turnTimeout?: string;
  /** How long `close` lets running turns go on. The default is "5s". */
  stopTimeout?: string;
  threadHistory?: { maxMessages?: number; ttl?: string };
  /** The Telegram ids and phone numbers that get an answer. By default, all. */
  allow?: (string | number)[];
  help?: string;
  /** With `state`, transcripts are kept there and not in the store. */
  transcripts?: TranscriptOptions & { state?: StateAdapter };
  /** How long a silent replica keeps its threads. The default is "10s". */
  lease?: string;
  /** How many threads this replica works on at once. The default is 100. */
  concurrency?: number;
  /** By default, to stderr. Tokens are masked. */
  log?(text: string): void;
}

/** An entry that the Chat SDK wrote may be of any of its platforms. */
export type StoredEntry = Omit<Entry, 'platform'> & { platform: string };

/** Users' transcripts, from outside a turn. */
export interface UserTranscripts {
  append(entry: Omit<Entry, 'id' | 'timestamp'>): Promise<Entry>;
  /** The newest 50 that match, unless `limit` says otherwise, in append order. */
  list(query: {
    userKey: string;
    platforms?: (PlatformName | (string & {}))[];
    threadId?: string;
    roles?: Entry['role'][];
    limit?: number;
  }): Promise<StoredEntry[]>;
  count(query: { userKey: string }): Promise<number>;
  delete(query: { userKey: string }): Promise<{ deleted: number }>;
}

/** What a connector calls. */
export interface Inlet {
  /** Makes this the way out to its platform. Call it again when the channel becomes ready, or is replaced. */
  attach(channel: Channel): void;
  /** Resolves once the arrival is stored. If it rejects, do not acknowledge it to the platform. */
  receive(arrival: Arrival): Promise<void>;
  /** Stores it in its order, and keeps it in memory for as long as the store is down. */
  hold(arrival: Arrival): void;
  /** Resolves once all that is held is stored. Rejects if the store is down. */
  flush(): Promise<void>;
  /** For a step that cannot be undone. Rejects without it if the store is down or closing, and `close` waits for it. */
  whileOpen<Result>(step: () => Promise<Result>): Promise<Result>;
  log(text: string): void;
}

export interface Continuity {
  inlet: Inlet;
  transcripts: UserTranscripts;
  history(threadId: string): History;
  /** Removes a thread, and the whole transcript of each user key that its messages were filed under. */
  erase(threadId: string): Promise<void>;
  /** Lets running turns finish, and leaves the rest to the next start or another replica. */
  close(): Promise<void>;
}
