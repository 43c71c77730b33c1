import prettyMs from 'pretty-ms';
import { parseDuration } from '../core/duration.ts';
import type { Problem } from '../core/errors.ts';
import type { Fault } from '../network/faults/schema.ts';
import type { BotMonitor, Ending, Finishing, Wait } from './monitor.ts';
import { LEAST_QUIET_MS, type Pace } from './pace.ts';

const DEFAULT_TIMEOUT = '10s';

/** How long a step, or by default a whole run, waits. */
export interface Patience {
  timeout?: string;
  quiet?: string;
  /** It is no failure if the time runs out, so it may do so under a debugger too. */
  optional?: boolean;
}

/** The bot did not do what a step expected. */
export class Unmet extends Error {
  constructor(
    message: string,
    readonly expected: string,
    readonly actual: string,
    /** Why the bot did not start, if that is the cause. */
    readonly problem?: Problem,
  ) {
    super(message);
  }
}

type Test = () => unknown;

/** Under such a fault, a sound bot may leave an event unconfirmed in order to get it again. */
const isWorthRetrying = (fault: Fault) =>
  fault.hits > 0 && fault.kind !== 'withhold' && !(fault.kind === 'refuse' && fault.status === 403);

/** The waits that steps make, each as long as the step and the run allow, and the words for how one ended. */
export class Waiter {
  constructor(
    readonly monitor: BotMonitor,
    private readonly pace: Pace,
    private readonly bot: { name: string; handler?: string },
    private readonly defaults: Patience & {
      isDebugging: boolean;
      skipsSleeps?: boolean;
      givesUpEarly?: boolean;
    },
  ) {}

  timeoutMs({ timeout, optional }: Patience = {}): number {
    if (this.defaults.isDebugging && !optional) return Infinity;
    return parseDuration(timeout ?? this.defaults.timeout ?? DEFAULT_TIMEOUT)!;
  }

  /** The quiet time, where the step or the run sets one. */
  quietMs({ quiet = this.defaults.quiet }: Patience = {}): number | undefined {
    return quiet === undefined ? undefined : parseDuration(quiet);
  }

  /** Until the test passes, or the bot can send nothing more. */
  forOutput(until: Test, patience?: Patience): Promise<Ending> {
    const finishing = this.defaults.givesUpEarly ? this.finishing({}) : undefined;
    return this.wait({ until, finishing, isForOutput: true }, patience);
  }

  /** Until the test passes, or the bot seems to have finished. No verdict may rest on this. */
  forPause(until?: Test): Promise<Ending> {
    return this.wait({ until, finishing: this.finishing({}) });
  }

  /** Until the test passes, or the bot has really finished. */
  forEnd(until?: Test, patience: Patience = {}): Promise<Ending> {
    const finishing = { ...this.finishing(patience), isProof: true };
    return this.wait({ until, finishing }, patience);
  }

  /** The same, but a bot that only sends on a schedule, and so never finishes, counts as finished at the timeout. */
  async forEndOrSchedule(patience: Patience): Promise<Ending> {
    const { monitor } = this;
    const ending = await this.forEnd(undefined, patience);
    if (ending !== 'timed-out' || (monitor.queued > 0 && !monitor.faults.some(isWorthRetrying)))
      return ending;
    return monitor.wait({ finishing: { quietMs: () => LEAST_QUIET_MS }, timeoutMs: LEAST_QUIET_MS });
  }

  /** Why a wait ended without what it was for, to follow "Expected …, but". */
  explain(ending: Ending, patience?: Patience): string {
    const { monitor, bot } = this;
    if (ending === 'crashed') return monitor.crashes[0]!.message.replace(/\.$/, '');
    if (ending === 'timed-out') return `none came within ${prettyMs(this.timeoutMs(patience))}`;
    return monitor.isDown ? `${bot.name} is not running` : `${bot.name} finished without one`;
  }

  /** The same, for a wait until the bot has finished. */
  explainUnfinished(ending: Ending, patience?: Patience): string {
    if (ending !== 'timed-out') return this.explain(ending);
    return `after ${prettyMs(this.timeoutMs(patience))} ${this.bot.name} ${this.monitor.occupation}`;
  }

  private wait(wait: Omit<Wait, 'timeoutMs'>, patience?: Patience): Promise<Ending> {
    const { skipsSleeps } = this.defaults;
    return this.monitor.wait({ ...wait, skipsSleeps, timeoutMs: this.timeoutMs(patience) });
  }

  /** A handler says when its turn ends, so it need not be quiet. */
  private finishing(patience: Patience): Finishing {
    const setMs = this.quietMs(patience);
    const isKnown = this.bot.handler && patience.quiet === undefined;
    return { quietMs: () => (isKnown ? 0 : (setMs ?? this.pace.quietMs)), isQuietSet: setMs !== undefined };
  }
}
