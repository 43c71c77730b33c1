import { describeMessage } from '../core/message-text.ts';
import type { Message } from '../core/message.ts';
import { maskForLog } from '../core/secrets.ts';
import { shortened } from '../core/wording.ts';
import type { Output } from './chat-log.ts';

const SHOWN_LENGTH = 300;

/** Text from a user or a bot, on one line of a report. It is masked first, since a cut would hide a secret from the mask. */
export const quote = (text: string, maxLength = SHOWN_LENGTH) =>
  JSON.stringify(shortened(maskForLog(text), maxLength));

export const labelsOf = ({ buttons = [] }: Message) => buttons.flat().map(({ text }) => text);

export function showMessage(message: Message, maxLength?: number): string {
  const labels = labelsOf(message).map((label) => ` [${label}]`);
  return `${quote(describeMessage(message), maxLength)}${labels.join('')}`;
}

export const showOutput = ({ message, toast }: Output) =>
  message ? showMessage(message) : `the notice ${quote(toast)}`;

export const describeNotSimulated = ({ method, reason }: { method: string; reason: string }) =>
  `${method} got 501, so what the bot does with its result was not tested. ${reason}`;
