import type { Core } from '../core.ts';
import type { Message, TurnState } from '../message.ts';
import { Platform } from '../model.ts';
import type { Delivery } from '../user-events.ts';
import { commandIn, NOTICES } from './commands.ts';
import { endTurn } from './ending.ts';
import { stackOf } from './failures.ts';
import { judgeArrival, type Verdict } from './gates.ts';
import { resolveIdentity, storeIdentity } from './identity.ts';
import { KeyedQueue } from './keyed-queue.ts';
import type { Job, Program } from './program.ts';
import { notify, takeTurn } from './recovery.ts';
import { wholeRecord, type Surroundings } from './surroundings.ts';

interface Task {
  job: Job;
  seq: number;
  verdict: Verdict;
  controller: AbortController;
}

const orderOf = ({ event }: Delivery) => (event.kind === 'message' ? event.messageId : 0);

/**
 * Feeds a bot's queues to its handler for as long as the bot is up. A message leaves its queue only when
 * its turn has ended, so the next runner takes up whatever this one leaves.
 */
export class TurnRunner {
  /** Unfinished, by message id, oldest first. */
  private readonly tasks = new Map<number, Task>();
  private readonly turnsByThread = new KeyedQueue();
  private readonly entriesByUser = new KeyedQueue();
  private readonly suspects = new KeyedQueue();
  private readonly closing = new AbortController();
  private readonly unsubscribe: () => void;
  private isDraining = false;

  constructor(
    private readonly core: Core,
    private readonly program: Program,
    private readonly surroundings: Surroundings = wholeRecord(core),
  ) {
    const backlog = Platform.options.flatMap((platform) => [
      ...core.deliveries.pending({ bot: program.bot, platform }),
    ]);
    for (const delivery of backlog.toSorted((a, b) => orderOf(a) - orderOf(b))) this.accept(delivery);
    this.unsubscribe = core.ledger.arrivals.subscribe(({ inbox, delivery }) => {
      if (inbox.bot === program.bot) this.accept(delivery);
    });
    const unwatch = core.ledger.events.subscribe(({ type }) => {
      if (type !== 'erased') return;
      for (const { job, controller } of this.tasks.values()) if (!this.isLive(job)) controller.abort();
    });
    this.closing.signal.addEventListener('abort', unwatch);
  }

  get hasRunningTurn(): boolean {
    return [...this.tasks.values()].some(({ job }) => job.message.turn === 'running');
  }

  /** Ends the thread's oldest unfinished turn, silently. Says whether there was one. */
  stopTurn(threadId: string): boolean {
    for (const { job, verdict, controller } of this.tasks.values()) {
      if (job.thread.id !== threadId || verdict !== 'turn' || job.signal.aborted || commandIn(job.message))
        continue;
      controller.abort();
      return true;
    }
    return false;
  }

  /** Starts no more turns, and settles once those that are running have ended. */
  drain(): Promise<void> {
    this.unsubscribe();
    this.isDraining = true;
    return this.turnsByThread.idle();
  }

  /** Records nothing more, as if the process had died. A graceful stop uses up no turn's last attempt. */
  close(isGraceful = false): void {
    for (const { job } of isGraceful ? this.tasks.values() : []) {
      if (job.message.attempts === 2)
        void this.step(job, async () => this.amend(job.message, { attempts: 1 }));
    }
    this.unsubscribe();
    this.closing.abort();
    for (const { controller } of this.tasks.values()) controller.abort();
  }

  private accept(delivery: Delivery): void {
    const { core, surroundings, program } = this;
    const { seq, threadId, event } = delivery;
    // Only a bot that had a command until now has other events queued.
    if (event.kind !== 'message')
      return core.deliveries.remove(core.threads.get(threadId), [delivery], 'dropped');
    const { messageId } = event;
    const message = core.ledger.state.message(messageId);
    const thread = core.threads.get(message.threadId);
    const controller = new AbortController();
    const job: Job = { core, surroundings, program, thread, message, signal: controller.signal };
    const task = { job, seq, controller, verdict: this.judge(job) };
    // It cannot wait its turn behind the turn that it is to stop.
    const isNewStop = message.delivery === 'queued' && commandIn(message) === 'stop';
    if (isNewStop && task.verdict !== 'ignored') this.stopTurn(thread.id);
    this.tasks.set(messageId, task);

    // Resolvers run side by side, but a user's entries are appended in the order of their messages.
    const needsKey = task.verdict !== 'ignored' && message.userKey === undefined;
    const key = needsKey ? resolveIdentity({ ...job, signal: this.closing.signal }) : undefined;
    const received = this.entriesByUser.run(thread.user, () =>
      this.step(job, async () => {
        const userKey = await key;
        if (!this.isLive(job)) return;
        if (message.delivery === 'queued') this.amend(message, { delivery: 'delivered' });
        if (userKey !== undefined) storeIdentity(job, userKey);
      }),
    );
    void this.turnsByThread.run(thread.id, async () => {
      await received;
      const run = () =>
        this.step(job, async () =>
          this.isDraining ? undefined : this.finish(task, await this.handle(task)),
        );
      // One at a time, or the message that caused the crash would cut off the others' last attempts too.
      await (program.isAfterCrash && message.attempts === 1 ? this.suspects.run('', run) : run());
      this.tasks.delete(messageId);
    });
  }

  private judge({ core, program, thread, message }: Job): Verdict {
    // It has been read, so it is owed an answer however long the bot was down.
    if (message.attempts) return 'turn';
    if (message.isDeleted) return 'ignored';
    const arrival = {
      isOwnEcho: message.role === 'assistant',
      sender: [thread.user, thread.account],
      timestamp: message.sentAt ?? message.timestamp,
    };
    return judgeArrival(arrival, program.policy, core.clock.now());
  }

  private async handle({ job, verdict }: Task): Promise<TurnState> {
    const { core, program, thread, message } = job;
    if (message.isDeleted) return message.attempts ? 'stopped' : 'ignored';
    const command = verdict === 'ignored' ? undefined : commandIn(message);
    if (command === 'reset' && !thread.resets.includes(message.id))
      core.threads.reset(thread, true, message.id);
    if (verdict !== 'turn') return verdict;
    if (!command) return takeTurn(job);
    if (command === 'reset') await notify(job, NOTICES.reset);
    if (command === 'help')
      await notify(job, [program.policy.help, NOTICES.help].filter(Boolean).join('\n\n'));
    return 'done';
  }

  private finish({ job, seq }: Task, turn: TurnState): void {
    if (this.isLive(job)) endTurn(this.core, job.thread, job.message.id, seq, turn);
  }

  private amend({ id }: Message, fields: Partial<Message>): void {
    this.core.ledger.commit({ type: 'amend-message', id, fields });
  }

  /** If the store fails, the message stays queued for the next start, and the thread goes on. */
  private async step(job: Job, work: () => Promise<void>): Promise<void> {
    try {
      if (this.isLive(job)) await work();
    } catch (error) {
      this.program.log(
        `Message ${job.message.id} in thread ${job.thread.id} stays queued: ${stackOf(error)}`,
      );
    }
  }

  private isLive({ message }: Job): boolean {
    return !this.closing.signal.aborted && this.core.ledger.state.findMessage(message.id) !== undefined;
  }
}
