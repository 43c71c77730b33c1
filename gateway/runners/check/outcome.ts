import type { Problem } from '../../core/errors.ts';
import type { Step } from '../../actions/index.ts';
import type { Driver } from '../../driver/driver.ts';
import type { Exchange } from '../../driver/exchange.ts';
import type { Ending, Wait } from '../../driver/monitor.ts';
import type { Where } from '../../driver/participants.ts';
import type { Call } from '../../network/traffic/schema.ts';
import { Unmet } from '../../driver/waiter.ts';
import type { Advice } from '../../platforms/definition.ts';
import { ADVICE } from './advice.ts';
import type { Reach, Verdict } from './report.ts';

export interface Outcome {
  verdict: Verdict;
  reason: string;
  /** The step that a scenario needs at its end to fail for the same reason. */
  expectation?: Step;
  /** In place of the drill's own, where the evidence points elsewhere. */
  advice?: Advice;
  /** A sound bot could have done this by chance, so it stands only if it happens again. */
  mayBeChance?: boolean;
  /** The bot lacked a host that it would have had outside the lab. */
  isExcused?: boolean;
  hasExited?: boolean;
  /** By default, the drill's. */
  reach?: Reach;
  /** Names a cause that other drills can meet too. An error that the bot threw meanwhile takes its place. */
  fingerprint?: string;
  /** Its fingerprint is that of a kind of fault, so the same on another action is a new one. */
  isPerAction?: boolean;
  /** What the bot printed as it happened. By default, all of the log's. */
  output?: string[];
}

/** Ends a drill from any depth. */
export class Judged extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.reason);
  }
}

/** The bot ended of its own accord while the check was waiting for it. */
export class BotExited extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** The bot is alive, and does not answer even a new user. */
export class BotDeaf extends Error {
  constructor(readonly waitedMs: number) {
    super('The bot is deaf');
  }
}

/** Rejects if the bot has exited, or does not do what the step waits for. */
export async function performing(driver: Driver, step: Step): Promise<void> {
  await driver.perform(step).catch((error: unknown) => {
    // A check that ends kills its bots, and a step that fails by that is no fault of theirs.
    driver.options.signal?.throwIfAborted();
    if (!(error instanceof Unmet)) throw error;
    const problem = error.problem ?? driver.monitor.crashes[0];
    throw problem
      ? new BotExited(problem)
      : new BotDeaf(driver.waiter.timeoutMs('timeout' in step ? step : {}));
  });
}

/** Rejects if the bot exits meanwhile, even if what was waited for has come. */
export async function waiting({ monitor }: Driver, { until, ...wait }: Wait): Promise<Ending> {
  const ending = await monitor.wait({ ...wait, until: () => monitor.crashes.length === 0 && until?.() });
  if (ending === 'crashed') throw new BotExited(monitor.crashes[0]!);
  return ending;
}

export const exitOutcome = (after: string, { problem }: BotExited): Outcome => ({
  verdict: 'fail',
  reason: `After ${after}, ${problem.message.replace(/\.$/, '')}, so nobody got answers.`,
  expectation: { do: 'expect running' },
  hasExited: true,
  reach: 'everyone',
  fingerprint: 'exit',
});

export const webhookOutcome = (after: string, { status }: Call, where: Where): Outcome => ({
  verdict: 'fail',
  reason: `After ${after}, the bot’s webhook answered ${status}, so the platform posts that update again and again.`,
  expectation: { do: 'expect no', symptom: 'webhook-error', ...where },
  fingerprint: `webhook ${status}`,
  reach: 'user',
  advice: status === 401 || status === 403 ? ADVICE.signature : ADVICE.webhook,
});

/** The bot let one message go unanswered, and answered the next user's. */
export class MessageDropped extends Error {
  constructor(readonly exchange: Exchange) {
    super('The bot dropped a message');
  }
}

export function skip(reason: string): never {
  throw new Judged({ verdict: 'skipped', reason });
}

export function warn(reason: string, expectation?: Step): never {
  throw new Judged({ verdict: 'warn', reason, expectation });
}

export function fail(reason: string, expectation?: Step, more?: Partial<Outcome>): never {
  throw new Judged({ verdict: 'fail', reason, expectation, ...more });
}
