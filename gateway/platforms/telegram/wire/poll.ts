import type { Poll as WirePoll } from '@grammyjs/types';
import type { Poll } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import type { Telegram } from '../call.ts';
import type { MessageNative } from './native.ts';
import { wireDate } from './parties.ts';

/** A forwarded poll is the same poll, so it keeps the id. */
export const pollIdOf = ({ id, native }: Message) =>
  String(native?.pollId ?? 5_000_000_000_000_000_000n + BigInt(id));

export function wirePoll(telegram: Telegram, message: Message, poll: Poll): WirePoll {
  const { closesAt, correct } = poll;
  const native: MessageNative = message.native ?? {};
  const isClosed = poll.isClosed || (closesAt ?? Infinity) <= telegram.core.clock.now();
  const isRevealed =
    isClosed || message.role === 'assistant' || !telegram.core.threads.get(message.threadId).group;
  return {
    id: pollIdOf(message),
    question: poll.question,
    options: poll.options.map(({ text, voters }, index) => ({
      persistent_id: String(index),
      text,
      voter_count: voters.length,
    })),
    total_voter_count: new Set(poll.options.flatMap(({ voters }) => voters)).size,
    ...(closesAt !== undefined &&
      !isClosed && {
        open_period: Math.round((closesAt - message.timestamp) / 1000),
        close_date: wireDate(telegram, closesAt, telegram.core.threads.get(message.threadId).bot),
      }),
    is_closed: isClosed,
    is_anonymous: poll.isAnonymous,
    allows_multiple_answers: poll.allowsMultiple,
    allows_revoting: poll.allowsRevoting,
    members_only: false,
    type: correct ? 'quiz' : 'regular',
    ...(correct &&
      isRevealed && {
        correct_option_ids: correct,
        ...(correct.length === 1 && { correct_option_id: correct[0] }),
      }),
    ...(poll.explanation && { explanation: poll.explanation, explanation_entities: [] }),
    ...native.poll,
  };
}
