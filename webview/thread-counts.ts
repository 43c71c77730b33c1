import type { Client } from '../gateway/api/client.ts';
import type { Overview } from '../gateway/api/overview.ts';
import type { ThreadInfo } from '../gateway/api/schemas.ts';
import { Emitter } from '../gateway/core/events.ts';

export interface Counts {
  unread: number;
  queued: number;
}

/** Outlasts the window, as the editor's workspace state does. */
interface Memory {
  get(key: string): Record<string, number> | undefined;
  update(key: string, value: Record<string, number>): unknown;
}

/** For each thread, the replies that no chat has shown yet, and the messages that wait for the bot. */
export class ThreadCounts {
  readonly changes = new Emitter<void>();
  /** By thread, the newest message that has been on the screen. */
  private seen?: Record<string, number>;
  private counted = new Map<string, Counts & { basis: string; lastId: number }>();
  private counting = Promise.resolve();

  constructor(
    private readonly link: { client: Client; overview: Overview },
    private readonly memory: Memory,
    private readonly memoryKey: string,
  ) {
    this.seen = memory.get(memoryKey);
    link.overview.changes.subscribe(() => this.countSoon());
  }

  of(threadId: string): Counts {
    const { unread = 0, queued = 0, lastId = 0 } = this.counted.get(threadId) ?? {};
    return { unread: lastId > this.seenIn(threadId) ? unread : 0, queued };
  }

  get unread(): number {
    return [...this.counted.keys()].reduce((sum, id) => sum + this.of(id).unread, 0);
  }

  markSeen(threadId: string, messageId: number): void {
    if (messageId <= this.seenIn(threadId)) return;
    this.remember({ ...this.seen, [threadId]: messageId });
    this.changes.emit();
    this.countSoon();
  }

  private seenIn(threadId: string): number {
    return this.seen?.[threadId] ?? 0;
  }

  private remember(seen: Record<string, number>): void {
    this.seen = seen;
    void this.memory.update(this.memoryKey, seen);
  }

  private countSoon(): void {
    // A gateway that is gone is reported elsewhere, and its return counts again.
    this.counting = this.counting.then(() => this.count()).catch(() => {});
  }

  private async count(): Promise<void> {
    const { threads } = this.link.overview;
    // What was said before this window first looked is history, not news.
    if (!this.seen)
      this.remember(Object.fromEntries(threads.map(({ id, lastMessage }) => [id, lastMessage?.id ?? 0])));
    const counted: typeof this.counted = new Map();
    let hasChanged = false;
    for (const thread of threads.filter((candidate) => this.mayHaveNews(candidate))) {
      const basis = `${thread.lastMessage?.id} ${thread.lastMessage?.delivery} ${thread.messageCount} ${this.seenIn(thread.id)}`;
      const known = this.counted.get(thread.id);
      hasChanged ||= known?.basis !== basis;
      counted.set(thread.id, known?.basis === basis ? known : { basis, ...(await this.read(thread)) });
    }
    hasChanged ||= counted.size !== this.counted.size;
    this.counted = counted;
    if (hasChanged) this.changes.emit();
  }

  private mayHaveNews({ id, lastMessage }: ThreadInfo): boolean {
    return (
      lastMessage !== undefined && (lastMessage.id > this.seenIn(id) || lastMessage.delivery === 'queued')
    );
  }

  private async read({ id, lastMessage }: ThreadInfo) {
    const { replies, queued } = await this.link.client('countMessages', { id, after_id: this.seenIn(id) });
    return { unread: replies, queued, lastId: lastMessage?.id ?? 0 };
  }
}
