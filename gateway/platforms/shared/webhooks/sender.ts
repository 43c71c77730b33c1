import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import type { Core } from '../../../core/core.ts';
import type { Inbox } from '../../../core/model.ts';
import type { Delivery } from '../../../core/user-events.ts';
import { Backoff } from './backoff.ts';
import type { Answer, Failure } from './post.ts';
import type { Posting } from './poster.ts';

/** How a platform delivers. */
export interface DeliveryRules {
  maxConnections: number;
  /** Deliveries with one key are posted in order, in a queue of their own. Those queues run side by side. */
  queueKeyOf(delivery: Delivery): string;
  /** Whether a delivery that the bot answers with an error holds up those with its key. One that finds no bot always does. */
  refusalsHoldQueue: boolean;
  post(delivery: Delivery, signal: AbortSignal): Promise<Posting>;
  /** The delivery is confirmed. The next with its key waits for this, so that replies keep their order. */
  onAnswer(answer: Answer): Promise<unknown>;
  onFailure(failure: Failure): void;
  onCrash(error: unknown): void;
}

/** Posts a bot's queue to one target, until it is stopped. The queue is all that has to outlive it. */
export class Sender {
  private readonly keyedQueues = new Map<string, Delivery[]>();
  private readonly slots: PQueue;
  /** What ends each wait for a retry. */
  private readonly pauses = new Set<() => void>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly core: Core,
    private readonly inbox: Inbox,
    private readonly rules: DeliveryRules,
  ) {
    this.slots = new PQueue({ concurrency: rules.maxConnections });
    setMaxListeners(0, this.stopping.signal);
  }

  get isPosting(): boolean {
    return this.slots.pending > 0;
  }

  add(delivery: Delivery): void {
    const key = this.rules.queueKeyOf(delivery);
    const waiting = this.keyedQueues.get(key);
    if (waiting) return void waiting.push(delivery);
    this.keyedQueues.set(key, [delivery]);
    // Not inside the commit that queued it.
    queueMicrotask(() => void this.drain(key));
  }

  retryNow(): void {
    for (const resume of this.pauses) resume();
  }

  /** What is being posted stays queued. */
  stop(): void {
    this.stopping.abort();
    this.retryNow();
  }

  private async drain(key: string): Promise<void> {
    // The loop also reaches what is added while it runs.
    for (const delivery of this.keyedQueues.get(key) ?? []) {
      await new Promise<void>((letNextGo) => void this.deliver(delivery, letNextGo).then(letNextGo));
    }
    this.keyedQueues.delete(key);
  }

  private async deliver(delivery: Delivery, letNextGo: () => void): Promise<void> {
    const backoff = new Backoff();
    while (this.isOwed(delivery)) {
      try {
        const failure = await this.slots.add(() => this.attempt(delivery));
        if (!failure) return;
        if (failure.status !== undefined && !this.rules.refusalsHoldQueue) letNextGo();
        const waitMs = backoff.nextMs(failure.retryAfterSeconds);
        if (!this.expire(delivery, waitMs)) await this.pause(waitMs);
      } catch (error) {
        // The store has failed. The update is still queued, and the disk may have room later.
        this.rules.onCrash(error);
        await this.pause(backoff.nextMs());
      }
    }
  }

  private async attempt(delivery: Delivery): Promise<Failure | undefined> {
    if (!this.isOwed(delivery) || this.expire(delivery, 0)) return undefined;
    const { signal } = this.stopping;
    const outcome = await this.rules.post(delivery, signal);
    if (signal.aborted) return undefined;
    if ('error' in outcome) {
      this.rules.onFailure(outcome);
      return outcome;
    }
    if (this.isOwed(delivery)) this.core.deliveries.remove(this.inbox, [delivery], 'delivered');
    for (const answer of outcome) await this.rules.onAnswer(answer);
    return undefined;
  }

  /** An erasure or an advance of the clock takes updates out of the queue without a word to the sender. */
  private isOwed({ seq }: Delivery): boolean {
    const queue = this.core.ledger.state.queue(this.inbox);
    return !this.stopping.signal.aborted && queue?.pending.has(seq) === true;
  }

  /** Gives an update up if it would not last until its next attempt. */
  private expire(delivery: Delivery, waitMs: number): boolean {
    const { deliveries } = this.core;
    const isTooLate = deliveries.isExpired(this.inbox, { ...delivery, at: delivery.at - waitMs });
    if (isTooLate) deliveries.remove(this.inbox, [delivery], 'expired');
    return isTooLate;
  }

  private async pause(durationMs: number): Promise<void> {
    if (this.stopping.signal.aborted) return;
    await new Promise<void>((resolve) => {
      const resume = () => {
        cancel();
        this.pauses.delete(resume);
        resolve();
      };
      const cancel = this.core.clock.after(durationMs, resume);
      this.pauses.add(resume);
    });
  }
}
