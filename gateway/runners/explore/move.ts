import type { Step } from '../../actions/index.ts';
import { quote } from '../check/drill.ts';
import { SAMPLES, type Sample } from '../check/samples.ts';

/** In a move's text, it gives way to a word that only the user who says it has. */
export const MARKER = 'Qmarker';

/** Where a move comes from, which decides whether the bot owes it an answer. */
export type Origin =
  /** People try it on any bot. */
  | 'habit'
  /** The command menu lists it. */
  | 'menu'
  /** The screen's words name it. */
  | 'words'
  /** A button, a key, an invoice or a poll. */
  | 'control'
  /** Free text or a file, in answer to the screen. */
  | 'answer'
  /** The config or a scenario has it. */
  | 'given';

/** One thing that a user does. */
export interface Move {
  origin: Origin;
  /** As the map shows it. */
  label: string;
  /** Without `as`. A press names the button's data, which another user may have otherwise. */
  step: Step;
  /** A button's position among those of its message. */
  position?: number;
  /** The part of its text that the user is free to choose. */
  input?: string;
}

export const keyOf = ({ step }: Move) => JSON.stringify(step);

export const textOf = ({ step }: Pick<Move, 'step'>) => (step.do === 'say' ? step.text : undefined);

export const say = (origin: Origin, text: string, input?: string): Move => ({
  origin,
  label: text.replace(` ${MARKER}`, ''),
  step: { do: 'say', text },
  input,
});

export const answer = (text: string) => say('answer', text, text);

export const send = (origin: Origin, label: Sample): Move => ({
  origin,
  label,
  step: { do: 'say', ...SAMPLES[label] },
});

/** The bot did not offer it. */
export const isGuess = ({ origin }: Move) => origin === 'habit' || origin === 'answer';

export const isCommand = (move: Move) => /^[/.!#]\p{L}/u.test(textOf(move) ?? '');

/** Completes "After …". */
export function describeMove(move: Move): string {
  if (move.step.do === 'press') return `a press of ${quote(move.label)}`;
  if (move.step.do === 'open link') return `the link ${quote(move.label)}`;
  return textOf(move) === undefined ? move.label : quote(move.label);
}
