import type { Media, Native } from '../../core/content.ts';
import { giveKeyboard } from '../../core/keyboards.ts';
import { isChannel, isPrivate } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { formatAmount, sumOf } from '../../core/paying.ts';
import { storeFile } from '../shared/media.ts';
import type { Call, Content } from './call.ts';
import { hasAdminRight, isPermitted, requireTarget } from './chats.ts';
import { readReceiver } from './ephemeral.ts';
import { badRequest, postponed } from './errors.ts';
import { exactInteger, Fields } from './fields.ts';
import { parseReply } from './replies.ts';
import { parseReplyMarkup, type InlineKeyboard, type ReplyMarkup } from './reply-markup.ts';
import { selectedMembers } from './selective.ts';
import { nativeOf, wireMessage } from './wire/message.ts';
import type { Citation } from './wire/reply.ts';

/** The permission that each kind of content needs in a group, and TDLib's name for it in the refusal. */
const NEEDS: Record<string, [permission: string, name: string]> = {
  text: ['send_messages', 'text messages'],
  photo: ['send_photos', 'photos'],
  video: ['send_videos', 'videos'],
  animation: ['send_other_messages', 'animations'],
  audio: ['send_audios', 'music'],
  voice: ['send_voice_notes', 'voice notes'],
  video_note: ['send_video_notes', 'video notes'],
  sticker: ['send_other_messages', 'stickers'],
  document: ['send_documents', 'documents'],
  location: ['send_messages', 'locations'],
  venue: ['send_messages', 'venues'],
  contact: ['send_messages', 'contacts'],
  dice: ['send_other_messages', 'dice'],
  game: ['send_other_messages', 'games'],
  poll: ['send_polls', 'polls'],
};

/** The methods that send these pass over a receiver, so everyone sees them. */
const NEVER_EPHEMERAL = new Set<string | undefined>([
  'poll',
  'dice',
  'game',
  'invoice',
  'paid_media',
  'checklist',
]);

interface Destination {
  thread: Thread;
  replyTo?: number;
  topicId?: number;
  citation?: Citation;
  markup?: ReplyMarkup;
  visibleTo?: string;
}

/** The parameters that every send method shares, checked in Telegram's order. An album has no markup. */
export function readDestination(call: Call, takesMarkup = true): Destination {
  const findReply = parseReply(call);
  Fields.of(call.params, 'suggested_post_parameters', 'suggested post parameters');
  const checkMarkup = takesMarkup ? parseReplyMarkup(call.params) : undefined;
  const thread = requireTarget(call, 'write');
  const { original, citation } = findReply(thread);
  const topicId = readTopic(call, thread, original?.topicId);
  const markup = checkMarkup?.(isChannel(thread) ? 'channel' : isPrivate(thread) ? 'private' : 'group');
  return { thread, replyTo: original?.id, citation, topicId, markup };
}

/** A group that is not a forum passes over the parameter. */
export function readTopic({ params }: Call, thread: Thread, implied?: number): number | undefined {
  if (thread.group && !thread.group.topics) return undefined;
  const id = params.integer('message_thread_id', 0, 0) || implied;
  const { isClosed } = id
    ? (thread.group?.topics?.find((other) => other.id === id) ?? badRequest('message thread not found'))
    : { isClosed: thread.group?.isGeneralTopicClosed };
  if (isClosed && !hasAdminRight(thread, 'manage_topics')) badRequest('TOPIC_CLOSED');
  return id;
}

export function checkPermitted(call: Call, thread: Thread, { media, poll, attachments = [] }: Content): void {
  for (const attached of attachments) checkPermitted(call, thread, { text: '', media: attached });
  if (isChannel(thread) && !hasAdminRight(thread, 'post_messages'))
    badRequest('need administrator rights in the channel chat');
  if (isChannel(thread) && poll?.isAnonymous === false)
    badRequest("non-anonymous polls can't be sent to channel chats");
  const [permission, name] = NEEDS[media?.kind ?? 'text'] ?? ['send_messages', 'messages'];
  if (!isPermitted(call, thread, permission)) badRequest(`not enough rights to send ${name} to the chat`);
}

export function withFields(content: Content, fields: Native): Content {
  const native = nativeOf(content);
  return { ...content, native: { ...native, fields: { ...native.fields, ...fields } } };
}

/** The fields that give a message these buttons, or none, in place of those that it has. */
export function buttonFields({ native }: Pick<Content, 'native'>, inline: InlineKeyboard | undefined) {
  return {
    buttons: [...(nativeOf({ native }).richButtons ?? []), ...(inline?.buttons ?? [])],
    native: { ...native, fields: { ...nativeOf({ native }).fields, reply_markup: inline?.wire } },
  };
}

/** An invoice's first button pays it, and Telegram adds one where the bot has given none. */
export function withPayButton(content: Content): Content {
  const { invoice, buttons = [] } = content;
  if (!invoice || buttons[0]?.[0]?.isPay) return content;
  if (buttons.length > 0) badRequest('REPLY_MARKUP_BUY_EMPTY');
  const text = `Pay ${formatAmount(sumOf(invoice.prices), invoice.currency)}`;
  const inline: InlineKeyboard = {
    buttons: [[{ text, isPay: true }]],
    wire: { inline_keyboard: [[{ text, pay: true }]] },
  };
  return { ...content, ...buttonFields(content, inline) };
}

/** A game's first button starts it, and is added in the same way. */
export function withPlayButton(content: Content): Content {
  const { media, buttons = [] } = content;
  if (media?.kind !== 'game' || buttons[0]?.[0]?.data === '') return content;
  if (buttons.length > 0) badRequest('REPLY_MARKUP_GAME_EMPTY');
  const text = `Play ${media.name}`;
  const wire = { inline_keyboard: [[{ text, callback_game: {} }]] };
  return { ...content, ...buttonFields(content, { buttons: [[{ text, data: '' }]], wire }) };
}

export function keepUpload<Given extends Partial<Content>>(
  { core }: Call,
  given: Given,
): Omit<Given, 'upload' | 'uploads'> {
  const { upload, uploads, ...content } = given;
  const withFile = (media: Media, bytes: Uint8Array | undefined): Media =>
    bytes ? { ...media, file: storeFile(core.ledger, bytes) } : media;
  return {
    ...content,
    ...(given.media && { media: withFile(given.media, upload) }),
    ...(uploads && {
      attachments: given.attachments?.map((media, index) => withFile(media, uploads[index])),
    }),
  };
}

export function deliver(
  call: Call,
  { thread, replyTo, citation, topicId, markup = {}, visibleTo }: Destination,
  given: Content,
): Message {
  const { ledger, threads } = call.core;
  checkPermitted(call, thread, given);
  const effect = exactInteger(call.params.text('message_effect_id'), 64);
  if (effect && !isPrivate(thread)) badRequest("can't use message effects in the chat");
  let content: Content = keepUpload(call, given);
  if (markup.inline) content = { ...content, ...buttonFields(given, markup.inline) };
  content = withPlayButton(withPayButton(content));
  if (call.params.boolean('protect_content')) content = withFields(content, { has_protected_content: true });
  if (effect) content = withFields(content, { effect_id: String(effect) });
  if (citation) content = { ...content, native: { ...content.native, citation } };
  if (markup.keyboard) content = { ...content, native: { ...content.native, hasKeyboard: true } };
  // In a private chat, everything is for its one user.
  const isSelective = markup.isSelective && thread.group !== undefined;

  const message = threads.recordOutbound(thread, {
    author: thread.bot,
    replyTo,
    topicId,
    visibleTo,
    ...content,
  });
  if (markup.keyboard) {
    const keyboard = {
      ...markup.keyboard,
      messageId: message.id,
      ...(markup.forcesReply && { replyTo: message.id }),
    };
    const users = visibleTo ? [visibleTo] : isSelective ? selectedMembers(call, thread, message) : undefined;
    ledger.commit(giveKeyboard(thread, keyboard, users));
  }
  return message;
}

/** The whole of a method that sends one message. */
export function send<Shape>(call: Call, read: () => Content): Shape {
  const content = postponed(read);
  const destination = readDestination(call);
  const receiver = NEVER_EPHEMERAL.has(content().media?.kind)
    ? undefined
    : readReceiver(call, destination.thread);
  const privately = receiver && {
    visibleTo: receiver.user,
    replyTo: receiver.replyTo ?? destination.replyTo,
  };
  return wireMessage<Shape>(call, deliver(call, { ...destination, ...privately }, content()));
}
