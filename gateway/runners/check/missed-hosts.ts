import { causeOf, fixFor, type Refused } from '../../bots/network/refusals.ts';
import type { Problem } from '../../core/errors.ts';
import type { Outcome } from './outcome.ts';

const causeOfAll = (missed: Refused[]) => causeOf(missed.map(({ entry }) => entry));

/** What the bot did while it lacked a host is shown, but is no failure of its own. */
export function excuseMissed<Judged extends Outcome>(outcome: Judged, all: Refused[], since: number): Judged {
  const missed = all.filter(({ lastAt }) => lastAt >= since);
  if (missed.length === 0 || (outcome.verdict !== 'fail' && outcome.verdict !== 'warn')) return outcome;
  return {
    ...outcome,
    verdict: 'warn',
    isExcused: true,
    reason: `${outcome.reason} This may not be the bot’s fault: ${causeOfAll(missed)}`,
    advice: { cause: 'The bot could not reach a host that it uses.', cure: fixFor(missed) },
  };
}

/** A bot that could not be judged may only have lacked a host. */
export function withMissed(problem: Problem, missed: Refused[]): Problem {
  if (missed.length === 0 || problem.fix.includes('--allow')) return problem;
  return { ...problem, message: `${problem.message} ${causeOfAll(missed)}`, fix: fixFor(missed) };
}

export const describeRefused = (hosts: string[]) => ({
  hosts,
  advice: `${causeOf(hosts)} ${fixFor(hosts.map((entry) => ({ entry, isInstall: false })))}`,
});
