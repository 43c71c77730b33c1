import type { Change, Snapshot } from './changes.ts';
import { platformIdOf } from './message-text.ts';
import { Message } from './message.ts';
import { Marker, Thread, type Inbox } from './model.ts';
import { Delivery } from './user-events.ts';
import { belongsTo, withoutUser } from './user-key.ts';

type Transcript = Snapshot['transcripts'][number];

interface Queue extends Inbox {
  lastSeq: number;
  /** By `seq`, oldest first. */
  pending: Map<number, Delivery>;
}

const keyOf = ({ bot, platform }: Inbox, account = '') => JSON.stringify([bot, platform, account]);

/** The whole record, indexed in memory. It changes only through `apply`, so a journal can replay it. */
export class State {
  clockOffsetMs = 0;
  lastMessageId = 0;
  lastMarkerId = 0;
  readonly threads = new Map<string, Thread>();
  markers: Marker[] = [];
  readonly transcripts = new Map<string, Transcript>();
  /** What platforms remember about bots: tokens, commands and the like. */
  readonly settings = new Map<string, unknown>();
  private readonly messages = new Map<number, Message>();
  private readonly histories = new Map<string, Message[]>();
  private readonly queues = new Map<string, Queue>();
  /** By inbox and account. */
  private readonly currentThreads = new Map<string, Thread>();
  /** By inbox and by the account that each was opened on. */
  private readonly accountThreads = new Map<string, Thread[]>();

  static restore(snapshot: Snapshot): State {
    const state = new State();
    for (const { messages, ...thread } of snapshot.threads) {
      state.apply({ type: 'thread', thread });
      for (const message of messages) state.apply({ type: 'message', message });
    }
    for (const id of snapshot.currentThreadIds) state.makeCurrent(state.thread(id));
    state.markers = snapshot.markers;
    for (const { pending, ...queue } of snapshot.queues) {
      state.queues.set(keyOf(queue), { ...queue, pending: new Map() });
      for (const delivery of pending) state.apply({ type: 'enqueue', inbox: queue, delivery });
    }
    for (const transcript of snapshot.transcripts) state.transcripts.set(transcript.userKey, transcript);
    // Format 1 began without the flag on entries.
    for (const message of state.allMessages()) if (message.isDeleted) state.flagEntriesOf(message);
    for (const { key, value } of snapshot.settings) state.settings.set(key, value);
    state.clockOffsetMs = snapshot.clockOffsetMs;
    state.lastMessageId = Math.max(state.lastMessageId, snapshot.lastMessageId);
    state.lastMarkerId = snapshot.lastMarkerId;
    return state;
  }

  snapshot(): Snapshot {
    return {
      clockOffsetMs: this.clockOffsetMs,
      lastMessageId: this.lastMessageId,
      lastMarkerId: this.lastMarkerId,
      threads: [...this.threads.values()].map((thread) => ({ ...thread, messages: this.history(thread.id) })),
      currentThreadIds: [...new Set(Array.from(this.currentThreads.values(), ({ id }) => id))],
      markers: this.markers,
      queues: Array.from(this.queues.values(), (queue) => ({
        ...queue,
        pending: [...queue.pending.values()],
      })),
      transcripts: [...this.transcripts.values()],
      settings: [...this.settings].map(([key, value]) => ({ key, value })),
    };
  }

  /** Throws if the changes refer to something that is gone, as late work can after an erasure. */
  check(changes: Change[]): void {
    const added = new Set<unknown>();
    for (const change of changes) if (change.type === 'message') added.add(change.message.id);
    for (const change of changes) {
      if (change.type === 'thread') added.add(change.thread.id);
      if (change.type === 'amend-thread') this.thread(change.id);
      if (change.type === 'message' && !added.has(change.message.threadId))
        this.thread(change.message.threadId);
      if (change.type === 'amend-message' && !added.has(change.id)) this.message(change.id);
      if (change.type !== 'enqueue') continue;
      const { threadId, event } = change.delivery;
      this.thread(threadId);
      if ('messageId' in event && !added.has(event.messageId)) this.message(event.messageId);
    }
  }

  apply(change: Change): void {
    switch (change.type) {
      case 'thread': {
        const { thread } = change;
        const key = keyOf(thread, thread.account);
        this.threads.set(thread.id, thread);
        this.histories.set(thread.id, []);
        if (!this.accountThreads.get(key)?.push(thread)) this.accountThreads.set(key, [thread]);
        // A group that is opened at another's address takes its place.
        if (thread.group || !this.currentThreads.has(key)) this.makeCurrent(thread);
        break;
      }
      case 'message': {
        const { message } = change;
        this.history(message.threadId).push(message);
        this.messages.set(message.id, message);
        this.lastMessageId = Math.max(this.lastMessageId, message.id);
        if (message.role === 'user') this.makeCurrent(this.thread(message.threadId));
        break;
      }
      case 'marker':
        this.markers.push(change.marker);
        this.lastMarkerId = change.marker.id;
        break;
      case 'enqueue': {
        const { inbox, delivery } = change;
        this.thread(delivery.threadId);
        if ('messageId' in delivery.event) this.message(delivery.event.messageId);
        const queue = this.queue(inbox) ?? { ...inbox, lastSeq: 0, pending: new Map() };
        this.queues.set(keyOf(inbox), queue);
        queue.pending.set(delivery.seq, delivery);
        queue.lastSeq = Math.max(queue.lastSeq, delivery.seq);
        break;
      }
      case 'dequeue':
        this.queue(change.inbox)?.pending.delete(change.seq);
        break;
      case 'amend-message':
        Object.assign(this.message(change.id), change.fields);
        if (change.fields.isDeleted) this.flagEntriesOf(this.message(change.id));
        break;
      case 'amend-thread':
        Object.assign(this.thread(change.id), change.fields);
        break;
      case 'transcribe': {
        const { entry, at, keep, expiresAt } = change;
        const transcript: Transcript = this.transcripts.get(entry.userKey) ?? {
          userKey: entry.userKey,
          expiresAt,
          entries: [],
        };
        if (transcript.expiresAt <= at && transcript.entries.length > 0)
          Object.assign(transcript, { entries: [], expiredAt: transcript.expiresAt, isCut: undefined });
        transcript.expiresAt = expiresAt;
        const { entries } = transcript;
        if (entries.length >= keep) transcript.isCut = true;
        entries.push(entry);
        while (entries.length > keep) entries.shift();
        this.transcripts.set(entry.userKey, transcript);
        break;
      }
      case 'retranscribe': {
        const entry = this.transcripts
          .get(change.userKey)
          ?.entries.findLast(({ id }) => id === change.entryId);
        if (entry) entry.text = change.text;
        break;
      }
      case 'clear-transcript':
        this.transcripts.set(change.userKey, {
          userKey: change.userKey,
          expiresAt: 0,
          clearedUpTo: this.lastMessageId,
          entries: [],
        });
        break;
      case 'untranscribe': {
        const [transcript, ids] = [this.transcripts.get(change.userKey), new Set(change.entryIds)];
        if (!transcript) break;
        transcript.entries = transcript.entries.filter(({ id }) => !ids.has(id));
        if (transcript.entries.length === 0) transcript.isCut = transcript.expiredAt = undefined;
        break;
      }
      case 'erase':
        this.erase(new Set(change.threadIds), change.messageIds);
        if (change.user !== undefined) this.forget(change.user);
        break;
      case 'clock':
        if (change.repeatedFor !== undefined)
          this.putOffExpiry(change.offsetMs - this.clockOffsetMs, change.repeatedFor);
        this.clockOffsetMs = change.offsetMs;
        break;
      case 'setting':
        this.settings.set(change.key, change.value);
        break;
      case 'unset':
        this.settings.delete(change.key);
        break;
    }
  }

  thread(id: string): Thread {
    return this.threads.get(id) ?? missing(`thread ${id}`);
  }

  /** Oldest first. */
  history(threadId: string): Message[] {
    return this.histories.get(threadId) ?? missing(`thread ${threadId}`);
  }

  message(id: number): Message {
    return this.messages.get(id) ?? missing(`message ${id}`);
  }

  findMessage(id: number): Message | undefined {
    return this.messages.get(id);
  }

  /** For a state that holds only the end of a thread: an older message, to be quoted or amended. */
  recall(message: Message): void {
    if (!this.messages.has(message.id)) this.messages.set(message.id, message);
  }

  queue(inbox: Inbox): Queue | undefined {
    return this.queues.get(keyOf(inbox));
  }

  /** Threads can share a pinned account; the bot's sends go to the one that the user wrote in last. */
  currentThread(inbox: Inbox, account: string): Thread | undefined {
    return this.currentThreads.get(keyOf(inbox, account));
  }

  /** Oldest first. */
  threadsOn(inbox: Inbox, account: string): Thread[] {
    return [...(this.accountThreads.get(keyOf(inbox, account)) ?? [])];
  }

  allMessages(): Iterable<Message> {
    return this.messages.values();
  }

  /** Those of messages, and of settings with a `file`, such as an upload that is yet to be sent. */
  fileIds(): Set<string | undefined> {
    const kept = [...this.settings.values()].flatMap((value) => [
      fileOfSetting(value),
      mediaOfSetting(value),
    ]);
    return new Set([...this.filesOfMessages(), ...kept]);
  }

  private flagEntriesOf(deleted: Message): void {
    for (const entry of this.transcripts.get(deleted.userKey ?? '')?.entries ?? []) {
      if (entry.threadId === deleted.threadId && entry.platformMessageId === platformIdOf(deleted))
        entry.isDeleted = true;
    }
  }

  private filesOfMessages(): Set<string | undefined> {
    const ids = new Set<string | undefined>();
    for (const { media, paidMedia, attachments = [] } of this.messages.values()) {
      for (const each of [media, ...attachments]) ids.add(each?.file?.id);
      for (const item of paidMedia?.items ?? []) ids.add(item.media.file?.id);
    }
    return ids;
  }

  private putOffExpiry(durationMs: number, exceptBot: string): void {
    for (const transcript of this.transcripts.values()) transcript.expiresAt += durationMs;
    for (const { bot, pending } of this.queues.values())
      if (bot !== exceptBot) for (const delivery of pending.values()) delivery.at += durationMs;
  }

  private erase(threadIds: Set<string>, messageIds: number[]): void {
    const filesBefore = this.filesOfMessages();
    const touched = new Set(messageIds.map((id) => this.message(id).threadId));
    for (const id of messageIds) this.messages.delete(id);
    for (const id of touched)
      this.histories.set(
        id,
        this.history(id).filter((message) => this.messages.has(message.id)),
      );
    for (const id of threadIds) {
      for (const message of this.history(id)) this.messages.delete(message.id);
      this.histories.delete(id);
      this.threads.delete(id);
    }
    const filesLeft = this.filesOfMessages();
    for (const [key, value] of this.settings) {
      if (threadIds.has(threadOfSetting(value))) this.settings.delete(key);
      const file = fileOfSetting(value);
      if (file && filesBefore.has(file) && !filesLeft.has(file)) this.settings.delete(key);
    }
    for (const [key, { id }] of this.currentThreads) if (threadIds.has(id)) this.currentThreads.delete(key);
    for (const [key, threads] of this.accountThreads) {
      const left = threads.filter(({ id }) => !threadIds.has(id));
      if (left.length > 0) this.accountThreads.set(key, left);
      else this.accountThreads.delete(key);
    }
    for (const { pending } of this.queues.values()) {
      for (const { seq, threadId, event } of pending.values()) {
        if (threadIds.has(threadId) || ('messageId' in event && !this.messages.has(event.messageId)))
          pending.delete(seq);
      }
    }
    this.markers = this.markers.filter((marker) => !('threadId' in marker && threadIds.has(marker.threadId)));
  }

  /** Takes a user out of all that stays, wherever a schema has a `UserKey`. */
  private forget(user: string): void {
    for (const message of this.messages.values()) Object.assign(message, withoutUser(Message, message, user));
    // A group stays, so a field of it that names them goes alone.
    const fields = Object.entries(Thread.omit({ user: true }).shape);
    for (const thread of this.threads.values()) {
      for (const [name, schema] of fields) {
        if (name in thread) Reflect.set(thread, name, withoutUser(schema, Reflect.get(thread, name), user));
      }
    }
    for (const { pending } of this.queues.values()) {
      for (const delivery of pending.values())
        if (belongsTo(Delivery, delivery, user)) pending.delete(delivery.seq);
    }
    this.markers = this.markers.flatMap((marker) => withoutUser(Marker, marker, user) ?? []);
    for (const { userKey, entries, clearedUpTo } of this.transcripts.values()) {
      if (userKey === user || (entries.length === 0 && !clearedUpTo)) this.transcripts.delete(userKey);
    }
  }

  private makeCurrent(thread: Thread): void {
    this.currentThreads.set(keyOf(thread, thread.account), thread);
  }
}

const fileOfSetting = (value: unknown) => (value as { file?: { id?: string } } | null)?.file?.id;
/** Unlike a `file`, this stays when a message with the same bytes is erased. */
const mediaOfSetting = (value: unknown) => fileOfSetting((value as { media?: unknown } | null)?.media);
/** A setting with a `threadId`, such as a payment, is erased with that thread. */
const threadOfSetting = (value: unknown) => (value as { threadId?: string } | null)?.threadId ?? '';

function missing(what: string): never {
  throw new Error(`The record refers to ${what}, which it does not hold`);
}

export interface Store {
  readonly state: State;
  /** Stores all of the changes and applies them, or throws and does neither. */
  commit(changes: Change[]): void;
  /** Leaves nothing on disk that the state no longer holds. */
  purge(): void;
  /** Keeps a file's bytes, and gives the id to read them by. */
  saveFile(bytes: Uint8Array): string;
  readFile(id: string): Uint8Array | undefined;
}
