import type { Clock } from '../clock.ts';
import { platformIdOf } from '../message-text.ts';
import type { Message } from '../message.ts';
import { commandIn } from './commands.ts';
import type { Job } from './program.ts';
import type { ChatMessage } from './turn.ts';

/** Puts a simulated time on one bot's clock. */
export interface WireClock {
  toWireTime(timestamp: number): number;
}

export const wireClockOf = (clock: Clock, { bot }: { bot: string }): WireClock => ({
  toWireTime: (timestamp) => clock.toWireTime(timestamp, bot),
});

export function toChatMessage(clock: WireClock, message: Message): ChatMessage {
  const { id, threadId, role, author, text, replyTo, media, isDeleted } = message;
  return {
    id,
    platformMessageId: platformIdOf(message),
    threadId,
    role,
    author,
    text,
    timestamp: clock.toWireTime(message.timestamp),
    ...(replyTo !== undefined && { replyTo }),
    ...(isDeleted && { isDeleted }),
    ...(media && { media: { kind: media.kind, name: media.name, mimeType: media.mimeType, url: media.url } }),
  };
}

export function isConversation(message: Message): boolean {
  const { isNotice, isDeleted, turn, role } = message;
  return !isNotice && !isDeleted && turn !== 'ignored' && !(role === 'user' && commandIn(message));
}

/**
 * The session's recent window, and what was only recorded since the last turn, however old: no turn has seen
 * that yet. A second attempt gets the same context as the first.
 */
export function contextOf({ core: { ledger, clock }, program, thread, message }: Job): Message[] {
  const { maxMessages, ttl } = program.policy.threadHistory;
  const history = ledger.state.history(thread.id);
  const oldest = clock.now() - ttl;
  const sessionAfter = thread.resets.findLast((id) => id < message.id) ?? 0;
  const context = [message];
  let hasPassedTurn = false;
  for (let index = history.length - 1; index >= 0 && context.length < maxMessages; index--) {
    const other = history[index] as Message;
    const isOld = other.timestamp < oldest;
    hasPassedTurn ||= other.id < message.id && other.attempts !== undefined;
    if (other.id <= sessionAfter || (isOld && hasPassedTurn)) break;
    if (isOld && other.turn !== 'recorded') continue;
    // A reply counts as said when its question was, though later questions may have come in between.
    const cause = other.turnOf ?? other.id;
    if (isConversation(other) && cause < message.id && cause > sessionAfter) context.push(other);
  }
  return context.toReversed();
}
