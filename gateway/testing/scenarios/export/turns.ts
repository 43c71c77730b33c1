import type { Step } from '../steps.ts';
import type { Answer } from './timeline.ts';

/** Messages this close together can be parts of one answer, whatever came between them. */
const ONE_ANSWER_MS = 1000;

/** An action, and what the bot sent before the next one. */
export interface Turn {
  step: Step;
  at: number;
  /** Absent for what was done to the bot. */
  threadId?: string;
  answers: Answer[];
}

/**
 * Puts expectations between the actions. Where a user cut into an answer, a replay may hear that answer out
 * first. There they are put off until after the action, since actions in a row share one window.
 */
export function arrange(
  turns: Turn[],
  expectationsFor: (answers: Answer[], current: string | undefined) => Step[],
  isSilentAfter: (turn: Turn, next: Turn | undefined) => boolean,
): Step[] {
  const mayHaveCutIn = cutsIn(turns);
  const steps: Step[] = [];
  let owed: Answer[] = [];
  let current: string | undefined;
  for (const [index, turn] of turns.entries()) {
    const next = turns[index + 1];
    current = turn.threadId ?? current;
    steps.push(turn.step);
    owed.push(...turn.answers);
    // A press needs its message, and closes the window itself.
    if (mayHaveCutIn[index + 1] && !/press|vote/.test(next!.step.do)) continue;

    steps.push(...expectationsFor(owed, current));
    owed = [];
    const wasAnswered = !next || (turns[index - 1]?.answers.length ?? 0) > 0;
    if (wasAnswered && isSilentAfter(turn, next)) steps.push({ do: 'expect silence' });
  }
  return steps;
}

/** For each turn: whether what followed it can be the rest of the answer before it. */
function cutsIn(turns: Turn[]): boolean[] {
  let lastAt = -Infinity;
  const gaps = turns.map(({ answers }) => {
    const before = lastAt;
    lastAt = answers.at(-1)?.at ?? lastAt;
    return (answers[0]?.at ?? NaN) - before;
  });
  // One message after each action is an ordinary quick exchange. A surplus shows that the bot was behind.
  let [gap, hasSurplus] = [Infinity, false];
  const cuts = turns.toReversed().map(({ answers }, fromEnd) => {
    if (answers.length === 0) return gap < ONE_ANSWER_MS && hasSurplus;
    hasSurplus =
      new Set(answers.map(({ message }) => message.id)).size > 1 || (hasSurplus && gap < ONE_ANSWER_MS);
    gap = gaps.at(-1 - fromEnd)!;
    return gap < ONE_ANSWER_MS && hasSurplus;
  });
  return cuts.toReversed();
}
