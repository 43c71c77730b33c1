import { setTimeout as delay } from 'node:timers/promises';
import type { Problem } from '../../core/errors.ts';
import { wasTurnedAway } from '../diagnosis.ts';
import type { ProcessTree } from '../process-monitor.ts';
import { causeOf, fixFor } from './refusals.ts';

const LOOK_EVERY_MS = 1000;
/** A client that can do without a host has given up on it by then. */
const STILL_TRYING_MS = 3000;
/** How long a bot whose work is out of sight has to connect after a refusal. */
const UNSEEN_LOOKS = 6;
const RECENT_MS = 10_000;
/** What a program prints of a connection that failed. */
const FAILED_CONNECTION = /refused|connection|ECONN|proxy|tunnel|fetch failed|network/i;

/**
 * Whether a starting bot has been held up by a refusal: it keeps trying, or has nothing left to do. One whose
 * telemetry was refused, and that is merely slow, is still at work.
 */
export async function isHeldUp(
  tree: ProcessTree,
  runsOnNode: boolean,
  isStarting: () => boolean,
): Promise<boolean> {
  for (let idleLooks = 0; ;) {
    await delay(LOOK_EVERY_MS, undefined, { ref: false });
    if (isStarting()) await tree.refresh();
    if (!isStarting()) return false;
    const tasks = [...tree.processes].flatMap((process) => process.tasks);
    idleLooks = tasks.some(({ kind }) => kind !== 'loop') ? 0 : idleLooks + 1;
    if (idleLooks >= (runsOnNode ? 2 : UNSEEN_LOOKS)) return true;
    if ([...tree.refused.values()].some(({ firstAt, lastAt }) => lastAt - firstAt >= STILL_TRYING_MS))
      return true;
  }
}

export const heldUp = (bot: string, { refused }: ProcessTree): Problem => ({
  code: 'bot_failed',
  message: `${bot} is running, but has not connected. ${causeOf([...refused.keys()])}`,
  fix: fixFor([...refused.values()]),
});

/** Adds what was refused just before a bot exited. */
export function withRefusals(problem: Problem, tree?: ProcessTree): Problem {
  const recent = [...(tree?.refused.values() ?? [])].filter(({ lastAt }) => Date.now() - lastAt < RECENT_MS);
  if (recent.length === 0 || wasTurnedAway(problem.output ?? [])) return problem;
  const printed = problem.output?.filter((line) => !line.startsWith('[Threadlab]')) ?? [];
  const isCause = printed.length === 0 || printed.some((line) => FAILED_CONNECTION.test(line));
  return {
    ...problem,
    message: `${problem.message} ${causeOf(recent.map(({ entry }) => entry))}`,
    fix: isCause ? fixFor(recent) : `${fixFor(recent)} If it can do without: ${problem.fix}`,
  };
}
