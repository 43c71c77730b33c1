import { hash } from 'node:crypto';
import type { Change } from '../../core/changes.ts';
import { createCore, type Core } from '../../core/core.ts';
import { fail } from '../../core/errors.ts';
import { platformIdOf } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { PlatformRules } from '../../core/platform.ts';
import { State, type Store as CoreStore } from '../../core/state.ts';
import { KeyedQueue } from '../../core/turns/keyed-queue.ts';
import type { Filing, Lease } from '../stores/store.ts';
import type { Channel } from './channel.ts';
import { parseHead, type Head } from './head.ts';
import { channelOf, type Replica } from './replica.ts';
import { readTail, scan } from './stored-history.ts';
import { fileRest, toFiling } from './transcripts.ts';

/** Whether it was queued for the handler, and its turn has not ended. */
const isPending = ({ delivery, turn = 'running' }: Message) => delivery !== undefined && turn === 'running';

/**
 * The end of one leased thread, as a record that the gateway's core runs on. The core changes it at once, and
 * `save` takes the changes to the store, which refuses them if the lease has passed to another replica.
 * Nothing that the user or the handler can see happens before the `save` that it depends on.
 */
export class WorkingSet implements CoreStore {
  readonly state = new State();
  readonly core: Core;
  readonly thread: Thread;
  private readonly failure = new AbortController();
  private readonly queues = new KeyedQueue();
  private readonly files = new Map<string, Uint8Array>();
  private readonly changedIds = new Set<number>();
  private readonly filings: Filing[] = [];
  private readonly taken: number[] = [];
  private readonly head: Head;

  constructor(
    private readonly replica: Replica,
    private readonly lease: Lease,
    head: string,
  ) {
    this.head = parseHead(head, lease);
    this.thread = Object.assign(this.head.thread, { bot: replica.program.bot });
    this.state.apply({ type: 'thread', thread: this.thread });
    this.core = createCore({
      store: this,
      platforms: { [lease.platform]: rulesFor(channelOf(replica, lease.platform)) },
      directory: {
        userKeyOf: () => lease.threadId,
        nameOf: (user) => user,
        pinnedAccountOf: () => undefined,
        hasHandler: () => true,
      },
      transcriptPolicy: () => replica.transcriptPolicy,
      realNow: Date.now,
    });
  }

  /** Aborts once memory and the store may differ. The thread is then left as a crash would leave it. */
  get failed(): AbortSignal {
    return this.failure.signal;
  }

  get isUnfinished(): boolean {
    return this.core.deliveries.size(this.thread) > 0;
  }

  /** The key for what the bot sends outside a turn. */
  get userKey(): string | null {
    return this.replica.program.identity ? (this.head.userKey ?? null) : this.thread.id;
  }

  get aliases(): string[] {
    return (this.head.aliases ??= []);
  }

  get isMerged(): boolean {
    return this.head.isMerged === true;
  }

  async load(): Promise<void> {
    const { thread, state, replica, head } = this;
    // Before any turn, so that an adapter that takes no writes uses up none of its attempts.
    await fileRest(replica.transcripts, head.unfiled.splice(0));
    const tail = await readTail(
      replica.store,
      thread.id,
      replica.program.policy.threadHistory,
      head.pendingFrom,
    );
    for (const message of tail) state.apply({ type: 'message', message });
    const events = tail.filter(isPending).map(({ id }) => ({ kind: 'message' as const, messageId: id }));
    for (const change of this.core.deliveries.enqueue(thread, events)) state.apply(change);
  }

  commit(changes: Change[]): void {
    this.failed.throwIfAborted();
    this.state.check(changes);
    for (const change of changes) {
      if (change.type === 'transcribe') this.filings.push(toFiling(change));
      else this.state.apply(change);
      if (change.type === 'message') this.changedIds.add(change.message.id);
      if (change.type !== 'amend-message') continue;
      this.changedIds.add(change.id);
      if (change.fields.userKey !== undefined) this.head.userKey = change.fields.userKey;
    }
  }

  purge(): void {}

  /** The bytes are kept only until they are sent: the platform has them from then on. */
  saveFile(bytes: Uint8Array): string {
    const id = hash('sha256', bytes);
    this.files.clear();
    this.files.set(id, bytes);
    return id;
  }

  readFile(id: string): Uint8Array | undefined {
    return this.files.get(id);
  }

  /** The inbox item goes with the next save. Call it in the same tick as the change that it led to. */
  markTaken(seq: number): void {
    this.taken.push(seq);
  }

  /** Runs a step that records one message, with a new id. Ids rise in a thread, so these take turns. */
  withNewId<Result>(record: () => Result): Promise<Result> {
    return this.queues.run('ids', async () => {
      this.state.lastMessageId = (await this.orFail(this.replica.store.nextId())) - 1;
      return record();
    });
  }

  /** Any message of the thread, fetched if it is older than those held. */
  async find(id: number): Promise<Message | undefined> {
    if (this.state.findMessage(id)) return this.state.message(id);
    const { value } = await scan(this.replica.store, this.thread.id, { offsetId: id + 1, limit: 1 }).next();
    if (value?.id === id) this.state.recall(value);
    return this.state.findMessage(id);
  }

  async findByPlatformId(platformId: string): Promise<Message | undefined> {
    const held = this.state.history(this.thread.id).findLast((message) => message.platformId === platformId);
    if (held) return held;
    const id = await this.replica.store.findId(this.thread.id, platformId);
    return id === undefined ? undefined : this.find(id);
  }

  /** Stores every change so far, and renews the lease. Resolving proves that this replica still holds it. */
  save(): Promise<void> {
    return this.queues.run('saves', () => this.orFail(this.write(this.replica.leaseMs)));
  }

  /** Files what an adapter is still owed, so that the next save leaves nothing for a later claim to file again. */
  async settleFilings(): Promise<void> {
    if (this.replica.transcripts !== this.replica.store) await this.save();
  }

  /** Stores the joint history of two threads. The messages held here are then out of date, so release it next. */
  merge(otherId: string, otherResets: number[], messages: Message[]): Promise<boolean> {
    return this.queues.run('saves', async () => {
      this.failed.throwIfAborted();
      const resets = [...this.thread.resets, ...otherResets].toSorted((a, b) => a - b);
      const head = JSON.stringify({
        ...this.head,
        thread: { ...this.thread, resets },
        isMerged: true,
      } satisfies Head);
      const merger = { otherId, head, messages: messages.map(toRow) };
      if (!(await this.orFail(this.replica.store.merge(this.lease, merger)))) return false;
      this.thread.resets = resets;
      this.head.isMerged = true;
      return true;
    });
  }

  async release(): Promise<void> {
    await this.settleFilings();
    await this.queues.run('saves', () => this.orFail(this.write(0)));
  }

  private async write(leaseMs: number): Promise<void> {
    this.failed.throwIfAborted();
    const { store, transcripts } = this.replica;
    const { unfiled } = this.head;
    if (transcripts !== store) unfiled.push(...this.filings.splice(0));
    const messages = Array.from(this.changedIds, (id) => toRow(this.state.message(id)));
    this.changedIds.clear();
    const isHeld = await store.commit(this.lease, {
      head: JSON.stringify({ ...this.head, pendingFrom: this.oldestPendingId() } satisfies Head),
      messages,
      filings: this.filings.splice(0),
      taken: this.taken.splice(0),
      isUnfinished: this.isUnfinished || unfiled.length > 0,
      leaseMs,
    });
    if (!isHeld) {
      fail(
        'lease_lost',
        'Another replica has taken the thread over, or it was erased.',
        'If this replica was only slow, give it a longer "lease".',
      );
    }
    if (leaseMs > 0) for (const filing of unfiled.splice(0)) await transcripts.appendEntry(filing);
  }

  private oldestPendingId(): number | undefined {
    const [oldest] = this.core.deliveries.pending(this.thread);
    return oldest?.event.kind === 'message' ? oldest.event.messageId : undefined;
  }

  private async orFail<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      this.failure.abort(error);
      throw error;
    }
  }
}

function toRow(message: Message) {
  const { id, timestamp } = message;
  return { id, timestamp, platformId: platformIdOf(message), body: JSON.stringify(message) };
}

function rulesFor({ maxTextLength, maxCaptionLength, captionless, markRead }: Channel): PlatformRules {
  return {
    maxTextLength,
    maxCaptionLength,
    captionless,
    hasReadReceipts: markRead !== undefined,
    echoesOwnMessages: true,
    retentionMs: () => Infinity,
    newAccount: () => fail('invalid_request', 'Only the platform makes accounts.', 'Wait for a message.'),
  };
}
