import type { Problem } from '../../core/errors.ts';
import type { Step } from '../../actions/index.ts';
import type { Advice } from '../../platforms/definition.ts';
import type { Verdict } from './report.ts';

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

export function skip(reason: string): never {
  throw new Judged({ verdict: 'skipped', reason });
}

export function warn(reason: string, expectation?: Step): never {
  throw new Judged({ verdict: 'warn', reason, expectation });
}

export function fail(
  reason: string,
  expectation?: Step,
  more?: Pick<Outcome, 'advice' | 'mayBeChance'>,
): never {
  throw new Judged({ verdict: 'fail', reason, expectation, ...more });
}
