import type { MessageOrigin, Message as WireMessage } from '@grammyjs/types';
import type { Native } from '../../../core/content.ts';
import { isMapping } from '../../../core/json.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Telegram } from '../call.ts';
import { withAutomatic } from '../formatting/automatic.ts';
import { businessFields, wireChecklist } from './business.ts';
import { wireMedia } from './media.ts';
import type { MessageNative } from './native.ts';
import { botUser, wireChat, wireDate, wireUser } from './parties.ts';
import { receiptFields, wirePaidItems } from './payment.ts';
import { wirePoll } from './poll.ts';
import { externalReply, quoteFields, type Citation } from './reply.ts';
import { wireRich } from './rich.ts';
import { originFrom, senderFields } from './senders.ts';

export const nativeOf = (message: Pick<Message, 'native'>): MessageNative => message.native ?? {};

/** Where a forward came from. Telegram gives only a name for someone who hides their account, as a stranger does. */
export function originOf(message: Message): MessageOrigin | undefined {
  const { forwardedFrom: name, timestamp: date } = message;
  return (
    nativeOf(message).origin ?? (name ? { type: 'hidden_user', sender_user_name: name, date } : undefined)
  );
}

/** `Shape` is the kind of message that the calling method is known to produce. */
export function wireMessage<Shape = WireMessage>(
  telegram: Telegram,
  message: Message,
  isNested = false,
): Shape {
  const thread = telegram.core.threads.get(message.threadId);
  const { editedAt, replyTo, topicId, albumId, service, media, location, contact, poll } = message;
  const { fields, citation, liveUntil, rich } = nativeOf(message);
  const origin = originOf(message);
  const sender = senderFields(telegram, thread, message);
  const wire: Native = {
    message_id: message.id,
    ...sender,
    chat: wireChat(telegram, thread),
    date: wireDate(telegram, message.timestamp, thread.bot),
  };
  const add = (more: Native) => Object.assign(wire, more);
  if (editedAt !== undefined) wire.edit_date = wireDate(telegram, editedAt, thread.bot);
  if (topicId !== undefined) add({ message_thread_id: topicId, is_topic_message: true });
  else if (thread.group?.kind === 'supergroup' && replyTo !== undefined && !service)
    wire.message_thread_id = firstInThread(telegram, replyTo);
  if (origin) add(forwardFields({ ...origin, date: wireDate(telegram, origin.date, thread.bot) }));
  if (message.postId) wire.is_automatic_forward = true;
  if ((replyTo ?? topicId) && !isNested) add(replyFields(telegram, message));
  if (citation) add(citationFields(telegram, citation, isNested));
  if (albumId) wire.media_group_id = albumId;
  if (service) add(serviceFields(telegram, thread, service));
  else if (rich) wire.rich_message = wireRich(telegram, thread.bot, message, rich);
  else if (!message.isTextless && media?.kind !== 'game') putText(wire, message);
  if (media) add(wireMedia(telegram, thread.bot, message));
  if (location) wire.location = location;
  if (contact) {
    const own = contact.name === sender.from?.first_name && { user_id: sender.from.id };
    wire.contact = { phone_number: contact.phone, first_name: contact.name, ...own };
  }
  if (poll) wire.poll = wirePoll(telegram, message, poll);
  if (message.dice) wire.dice = message.dice;
  if (message.paidMedia)
    wire.paid_media = { star_count: message.paidMedia.stars, paid_media: wirePaidItems(telegram, message) };
  if (message.receipt) add(receiptFields(telegram, message.receipt));
  if (message.isViaBot) wire.via_bot = botUser(telegram, thread.bot);
  if (message.checklist) wire.checklist = wireChecklist(telegram, thread, message.checklist);
  if (fields) add(fields);
  if (isMapping(wire.game)) wire.game = { ...wire.game, ...gameText(telegram, message) };
  add({ ...businessFields(telegram, thread, message), ...audienceFields(telegram, thread, message) });
  // Once its time is up, a live location is a plain one.
  if (liveUntil !== undefined && liveUntil <= telegram.core.clock.now() && isMapping(wire.location))
    wire.location = { ...location, horizontal_accuracy: wire.location.horizontal_accuracy };
  return wire as Shape;
}

function putText(wire: Native, { text, spans = [], media, role, isViaBot }: Message): void {
  // A bot's text went through Telegram's formatting when it was sent; a user's gets its entities here.
  const entities = role === 'user' && !isViaBot ? withAutomatic(text, spans) : spans;
  wire[media ? 'caption' : 'text'] = text;
  if (entities.length > 0) wire[media ? 'caption_entities' : 'entities'] = entities;
}

function gameText(
  { workspace }: Telegram,
  { text, spans, isTextless, scores = [], showsScores }: Message,
): Native {
  const lines = scores.map(
    ({ user, score }, index) => `${index + 1}. ${workspace.userName(user)} – ${score}`,
  );
  if (showsScores && lines.length > 0)
    return { text: ['Top Players', ...lines].join('\n'), text_entities: [] };
  return isTextless ? {} : { text, text_entities: spans ?? [] };
}

/** The fields of an ephemeral message, and those of a call on a guest bot and of its answer. */
function audienceFields(telegram: Telegram, thread: Thread, message: Message): Native {
  const { id, role, visibleTo, replyTo = 0 } = message;
  if (visibleTo !== undefined) {
    const receiver = wireUser(telegram, thread, role === 'user' ? undefined : visibleTo);
    return { message_id: 0, ephemeral_message_id: id, receiver_user: receiver };
  }
  if (nativeOf(message).guestQuery) return { guest_query_id: String(id) };
  const query = role === 'assistant' && telegram.core.ledger.state.findMessage(replyTo);
  return query && nativeOf(query).guestQuery
    ? { guest_bot_caller_user: wireUser(telegram, thread, query.user) }
    : {};
}

/** Outside a topic, the replies in a supergroup form a thread, which is named by the message that began it. */
function firstInThread({ core: { ledger } }: Telegram, replyTo: number): number {
  const passed: Message[] = [];
  let [first, reply] = [replyTo, ledger.state.findMessage(replyTo)];
  while (reply?.replyTo !== undefined && !reply.service) {
    passed.push(reply);
    first = threadStarts.get(reply) ?? reply.replyTo;
    reply = ledger.state.findMessage(first);
  }
  for (const message of passed) threadStarts.set(message, first);
  return first;
}

/** A long chain of replies is walked once, and not for each of its messages. */
const threadStarts = new WeakMap<Message, number>();

/** In a forum, a message that replies to nothing counts as a reply to the line that opened its topic. */
function replyFields(telegram: Telegram, { id, replyTo, topicId, service, ticked }: Message): Native {
  const original = telegram.core.ledger.state.findMessage(replyTo ?? topicId ?? 0);
  if (!original || original.isDeleted || original.id === id) return {};
  if (ticked) {
    const list = `marked_as_${ticked.isDone ? 'done' : 'not_done'}_task_ids`;
    return {
      checklist_tasks_done: {
        checklist_message: wireMessage(telegram, original, true),
        [list]: [ticked.taskId],
      },
    };
  }
  return {
    [service?.kind === 'pinned' ? 'pinned_message' : 'reply_to_message']: wireMessage(
      telegram,
      original,
      true,
    ),
  };
}

function citationFields(telegram: Telegram, citation: Citation, isNested: boolean): Native {
  const original = telegram.core.ledger.state.findMessage(citation.id);
  if (!original) return {};
  if (!citation.isExternal || isNested) return quoteFields(citation, original);
  const { bot } = telegram.core.threads.get(original.threadId);
  const origin = originFrom(telegram, original, wireDate(telegram, original.timestamp, bot));
  const external = externalReply(wireMessage<Native>(telegram, original, true), origin);
  return { external_reply: external, ...quoteFields(citation, original) };
}

function serviceFields(telegram: Telegram, thread: Thread, service: NonNullable<Message['service']>): Native {
  if (service.kind === 'upgraded') return upgradeFields(thread);
  const user = wireUser(telegram, thread, service.user);
  if (service.kind === 'joined')
    return { new_chat_participant: user, new_chat_member: user, new_chat_members: [user] };
  return service.kind === 'left' ? { left_chat_participant: user, left_chat_member: user } : {};
}

function upgradeFields({ group }: Thread): Native {
  const { upgradedTo, upgradedFrom } = group ?? {};
  return upgradedTo
    ? { migrate_to_chat_id: Number(upgradedTo.account) }
    : { migrate_from_chat_id: Number(upgradedFrom?.account) };
}

function forwardFields(origin: MessageOrigin): Native {
  return {
    forward_origin: origin,
    ...(origin.type === 'user' && { forward_from: origin.sender_user }),
    ...(origin.type === 'hidden_user' && { forward_sender_name: origin.sender_user_name }),
    ...(origin.type === 'chat' && {
      forward_from_chat: origin.sender_chat,
      forward_signature: origin.author_signature,
    }),
    ...(origin.type === 'channel' && {
      forward_from_chat: origin.chat,
      forward_from_message_id: origin.message_id,
    }),
    forward_date: origin.date,
  };
}
