import pTimeout from 'p-timeout';
import type { ClockCalls, ClockState, TimerRun } from '../redirect/monitor-protocol.ts';

type Remote = { [Name in keyof ClockCalls]: (...args: Parameters<ClockCalls[Name]>) => Promise<unknown> };
type Order = 'holdTimers' | 'setLead' | 'markPollTimers' | 'releaseTimers';

/** The clock of one of a bot's processes. A process that has ended, or is blocked, gives no answers. */
export class ProcessClock {
  hasAnswered = false;
  /** It owes an answer that is overdue, so it is not asked again. */
  private isBlocked = false;

  constructor(
    readonly pid: number,
    private readonly remote: Remote,
  ) {}

  /** A blocked process obeys once it runs again. */
  tell<Name extends Order>(name: Name, ...args: Parameters<ClockCalls[Name]>): void {
    (this.remote[name] as (...args: unknown[]) => Promise<unknown>)(...args).catch(() => {});
  }

  look(background: string[], withinMs: number): Promise<ClockState | undefined> {
    return this.ask(() => this.remote.lookAtClock(background), withinMs);
  }

  run(untilLeadMs: number, ignored: string[], withinMs: number): Promise<TimerRun | undefined> {
    return this.ask(() => this.remote.runTimers(untilLeadMs, ignored), withinMs);
  }

  private async ask<Answer>(call: () => Promise<unknown>, milliseconds: number): Promise<Answer | undefined> {
    if (this.isBlocked) return undefined;
    const answer = call()
      .catch(() => undefined)
      .finally(() => ([this.isBlocked, this.hasAnswered] = [false, true]));
    const fallback = () => void (this.isBlocked = true);
    return (await pTimeout(answer, { milliseconds, fallback })) as Answer | undefined;
  }
}
