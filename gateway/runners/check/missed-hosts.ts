import { causeOf, fixFor, type Refused } from '../../bots/network/refusals.ts';
import type { Problem } from '../../core/errors.ts';
import { findError } from '../../driver/stack.ts';
import type { Log } from './finding.ts';
import type { Outcome } from './outcome.ts';

/** What a platform says in the drills that block the bot or limit its rate. */
const OF_PLATFORM = /blocked by the user|too many requests|flood control/i;
const OF_NETWORK = /Threadlab|refused|connect|fetch|network|socket|proxy|time(d )?out|closed|request/i;

/** The words of the first error with a stack. */
function thrownIn(output: string[]): string | undefined {
  const error = findError(output, '');
  return error?.hasStack ? error.message : undefined;
}

const causeOfAll = (missed: Refused[]) => causeOf(missed.map(({ entry }) => entry));

/** What the bot did while it lacked a host is shown, but is no failure of its own. */
export function excuseMissed<Judged extends Outcome>(
  outcome: Judged,
  all: Refused[],
  log: Pick<Log, 'startedAt' | 'output'>,
): Judged {
  const missed = all.filter(({ lastAt }) => lastAt >= log.startedAt);
  if (OF_PLATFORM.test(thrownIn(outcome.output ?? log.output) ?? '')) return outcome;
  if (missed.length === 0 || (outcome.verdict !== 'fail' && outcome.verdict !== 'warn')) return outcome;
  return {
    ...outcome,
    verdict: 'warn',
    isExcused: true,
    reason: `${outcome.reason} This may not be the bot’s fault: ${causeOfAll(missed)}`,
    advice: { cause: 'The bot could not reach a host that it uses.', cure: fixFor(missed) },
  };
}

/** The same for what was refused before the turn that went wrong. A bot needs its database for good, but a web host for one answer. */
export function excuseEarlierMissed<Judged extends Outcome>(
  outcome: Judged,
  all: Refused[],
  output: string[],
): Judged {
  const thrown = thrownIn(output);
  const isOwnError = thrown !== undefined && !OF_NETWORK.test(thrown);
  return excuseMissed(
    outcome,
    all.filter(({ isWebHost }) => !(isWebHost && isOwnError)),
    { startedAt: 0, output },
  );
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
