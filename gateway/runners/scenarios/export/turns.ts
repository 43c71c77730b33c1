import type { Step } from '../../../actions/index.ts';
import type { Act } from '../../../core/acts.ts';
import type { Message } from '../../../core/message.ts';
import type { Answer } from './timeline.ts';

/** Messages this close together can be parts of one answer, whatever came between them. */
const ONE_ANSWER_MS = 1000;
/** What has had no answer for this long is not waiting for one. */
const LONGEST_DEBT_MS = 60_000;

/** An action, and what the bot sent before the next one. */
export interface Turn {
  step: Step;
  /** The steps that script the model and the stubs for the calls that it leads to. */
  scripts?: Step[];
  at: number;
  /** Absent for what was done to the bot. */
  threadId?: string;
  /** The message that the step sends again, or the act that it repeats. */
  said?: Message;
  act?: Act;
  /** The bot was running just before it. */
  wasUp: boolean;
  answers: Answer[];
}

/** What is to be expected after a turn. */
export interface Batch {
  answers: Answer[];
  /** They answer several actions, so a replay can get them sooner and in another order. */
  isMixed: boolean;
}

/** Where the user got ahead of the bot, the answers are put off until it has caught up, or is about to stop. */
export function batchesOf(turns: Turn[]): Map<Turn, Batch> {
  const hurried = new Set([...aheadOfAnswers(turns), ...amidAnswers(turns)]);
  const answered = turns.filter(({ answers }) => answers.length > 0);
  const following = new Map(answered.map((turn, index) => [turn, answered[index + 1]]));
  const batches = new Map<Turn, Batch>();
  let pending: Turn[] = [];
  for (const [index, turn] of turns.entries()) {
    if (turn.answers.length > 0) pending.push(turn);
    const next = following.get(pending.at(-1)!);
    // After an upgrade, no step can name the old group.
    const isAboutToStop = /stop|restart|expect exit|upgrade/.test(turns[index + 1]?.step.do ?? '');
    if (pending.length === 0 || (next && hurried.has(next) && !isAboutToStop)) continue;
    const isMixed = pending[0] !== turn || hurried.has(turn);
    batches.set(turn, { answers: pending.flatMap(({ answers }) => answers), isMixed });
    pending = [];
  }
  return batches;
}

const messageCountOf = (answers: Answer[]) => new Set(answers.map(({ message }) => message.id)).size;

/** Each thing that a user does is taken to be owed one message. */
function* aheadOfAnswers(turns: Turn[]): Generator<Turn> {
  let [owedSince, isAhead] = [[] as number[], false];
  for (const turn of turns) {
    const { step, at, threadId, wasUp, answers } = turn;
    // The time that a bot is down does not count.
    owedSince = wasUp ? owedSince.filter((since) => at - since < LONGEST_DEBT_MS) : owedSince.fill(at);
    isAhead ||= owedSince.length > (wasUp ? 0 : 1);
    if (threadId && !/reset|new chat|new group|block|addressing|disappearing|settings|fault/.test(step.do))
      owedSince.push(at);
    if (answers.length === 0) continue;
    if (isAhead) yield turn;
    isAhead = false;
    owedSince.splice(-messageCountOf(answers));
  }
}

/** One message after each action is an ordinary quick exchange. A surplus shows that the bot was behind. */
function* amidAnswers(turns: Turn[]): Generator<Turn> {
  const answered = turns.filter(({ answers }) => answers.length > 0);
  let hasSurplus = false;
  for (let index = answered.length - 1; index > 0; index--) {
    const { answers } = answered[index]!;
    const isClose = answers[0]!.at - answered[index - 1]!.answers.at(-1)!.at < ONE_ANSWER_MS;
    hasSurplus = isClose && (hasSurplus || messageCountOf(answers) > 1);
    if (hasSurplus) yield answered[index]!;
  }
}
