import type { Step } from '../steps.ts';
import type { Answer } from './timeline.ts';

/** Messages this close together can be parts of one answer, whatever came between them. */
const ONE_ANSWER_MS = 1000;
/** What has had no answer for this long is not waiting for one. */
const LONGEST_DEBT_MS = 60_000;

/** An action, and what the bot sent before the next one. */
export interface Turn {
  step: Step;
  at: number;
  /** Absent for what was done to the bot. */
  threadId?: string;
  /** The bot was running just before it. */
  wasUp: boolean;
  answers: Answer[];
}

/**
 * The turns whose answers may be to something earlier. A replay lets the bot finish before each action,
 * so there they can come before it.
 */
export function hurriedIn(turns: Turn[]): Set<Turn> {
  return new Set([...aheadOfAnswers(turns), ...amidAnswers(turns)]);
}

function* aheadOfAnswers(turns: Turn[]): Generator<Turn> {
  let [owedSince, isAhead] = [-Infinity, false];
  for (const turn of turns) {
    const { step, at, threadId, wasUp, answers } = turn;
    isAhead ||= wasUp && at - owedSince < LONGEST_DEBT_MS;
    if (answers.length > 0) {
      if (isAhead) yield turn;
      [owedSince, isAhead] = [-Infinity, false];
    } else if (
      step.do === 'start' ? owedSince > -Infinity : threadId && !/reset|new chat|block/.test(step.do)
    ) {
      owedSince = at;
    }
  }
}

/** One message after each action is an ordinary quick exchange. A surplus shows that the bot was behind. */
function* amidAnswers(turns: Turn[]): Generator<Turn> {
  const answered = turns.filter(({ answers }) => answers.length > 0);
  let hasSurplus = false;
  for (let index = answered.length - 1; index > 0; index--) {
    const { answers } = answered[index]!;
    const isClose = answers[0]!.at - answered[index - 1]!.answers.at(-1)!.at < ONE_ANSWER_MS;
    hasSurplus = isClose && (hasSurplus || new Set(answers.map(({ message }) => message.id)).size > 1);
    if (hasSurplus) yield answered[index]!;
  }
}
