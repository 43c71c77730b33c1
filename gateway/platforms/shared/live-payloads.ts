import type { Native } from '../../core/content.ts';
import type { Core } from '../../core/core.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Draft } from '../../core/threads.ts';

/** A payload from elsewhere, which is to name this run's messages, files and times in place of its own. */
export interface LivePayload {
  thread: Thread;
  user: string;
  payload: Native;
  /** The username by which the payload knows the bot. */
  botUsername?: string;
  /** Records a message that the payload brings as new. */
  receive(thread: Thread, draft: Draft): Message;
}

const idsByThread = new WeakMap<Thread, Map<unknown, number>>();

/** For each id that a live payload has given a message of this chat, the message's own. */
export const liveIdsOf = (thread: Thread) =>
  idsByThread.get(thread) ?? idsByThread.set(thread, new Map()).get(thread)!;

/** The bot's newest message that passes, and that no live payload has named yet. */
export function findUnnamed({ ledger }: Core, thread: Thread, test: (message: Message) => boolean) {
  const named = new Set(liveIdsOf(thread).values());
  return ledger.state
    .history(thread.id)
    .findLast(
      (message) =>
        message.role === 'assistant' && !message.service && !named.has(message.id) && test(message),
    );
}

export const hasButton = ({ buttons = [] }: Message, data: unknown) =>
  data !== undefined && buttons.flat().some((button) => button.data === data);

/** The wording of a message, which is never empty. */
export const wordingFrom = (text: unknown) =>
  typeof text === 'string' && text.trim() ? { text } : { text: '[message]', isTextless: true };
