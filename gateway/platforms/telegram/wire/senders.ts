import type { MessageOrigin, User } from '@grammyjs/types';
import { isChannel, memberOf, senderOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Telegram } from '../call.ts';
import { wireChat, wireUser } from './parties.ts';

/** What `from` holds when a chat speaks, for bots that know nothing of `sender_chat`. */
export const STAND_INS = {
  group: { id: 1087968824, is_bot: true, first_name: 'Group', username: 'GroupAnonymousBot' },
  channel: { id: 136817688, is_bot: true, first_name: 'Channel', username: 'Channel_Bot' },
  automaticForward: { id: 777000, is_bot: false, first_name: 'Telegram' },
} satisfies Record<string, User>;

interface Sender {
  from?: User;
  sender_tag?: string;
  author_signature?: string;
  sender_chat?: ReturnType<typeof wireChat>;
}

export function senderFields(telegram: Telegram, thread: Thread, message: Message): Sender {
  if (isChannel(thread)) return { sender_chat: wireChat(telegram, thread) };
  const user = message.role === 'user' ? senderOf(thread, message) : undefined;
  // A supergroup's first line is in its own name.
  const isFirst = message.service?.kind === 'upgraded' && !thread.group?.upgradedTo;
  const chat = isFirst ? thread : telegram.core.ledger.state.threads.get(message.senderChat ?? '');
  const tag = thread.group?.kind === 'supergroup' && user ? memberOf(thread, user)?.title : undefined;
  if (!chat) return { from: wireUser(telegram, thread, user), sender_tag: tag };
  const sender_chat = wireChat(telegram, chat);
  if (chat.id !== thread.id)
    return { from: STAND_INS[message.postId ? 'automaticForward' : 'channel'], sender_chat };
  return { from: STAND_INS.group, author_signature: user && memberOf(thread, user)?.title, sender_chat };
}

/** What a forward of a message, or a reply to it in another chat, says of where it came from. */
export function originFrom(telegram: Telegram, message: Message, date: number): MessageOrigin {
  const thread = telegram.core.threads.get(message.threadId);
  const { from, sender_chat: chat, author_signature } = senderFields(telegram, thread, message);
  if (chat?.type === 'channel' && !from) return { type: 'channel', chat, message_id: message.id, date };
  return chat
    ? { type: 'chat', sender_chat: chat, author_signature, date }
    : { type: 'user', sender_user: from!, date };
}
