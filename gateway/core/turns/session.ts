import type { Ledger } from '../ledger.ts';
import { platformIdOf } from '../message-text.ts';
import type { Message } from '../message.ts';
import { commandIn } from './commands.ts';
import type { Job } from './program.ts';
import type { ChatMessage } from './turn.ts';

export type Clock = Pick<Ledger, 'toWireTime'>;

export function toChatMessage(clock: Clock, message: Message): ChatMessage {
  const { id, threadId, role, author, text, replyTo, media } = message;
  return {
    id,
    platformMessageId: platformIdOf(message),
    threadId,
    role,
    author,
    text,
    timestamp: clock.toWireTime(message.timestamp),
    ...(replyTo !== undefined && { replyTo }),
    ...(media && { media: { kind: media.kind, name: media.name, mimeType: media.mimeType, url: media.url } }),
  };
}

export function isConversation(message: Message): boolean {
  const { isNotice, isDeleted, turn, role } = message;
  return !isNotice && !isDeleted && turn !== 'ignored' && !(role === 'user' && commandIn(message));
}

/** The session's recent window. A second attempt gets the same one as the first. */
export function contextOf({ core: { ledger }, program, thread, message }: Job): Message[] {
  const { maxMessages, ttl } = program.policy.threadHistory;
  const history = ledger.state.history(thread.id);
  const oldest = ledger.now() - ttl;
  const sessionAfter = thread.resets.findLast((id) => id < message.id) ?? 0;
  const context = [message];
  for (let index = history.length - 1; index >= 0 && context.length < maxMessages; index--) {
    const other = history[index] as Message;
    if (other.id <= sessionAfter || other.timestamp < oldest) break;
    // A reply counts as said when its question was, though later questions may have come in between.
    const cause = other.turnOf ?? other.id;
    if (isConversation(other) && cause < message.id && cause > sessionAfter) context.push(other);
  }
  return context.toReversed();
}
