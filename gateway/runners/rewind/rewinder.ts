import { once } from 'node:events';
import type { Services } from '../../actions/route.ts';
import type { Rewind, Rewinds } from '../../api/rewinds.ts';
import { problemOf, refuse } from '../../core/errors.ts';
import { maskAll } from '../../core/secrets.ts';
import { attachDriver, type LiveGateway } from '../live/attach.ts';
import { startClean } from './clean-start.ts';
import { planRewind, type Plan } from './plan.ts';
import { Replay, type Progress } from './replay.ts';

/** After this, the replay goes on though the bot is still at work. */
const STEP_TIMEOUT = '30s';

interface Running {
  cancel: AbortController;
  ended?: Promise<void>;
}

/** Rewinds the chats of a workspace's gateway, one at a time, since its bots share their files. */
export class Rewinder implements Rewinds {
  latest: Rewind | undefined;
  private running?: Running;
  /** A stopped rewind leaves its start to end by itself, since that can take long, as at a breakpoint. */
  private starting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly gateway: LiveGateway,
    private readonly services: Services,
  ) {
    // What it tells of a chat must not outlast that chat's erasure.
    gateway.events.subscribe(({ type }) => {
      if (type !== 'erased' || !this.latest || gateway.state.findMessage(this.latest.from.messageId)) return;
      this.running?.cancel.abort();
      this.publish(undefined);
    });
  }

  async begin(threadId: string, messageId: number) {
    if (this.running) refuse('Another chat is being replayed.', 'Wait for it, or stop it.');
    const running: Running = (this.running = { cancel: new AbortController() });
    const plan = await planRewind(this.services, this.gateway.client, threadId, messageId).catch(
      (error: unknown) => {
        this.running = undefined;
        throw error;
      },
    );
    const rewind: Rewind = {
      bot: plan.recording.thread.bot,
      from: { threadId, messageId },
      state: 'running',
      stepCount: plan.turns.length,
      doneCount: 0,
      skipped: [],
      notes: plan.notes,
    };
    this.publish(rewind);
    const update = (changed: Partial<Rewind>) => {
      Object.assign(rewind, changed);
      if (this.latest === rewind) this.publish(rewind);
    };
    const progress: Progress = {
      update,
      note: (text) => update({ notes: [...new Set([...rewind.notes, maskAll(text)])] }),
      skip: (text) => update({ skipped: [...rewind.skipped, maskAll(text)] }),
    };
    const { signal } = running.cancel;
    running.ended = this.run(plan, progress, signal)
      .then(
        () => ({ state: 'finished' }) as const,
        (error: unknown) =>
          signal.aborted
            ? ({ state: 'stopped' } as const)
            : ({ state: 'failed', problem: problemOf(error) } as const),
      )
      .then((ending) => {
        this.running = undefined;
        update(ending);
      });
    return { rewind, ended: running.ended };
  }

  async end(): Promise<void> {
    if (!this.running) return this.publish(undefined);
    this.running.cancel.abort();
    return this.running.ended;
  }

  private async run(plan: Plan, progress: Progress, signal: AbortSignal): Promise<void> {
    const { gateway, services } = this;
    const { bot, platform, user } = plan.recording.thread;
    signal.throwIfAborted();
    const start = () =>
      signal.aborted ? undefined : startClean(services, gateway.client, plan, progress.note);
    this.starting = this.starting.then(start, start);
    await Promise.race([this.starting, once(signal, 'abort')]);
    signal.throwIfAborted();
    const { debug } = services.supervisor.bot(bot);
    const { users, ...rest } = services.workspace.config;
    // A step that names nobody is the first user's.
    const config = {
      ...rest,
      users: users.toSorted((a, b) => Number(b.key === user) - Number(a.key === user)),
    };
    const driver = await attachDriver(gateway, bot, {
      config,
      platform,
      timeout: STEP_TIMEOUT,
      debug,
      signal,
    });
    try {
      for (const thread of services.core.groups.all({ bot, platform }))
        driver.participants.onEvent({ type: 'thread', thread });
      await new Replay(services, driver, plan, progress).run();
    } finally {
      await driver.close();
    }
  }

  private publish(rewind: Rewind | undefined): void {
    this.latest = rewind;
    this.gateway.events.emit({ type: 'rewind', rewind });
  }
}
