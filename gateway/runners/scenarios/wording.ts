import { describeMessage } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import { shortened } from '../../core/wording.ts';
import type { Output } from './chat-log.ts';
import { isPattern } from './patterns.ts';
import type { Counts, Expect } from './steps.ts';

const SHOWN_LENGTH = 300;

export const quote = (text: string) => JSON.stringify(shortened(text, SHOWN_LENGTH));

export const labelsOf = ({ buttons = [] }: Message) => buttons.flat().map(({ text }) => text);

export function showMessage(message: Message): string {
  const labels = labelsOf(message).map((label) => ` [${label}]`);
  return `${quote(describeMessage(message))}${labels.join('')}`;
}

export const showOutput = ({ message, toast }: Output) =>
  message ? showMessage(message) : `the notice ${quote(toast)}`;

export const showPart = (part: string | RegExp) =>
  typeof part === 'string' && !isPattern(part) ? `holds ${quote(part)}` : `matches ${part}`;

/** Such as ` that holds "Hello" and has the button "Yes"`, or nothing. */
export function showTests({ text, equals, matches, toast, buttons, media }: Expect): string {
  const tests = [
    ...[text, toast].map((part) => part && showPart(part)),
    equals && `is ${quote(equals)}`,
    matches && `matches ${matches}`,
    media && `is of the kind ${media}`,
    buttons && (buttons.length > 0 ? `has the buttons ${buttons.map(quote).join(', ')}` : 'has no buttons'),
  ].filter(Boolean);
  return tests.length > 0 ? ` that ${tests.join(' and ')}` : '';
}

export function showCounts({ count, atLeast, atMost }: Counts, [one, many]: [string, string]): string {
  const bounds = [
    count !== undefined && `exactly ${count}`,
    atLeast !== undefined && `at least ${atLeast}`,
    atMost !== undefined && `at most ${atMost}`,
  ].filter(Boolean);
  return bounds.length > 0
    ? `${bounds.join(' and ')} ${(count ?? atMost ?? atLeast) === 1 ? one : many}`
    : `a ${one}`;
}
