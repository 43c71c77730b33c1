import type { Reply, StepAnswer } from '../../api/step-schemas.ts';
import { describeProblem } from '../../core/errors.ts';
import { countOf, printable } from '../../core/wording.ts';
import type { Call } from '../../network/traffic/schema.ts';

// What the shell's commands and the agent's tools say. Each is safe to print.

/** A bot's start can print hundreds of lines, which would bury its replies. */
const SHOWN_LOG_LINES = 20;

/** JSON leaves some of a terminal's control codes as they are. */
export const printableJson = (value: unknown, indent?: number) =>
  printable(JSON.stringify(value, undefined, indent));

/** A text's later lines are indented, so that a bot cannot pass one off as Threadlab's own. */
const entry = (label: string, text: string) => `${label} ${text.replaceAll('\n', '\n    ')}`;

function describeReply({ text, buttons, options = [], isEdit, isDeleted, to }: Reply, when?: string): string {
  const marks = [when, to && `to ${to}`, isEdit && 'edited', isDeleted && 'deleted'].filter(Boolean);
  const lines = [
    text,
    ...options.map((option) => `( ) ${option}`),
    buttons.map((label) => `[${label}]`).join(' '),
  ];
  return entry(marks.length > 0 ? `bot (${marks.join(', ')}):` : 'bot:', lines.filter(Boolean).join('\n'));
}

/** All but its problem. It is empty if nothing happened. */
export function describeAnswer(answer: StepAnswer): string {
  const { replies, refused, output, elsewhere = [], earlier = [], notes = [], result, problem } = answer;
  const printed = output.filter((line) => line.trim() && !problem?.output?.includes(line));
  const unshown = printed.length - SHOWN_LOG_LINES;
  const lines = [
    ...earlier.map((reply) => describeReply(reply, 'earlier')),
    ...[...replies, ...elsewhere].map((reply) => describeReply(reply)),
    ...refused.map(({ method, status, reason }) =>
      entry('refused:', [method, status, reason].filter(Boolean).join(' ')),
    ),
    ...printed.slice(-SHOWN_LOG_LINES).map((line) => entry('log:', line)),
    ...(unshown > 0 ? [`note: Before that it printed ${countOf(unshown, 'more line')}. See "logs".`] : []),
    ...notes.map((note) => entry('note:', note)),
    ...(result === undefined ? [] : [entry('result:', JSON.stringify(result))]),
  ];
  return printable(lines.join('\n'));
}

export const describeTrouble = ({ problem }: StepAnswer) =>
  problem ? printable(describeProblem(problem)) : '';

export function describeCall({ id, bot, direction, method, url, state, status, reason }: Call): string {
  const outcome = [status, state !== 'done' && state, reason].filter(Boolean).join(' ');
  return printable(
    entry(
      `${id}`,
      [bot, direction === 'to-bot' ? '<-' : '->', method, url, outcome].filter(Boolean).join(' '),
    ),
  );
}
