import { messageOf } from '../../core/errors.ts';
import type { Lease } from '../stores/store.ts';
import type { Replica } from './replica.ts';
import { ThreadWorker } from './thread-worker.ts';

/** Claims threads that have work, whoever stored it and whoever left it, and runs a worker on each. */
export class Dispatcher {
  private readonly workers = new Map<string, { worker?: ThreadWorker; ended: Promise<void> }>();
  private readonly timer: NodeJS.Timeout;
  private isSweeping = false;
  private isSweepDue = false;
  private isStoreDown = false;
  private isClosed = false;

  constructor(private readonly replica: Replica) {
    this.timer = setInterval(() => this.sweep(), replica.beatMs).unref();
  }

  /** This replica has just stored something for the thread. */
  wake(platform: string, threadId: string): void {
    const running = this.workers.get(threadId);
    if (running) running.worker?.wake();
    else if (this.replica.channels.get(platform)?.isReady()) this.start(platform, threadId);
  }

  sweep(): void {
    this.isSweepDue = true;
    if (!this.isSweeping) void this.sweepWhileDue();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    for (const { worker } of this.workers.values()) worker?.leave();
    await Promise.all(Array.from(this.workers.values(), ({ ended }) => ended));
  }

  private get room(): number {
    return this.isClosed ? 0 : this.replica.concurrency - this.workers.size;
  }

  private async sweepWhileDue(): Promise<void> {
    const { channels, store, program } = this.replica;
    this.isSweeping = true;
    try {
      while (this.isSweepDue) {
        this.isSweepDue = false;
        // Each platform in turn goes first, so that a flood on one does not starve the other.
        for (const [platform, channel] of new Map(channels)) {
          if (!channel.isReady() || this.room === 0) continue;
          const waiting = await store.waiting(platform, this.room);
          for (const threadId of waiting) this.start(platform, threadId);
          if (this.room === 0) moveToEnd(channels, platform);
          if (this.isStoreDown) program.log(`${store.name} is back.`);
          this.isStoreDown = false;
        }
      }
    } catch (error) {
      if (!this.isStoreDown && !this.isClosed) program.log(messageOf(error));
      this.isStoreDown = true;
    } finally {
      this.isSweeping = false;
    }
  }

  private start(platform: string, threadId: string): void {
    if (this.room === 0 || this.workers.has(threadId)) return;
    const ended = this.claimAndRun({ platform, threadId, token: crypto.randomUUID() }).then(
      () => {
        this.workers.delete(threadId);
        this.sweep();
      },
      (error: unknown) => {
        this.workers.delete(threadId);
        this.replica.program.log(`Thread ${threadId} is left for its next claim. ${messageOf(error)}`);
      },
    );
    this.workers.set(threadId, { ended });
  }

  private async claimAndRun(lease: Lease): Promise<void> {
    const head = await this.replica.store.claim(lease, this.replica.leaseMs);
    if (head === undefined) return;
    const worker = new ThreadWorker(this.replica, lease, head);
    Object.assign(this.workers.get(lease.threadId) ?? {}, { worker });
    if (this.isClosed) worker.leave();
    await worker.run();
  }
}

function moveToEnd<Value>(map: Map<string, Value>, key: string): void {
  const value = map.get(key) as Value;
  map.delete(key);
  map.set(key, value);
}
