import type { Change } from '../../core/changes.ts';
import { countLeading } from '../../core/history.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Store as CoreStore } from '../../core/state.ts';
import {
  KEYS_KEPT_MS,
  type Admission,
  type Batch,
  type Filing,
  type Lease,
  type Located,
  type Merger,
  type PageQuery,
  type Store,
} from './store.ts';

export type OpenRecord = Pick<CoreStore, 'state' | 'commit' | 'purge'> & {
  /** Resolves once every commit so far would outlast a power cut. */
  sync(): Promise<void>;
  close(): void;
};

/** What is kept besides threads, messages and transcripts, as settings named `kind/name`. */
type Note = { threadId: string } & (
  | { kind: 'address' }
  | { kind: 'seen'; at: number }
  | { kind: 'inbox'; platform: string; seq: number; body: string }
  | { kind: 'head'; platform: string; head: string; isUnfinished: boolean }
);

interface Work {
  platform: string;
  inbox: Map<number, string>;
  dueAt: number;
  token?: string;
}

const note = (name: string, value: Note): Change => ({
  type: 'setting',
  key: `${value.kind}/${name}`,
  value,
});
const unset = (key: string): Change => ({ type: 'unset', key });

/** A store for one process, over the gateway's own record. Its leases end with the process. */
export class LocalStore implements Store {
  private record!: OpenRecord;
  private readonly work = new Map<string, Work>();
  /** By thread, then by the platform's id. */
  private readonly ids = new Map<string, Map<string, number>>();
  private lastId = 0;
  private lastSeq = 0;

  constructor(
    readonly name: string,
    private readonly openRecord: (log: (text: string) => void) => Promise<OpenRecord>,
  ) {}

  async open(log: (text: string) => void): Promise<void> {
    this.record = await this.openRecord(log);
    this.work.clear();
    this.lastId = this.record.state.lastMessageId;
    for (const message of this.record.state.allMessages()) this.index(message);
    for (const [, value] of this.notes()) {
      if (value.kind === 'inbox') this.enqueue(value);
      if (value.kind === 'head' && value.isUnfinished) this.workOf(value);
    }
    this.forgetExpired();
  }

  async close(): Promise<void> {
    this.record.close();
  }

  async ping(): Promise<void> {}

  async admit(admission: Admission, isFollowed = false): Promise<string | undefined> {
    const threadId = this.addToInbox(admission);
    // A second copy waits too, since it is acknowledged although the first may not be synced yet.
    if (!isFollowed) await this.record.sync();
    return threadId;
  }

  async waiting(platform: string, limit: number): Promise<string[]> {
    const found: string[] = [];
    for (const [threadId, work] of this.work) {
      if (found.length === limit) break;
      if (work.platform === platform && work.dueAt <= Date.now()) found.push(threadId);
    }
    return found;
  }

  async claim({ threadId, token }: Lease, leaseMs: number): Promise<string | undefined> {
    const work = this.work.get(threadId);
    if (!work || work.dueAt > Date.now()) return undefined;
    Object.assign(work, { token, dueAt: Date.now() + leaseMs });
    return this.read('head', threadId)?.head ?? '';
  }

  async commit(lease: Lease, batch: Batch): Promise<boolean> {
    const work = this.work.get(lease.threadId);
    if (work?.token !== lease.token) return false;
    const messages = batch.messages.map(({ body }) => JSON.parse(body) as Message);
    const changes = [
      ...this.headChanges(lease, batch),
      ...messages.map((message) => this.upsert(message)),
      ...batch.filings.map(transcribe),
      ...batch.taken.map((seq) => unset(`inbox/${seq}`)),
    ];
    if (changes.length > 0) this.record.commit(changes);
    for (const message of messages) this.index(message);
    for (const seq of batch.taken) work.inbox.delete(seq);
    work.dueAt = Date.now() + batch.leaseMs;
    if (batch.leaseMs === 0) {
      // The thread goes to the back of the line.
      this.work.delete(lease.threadId);
      if (batch.isUnfinished || work.inbox.size > 0)
        this.work.set(lease.threadId, { ...work, token: undefined });
    }
    await this.record.sync();
    return true;
  }

  async readInbox(threadId: string, limit: number): Promise<{ seq: number; body: string }[]> {
    const items = [];
    for (const [seq, body] of this.work.get(threadId)?.inbox ?? [])
      if (items.push({ seq, body }) === limit) break;
    return items;
  }

  async nextId(): Promise<number> {
    return ++this.lastId;
  }

  async readMessages(threadId: string, { beforeId, beforeTime, limit }: PageQuery): Promise<string[]> {
    const { state } = this.record;
    const history = state.threads.has(threadId) ? state.history(threadId) : [];
    const end = countLeading(history, ({ id, timestamp }) => id < beforeId && timestamp < beforeTime);
    return history
      .slice(Math.max(0, end - limit), end)
      .map((message) => JSON.stringify(message))
      .toReversed();
  }

  async findId(threadId: string, platformId: string): Promise<number | undefined> {
    return this.ids.get(threadId)?.get(platformId);
  }

  async locate(name: string): Promise<Located | undefined> {
    const isThread = this.work.has(name) || this.record.state.threads.has(name);
    const threadId = isThread ? name : this.read('address', name)?.threadId;
    if (threadId === undefined) return undefined;
    return { threadId, head: this.read('head', threadId)?.head ?? '', hasWork: this.work.has(threadId) };
  }

  async merge(lease: Lease, { otherId, head, messages: rows }: Merger): Promise<boolean> {
    const { threadId, token } = lease;
    const { state } = this.record;
    if (this.work.get(threadId)?.token !== token || this.work.has(otherId) || !state.threads.has(otherId))
      return false;
    const messages = rows.map(({ body }) => JSON.parse(body) as Message);
    const notes = [...this.notes()].filter(([, value]) => value.threadId === otherId);
    // A history is in the order that its messages were added, so its end is taken out and added again.
    this.record.commit([
      { type: 'erase', threadIds: [otherId], messageIds: messages.map(({ id }) => id) },
      ...messages.map((message): Change => ({ type: 'message', message })),
      ...notes.map(([key, value]): Change =>
        value.kind === 'address' ? { type: 'setting', key, value: { ...value, threadId } } : unset(key),
      ),
      ...this.headChanges(lease, { head, isUnfinished: false }),
    ]);
    this.ids.delete(otherId);
    for (const message of messages) this.index(message);
    await this.record.sync();
    return true;
  }

  async erase(threadId: string): Promise<void> {
    const notes = [...this.notes()].filter(([, value]) => value.threadId === threadId);
    const threadIds = this.record.state.threads.has(threadId) ? [threadId] : [];
    this.record.commit([...notes.map(([key]) => unset(key)), { type: 'erase', threadIds, messageIds: [] }]);
    this.work.delete(threadId);
    this.ids.delete(threadId);
    this.record.purge();
  }

  async appendEntry(filing: Filing): Promise<void> {
    this.record.commit([transcribe(filing)]);
    await this.record.sync();
  }

  async readEntries(userKey: string): Promise<string[]> {
    const { expiresAt = 0, entries = [] } = this.record.state.transcripts.get(userKey) ?? {};
    return expiresAt > Date.now() ? entries.map((entry) => JSON.stringify(entry)) : [];
  }

  async deleteEntries(userKey: string): Promise<number> {
    const { expiresAt = 0, entries = [] } = this.record.state.transcripts.get(userKey) ?? {};
    if (entries.length === 0) return 0;
    this.record.commit([forgetTranscript(userKey)]);
    this.record.purge();
    return expiresAt > Date.now() ? entries.length : 0;
  }

  private addToInbox({ platform, addresses, key, body }: Admission): string | undefined {
    const known = addresses.map((address) => this.read('address', address)?.threadId);
    const threadId = known.find(Boolean) ?? (addresses[0] as string);
    if (this.read('seen', `${threadId}/${key}`)) return undefined;
    const item = { kind: 'inbox', threadId, platform, seq: this.lastSeq + 1, body } as const;
    this.record.commit([
      ...addresses
        .filter((_, index) => known[index] !== threadId)
        .map((address) => note(address, { kind: 'address', threadId })),
      note(`${threadId}/${key}`, { kind: 'seen', threadId, at: Date.now() }),
      note(String(item.seq), item),
    ]);
    this.enqueue(item);
    return threadId;
  }

  private headChanges(
    { platform, threadId }: Lease,
    { head, isUnfinished }: Pick<Batch, 'head' | 'isUnfinished'>,
  ): Change[] {
    const old = this.read('head', threadId);
    if (old?.head === head && old.isUnfinished === isUnfinished) return [];
    const { thread } = JSON.parse(head) as { thread: Thread };
    return [
      old ? { type: 'amend-thread', id: threadId, fields: thread } : { type: 'thread', thread },
      note(threadId, { kind: 'head', threadId, platform, head, isUnfinished }),
    ];
  }

  private upsert(message: Message): Change {
    const isKnown = this.record.state.findMessage(message.id);
    return isKnown
      ? { type: 'amend-message', id: message.id, fields: message }
      : { type: 'message', message };
  }

  private forgetExpired(): void {
    const now = Date.now();
    const old = [...this.notes()].filter(
      ([, value]) => value.kind === 'seen' && value.at < now - KEYS_KEPT_MS,
    );
    if (old.length > 0) this.record.commit(old.map(([key]) => unset(key)));
  }

  private enqueue(item: Extract<Note, { kind: 'inbox' }>): void {
    this.workOf(item).inbox.set(item.seq, item.body);
    this.lastSeq = Math.max(this.lastSeq, item.seq);
  }

  private workOf({ threadId, platform }: { threadId: string; platform: string }): Work {
    const work = this.work.get(threadId) ?? { platform, inbox: new Map(), dueAt: 0 };
    this.work.set(threadId, work);
    return work;
  }

  private index({ id, threadId, platformId }: Message): void {
    this.ids.set(threadId, (this.ids.get(threadId) ?? new Map()).set(platformId, id));
  }

  private notes(): Map<string, Note> {
    return this.record.state.settings as Map<string, Note>;
  }

  private read<Kind extends Note['kind']>(kind: Kind, name: string) {
    return this.notes().get(`${kind}/${name}`) as Extract<Note, { kind: Kind }> | undefined;
  }
}

const forgetTranscript = (user: string): Change => ({ type: 'erase', threadIds: [], messageIds: [], user });

function transcribe({ body, keep, ttlMs }: Filing): Change {
  const at = Date.now();
  return { type: 'transcribe', entry: JSON.parse(body), at, keep, expiresAt: at + ttlMs };
}
