import { messageOf } from '../../core/errors.ts';

const RETRY_MS = 1000;

/** Items on their way into the store, in order. While the store is down they wait here. */
export class WriteBuffer<Item> {
  private readonly items = new Set<Item>();
  private flushing?: Promise<void>;
  private retry?: NodeJS.Timeout;
  private isStuck = false;

  constructor(
    private readonly store: (item: Item, isFollowed: boolean) => Promise<void>,
    private readonly log: (text: string) => void,
  ) {}

  add(item: Item): void {
    this.items.add(item);
    if (!this.retry) this.flushSoon();
  }

  async flush(): Promise<void> {
    while (this.items.size > 0)
      await (this.flushing ??= this.storeAll().finally(() => (this.flushing = undefined)));
  }

  private flushSoon(): void {
    this.flush().catch(() => {
      this.retry ??= setTimeout(() => {
        this.retry = undefined;
        this.flushSoon();
      }, RETRY_MS).unref();
    });
  }

  private async storeAll(): Promise<void> {
    try {
      const group = [...this.items];
      for (const item of group) {
        await this.store(item, item !== group.at(-1));
        this.items.delete(item);
      }
      this.isStuck = false;
    } catch (error) {
      if (!this.isStuck) this.log(`Messages are held back until they can be stored. ${messageOf(error)}`);
      this.isStuck = true;
      throw error;
    }
  }
}
