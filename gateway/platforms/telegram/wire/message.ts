import type { MessageOrigin, Message as WireMessage } from '@grammyjs/types';
import type { Native } from '../../../core/content.ts';
import { senderOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Telegram } from '../call.ts';
import { withAutomatic } from '../formatting/automatic.ts';
import { wireMedia } from './media.ts';
import { botUser, wireChat, wireDate, wireUser } from './parties.ts';
import { wirePoll } from './poll.ts';
import { externalReply, quoteFields, type Citation } from './reply.ts';

/** What this platform keeps in a message's `native`. */
export interface MessageNative extends Native {
  /** Goes into the wire message as it is. */
  fields?: Native;
  /** Goes into its file object. */
  file?: Native;
  /** For a forward. `date` is simulated time. */
  origin?: MessageOrigin;
  /** A message that came with a reply keyboard cannot be edited. */
  hasKeyboard?: boolean;
  /** The files that edits have replaced. Their ids still work. */
  formerFiles?: string[];
  citation?: Citation;
  /** The video of a live photo, of which nothing else is kept. */
  motion?: { digest: string; size?: number };
  /** Goes into its poll object. */
  poll?: Native;
  pollId?: string;
  liveUntil?: number;
}

export const nativeOf = (message: Pick<Message, 'native'>): MessageNative => message.native ?? {};

/** `Shape` is the kind of message that the calling method is known to produce. */
export function wireMessage<Shape = WireMessage>(
  telegram: Telegram,
  message: Message,
  isNested = false,
): Shape {
  const thread = telegram.core.threads.get(message.threadId);
  const { editedAt, topicId, albumId, location, contact, poll } = message;
  const { fields, origin } = nativeOf(message);
  const sender = message.role === 'user' ? senderOf(thread, message) : undefined;
  const from = wireUser(telegram, thread, sender);
  return {
    message_id: message.id,
    from,
    chat: wireChat(telegram, thread),
    date: wireDate(telegram, message.timestamp),
    ...(editedAt !== undefined && { edit_date: wireDate(telegram, editedAt) }),
    ...(topicId !== undefined && { message_thread_id: topicId, is_topic_message: true }),
    ...(origin && forwardFields({ ...origin, date: wireDate(telegram, origin.date) })),
    ...(!isNested && replyFields(telegram, message)),
    ...citationFields(telegram, message, isNested),
    ...(albumId && { media_group_id: albumId }),
    ...(message.service ? serviceFields(telegram, thread, message) : textFields(message)),
    ...wireMedia(telegram, thread.bot, message),
    ...(location && { location }),
    ...(contact && {
      contact: {
        phone_number: contact.phone,
        first_name: contact.name,
        ...(contact.name === from.first_name && { user_id: from.id }),
      },
    }),
    ...(poll && { poll: wirePoll(telegram, message, poll) }),
    ...(message.isViaBot && { via_bot: botUser(telegram, thread.bot) }),
    ...fields,
    ...expiredLocation(telegram, message),
  } as Shape;
}

/** Once its time is up, a live location is a plain one. */
function expiredLocation({ core }: Telegram, message: Message): Native {
  const { fields = {}, liveUntil = Infinity } = nativeOf(message);
  if (liveUntil > core.ledger.now()) return {};
  const { horizontal_accuracy } = fields.location as Native;
  return { location: { ...message.location, horizontal_accuracy } };
}

function textFields({ text, spans = [], media, isTextless, role, isViaBot }: Message): Native {
  if (isTextless) return {};
  // A bot's text went through Telegram's formatting when it was sent; a user's gets its entities here.
  const entities = role === 'user' && !isViaBot ? withAutomatic(text, spans) : spans;
  const [textField, entitiesField] = media ? ['caption', 'caption_entities'] : ['text', 'entities'];
  return { [textField]: text, ...(entities.length > 0 && { [entitiesField]: entities }) };
}

/** In a forum, a message that replies to nothing counts as a reply to the line that opened its topic. */
function replyFields(telegram: Telegram, { id, replyTo, topicId, service }: Message): Native {
  const original = telegram.core.ledger.state.findMessage(replyTo ?? topicId ?? 0);
  if (!original || original.isDeleted || original.id === id) return {};
  return {
    [service?.kind === 'pinned' ? 'pinned_message' : 'reply_to_message']: wireMessage(
      telegram,
      original,
      true,
    ),
  };
}

function citationFields(telegram: Telegram, message: Message, isNested: boolean): Native {
  const { citation } = nativeOf(message);
  const original = citation && telegram.core.ledger.state.findMessage(citation.id);
  if (!citation || !original) return {};
  return {
    ...(citation.isExternal &&
      !isNested && { external_reply: externalReply(wireMessage<Native>(telegram, original, true)) }),
    ...quoteFields(citation, original),
  };
}

function serviceFields(telegram: Telegram, thread: Thread, { service }: Message): Native {
  const user = wireUser(telegram, thread, service?.user);
  if (service?.kind === 'joined')
    return { new_chat_participant: user, new_chat_member: user, new_chat_members: [user] };
  return service?.kind === 'left' ? { left_chat_participant: user, left_chat_member: user } : {};
}

function forwardFields(origin: MessageOrigin): Native {
  return {
    forward_origin: origin,
    ...(origin.type === 'user' && { forward_from: origin.sender_user }),
    forward_date: origin.date,
  };
}
