import PQueue from 'p-queue';

/** Runs work one at a time for a key, and side by side across keys. */
export class KeyedQueue {
  private readonly queues = new Map<string, PQueue>();

  /** A failure is its caller's, and the queue goes on. The work never starts inside the caller's own step. */
  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const queue = this.queues.get(key) ?? this.open(key);
    return queue.add(() => Promise.resolve().then(work));
  }

  async idle(): Promise<void> {
    await Promise.all(Array.from(this.queues.values(), (queue) => queue.onIdle()));
  }

  private open(key: string): PQueue {
    const queue = new PQueue({ concurrency: 1 });
    this.queues.set(key, queue);
    return queue.once('idle', () => this.queues.delete(key));
  }
}
