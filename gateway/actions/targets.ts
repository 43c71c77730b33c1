import type { Act } from '../core/acts.ts';
import type { Message } from '../core/message.ts';
import { isFromBot, isFromUser, type Chat, type ChatLog } from '../driver/chat-log.ts';
import { fold, readingsOf } from '../driver/patterns.ts';
import { Unmet, type Waiter } from '../driver/waiter.ts';
import { labelsOf, quote, showOutput } from '../driver/wording.ts';
import type { ExportContext } from './action.ts';
import type { MessageRef } from './fields.ts';

// How a step finds the message that it acts on, and how an export names it.

/** What a step acts on if it names no message. */
export interface Usual {
  description: string;
  test(message: Message): boolean;
}

export const ANY_MESSAGE: Usual = { description: 'a message', test: () => true };

export const ownMessage = ({ user }: Chat): Usual => ({
  description: `a message from ${user}`,
  test: (message) => isFromUser(message) && (message.user ?? user) === user,
});

export function lookUp({ log, user }: Chat, ref: MessageRef | undefined, usual: Usual): Message | undefined {
  const all = [...log.messages.values()];
  if (typeof ref === 'object') return all.filter(ref.from === 'bot' ? isFromBot : isFromUser)[ref.nth - 1];
  const holdsText = (message: Message) =>
    readingsOf(message).some((text) => fold(text).includes(fold(ref ?? '')));
  return all.findLast(
    (message) =>
      !message.isDeleted && (message.visibleTo ?? user) === user && usual.test(message) && holdsText(message),
  );
}

/** Waits for the message, since the bot may be about to send it. */
export async function find(waiter: Waiter, chat: Chat, ref: MessageRef | undefined, usual: Usual) {
  const until = () => lookUp(chat, ref, usual);
  const ending = await waiter.forOutput(until);
  const expected =
    typeof ref === 'object'
      ? `message ${ref.nth} from the ${ref.from}`
      : `${usual.description}${ref ? ` that holds ${quote(ref)}` : ''}`;
  return until() ?? failToFind(chat, expected, waiter.explain(ending));
}

/** The same for a step that does not let the bot finish first: an old message serves only if no new one is coming. */
export async function findNewest(waiter: Waiter, chat: Chat, ref: MessageRef | undefined, usual: Usual) {
  const idOf = () => lookUp(chat, ref, usual)?.id;
  function isNew(): boolean {
    const id = idOf();
    return chat.log.outputs().some(({ message }) => message && message.id === id);
  }
  if (chat.log.isAwaiting && typeof ref !== 'object' && idOf() !== undefined) await waiter.forPause(isNew);
  return find(waiter, chat, ref, usual);
}

export function failToFind({ name, log }: Chat, expected: string, why: string): never {
  const actual = log.outputs().map(showOutput).join('\n') || '(nothing)';
  throw new Unmet(`Expected ${expected} in the chat with ${name}, but ${why}.`, expected, actual);
}

/** The labels on the newest message that has buttons. */
export function newestLabelsIn({ messages }: ChatLog): string[] {
  const newest = [...messages.values()].findLast((each) => !each.isDeleted && labelsOf(each).length > 0);
  return newest ? labelsOf(newest) : [];
}

/** The input of a route that acts on a message. */
export const on = ({ id, user }: Chat, message: Message) => ({ id, user, messageId: message.id });

/** Names a message, unless it is its side's newest, which a step takes by default. */
export function refUnlessNewest(messageId: number, context: ExportContext): MessageRef | undefined {
  const target = context.message(messageId);
  return target && context.isNewest(target) ? undefined : context.refOf(messageId);
}

/** Names an act's message, unless it is the user's last, which such a step takes by default. */
export function refUnlessOwnLast(
  { messageId = 0, user }: Act,
  context: ExportContext,
): MessageRef | undefined {
  const target = context.message(messageId);
  const isOwnLast =
    target && isFromUser(target) && (target.user ?? user) === user && context.isNewest(target);
  return isOwnLast ? undefined : context.refOf(messageId);
}
