import { setTimeout as delay } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import { TurnRunner } from '../../core/turns/runner.ts';
import type { Handler } from '../../core/turns/turn.ts';
import type { Lease } from '../stores/store.ts';
import type { Arrival } from './channel.ts';
import { Sender } from './sender.ts';
import { takeIn } from './intake.ts';
import { findOtherThread, mergeThread } from './merge.ts';
import { Outlet } from './outlet.ts';
import { channelOf, type Replica } from './replica.ts';
import { WorkingSet } from './working-set.ts';

const INBOX_PAGE = 100;
/** It bounds the memory of a thread that never falls quiet, and gives other threads their go. */
const MAX_TAKEN = 500;

/** One replica's work on one thread, from its claim until the thread has no work, or must be left. */
export class ThreadWorker {
  private readonly set: WorkingSet;
  private takenCount = 0;
  /** Another thread of this user. The rest of the inbox waits for the claim after the two are merged. */
  private otherId?: string;
  private isLeaving = false;
  /** Settles once what waited in the inbox is in the record. */
  private intake: Promise<unknown> = Promise.resolve();
  private onWake = () => {};

  constructor(
    private readonly replica: Replica,
    private readonly lease: Lease,
    head: string,
  ) {
    this.set = new WorkingSet(replica, lease, head);
  }

  /** There may be something new in the inbox. */
  wake(): void {
    this.onWake();
  }

  leave(): void {
    this.isLeaving = true;
    this.wake();
  }

  /** If it rejects, the lease is left to run out, and the next claim goes on from what was stored. */
  async run(): Promise<void> {
    const { set, replica } = this;
    const sender = new Sender(replica, set);
    const outlet = new Outlet(replica, set, sender);
    await set.load();
    const heartbeat = this.startHeartbeat();
    let runner: TurnRunner | undefined;
    set.failed.addEventListener('abort', () => {
      runner?.close();
      this.wake();
    });
    try {
      const handle: Handler = (turn) => {
        sender.markRead(turn.message.platformMessageId);
        return replica.program.handle(turn);
      };
      // A message's deletion may be waiting behind it.
      const beforeTurn = async () => void (await this.intake);
      runner = new TurnRunner(set.core, { ...replica.program, handle, beforeTurn }, outlet);
      await this.work();
      const drained = runner.drain().then(() => outlet.idle());
      await pTimeout(drained, { milliseconds: replica.stopTimeout, message: false });
      runner.close(true);
      await this.merge();
      clearInterval(heartbeat);
      await set.release();
    } finally {
      clearInterval(heartbeat);
      runner?.close();
    }
  }

  private async work(): Promise<void> {
    const { set } = this;
    set.core.ledger.events.subscribe((event) => {
      if (event.type === 'message-changed' && !set.isUnfinished) this.wake();
    });
    while (!this.isLeaving) {
      const woken = new Promise<void>((resolve) => (this.onWake = resolve));
      await (this.intake = this.takeInbox());
      if (!set.isUnfinished) return;
      await woken;
      set.failed.throwIfAborted();
    }
  }

  private async takeInbox(): Promise<void> {
    while (!this.isLeaving && (await this.takePage()));
  }

  private async takePage(): Promise<boolean> {
    const { replica, set } = this;
    if (this.takenCount >= MAX_TAKEN || this.otherId) return false;
    const items = await replica.store.readInbox(this.lease.threadId, INBOX_PAGE);
    for (const { seq, body } of items) {
      const arrival = JSON.parse(body) as Arrival;
      this.otherId = await findOtherThread(replica.store, set, arrival);
      if (this.otherId) break;
      await takeIn(replica, set, seq, arrival);
    }
    this.takenCount += items.length;
    if (items.length > 0) await set.save();
    return items.length === INBOX_PAGE;
  }

  /** While the other thread has work, this one is given up after a pause, since the other may need its place. */
  private async merge(): Promise<void> {
    const { replica, set, otherId } = this;
    if (!otherId || this.isLeaving) return;
    if (!(await mergeThread(replica, set, otherId))) await delay(replica.beatMs);
  }

  private startHeartbeat(): NodeJS.Timeout {
    const { replica, set, lease } = this;
    let readyAt = Date.now();
    return setInterval(() => {
      // A failure ends the worker through `failed`.
      set.save().catch(() => {});
      if (channelOf(replica, lease.platform).isReady()) readyAt = Date.now();
      // Another replica may have the connection by now.
      if (Date.now() - readyAt > replica.leaseMs) this.leave();
      else this.wake();
    }, replica.beatMs);
  }
}
