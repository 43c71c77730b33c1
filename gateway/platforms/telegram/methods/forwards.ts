import { senderOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import { newQueryId } from '../../../core/speakers.ts';
import type { Call, Family, Content, Telegram } from '../call.ts';
import { findMessage, readMessageIds, requireChat, requireMessage } from '../chats.ts';
import { badRequest, postponed } from '../errors.ts';
import { forwardedPrice } from '../payments/invoices.ts';
import { forwardedKeyboard } from '../reply-markup.ts';
import { buttonFields, deliver, readDestination, readTopic, withPayButton } from '../sending.ts';
import { withAutomatic } from '../formatting/automatic.ts';
import { nativeOf, originOf, wireMessage } from '../wire/message.ts';
import { pollIdOf } from '../wire/poll.ts';
import { originFrom } from '../wire/senders.ts';
import { canHaveCaption, captionFields, readCaption } from '../wording.ts';

export const forwards = {
  forwardMessage(call) {
    const original = requireMessage(call, sourceChat(call), 'forward');
    // A forward takes no reply and no markup, though both are checked.
    const { thread, topicId } = readDestination(call);
    const content = forwardOf(call, original) ?? badRequest("the message can't be forwarded");
    return wireMessage(call, deliver(call, { thread, topicId }, withStart(call, content)));
  },

  copyMessage(call) {
    const { params } = call;
    params.required('from_chat_id');
    const caption = params.has('caption') ? postponed(() => readCaption(call)) : undefined;
    const original = requireMessage(call, sourceChat(call), 'copy');
    const destination = readDestination(call);
    const copy = copyOf(call, original) ?? badRequest("the message can't be copied");
    const content = {
      ...copy,
      ...(caption && canHaveCaption(original) && captionFields(copy, caption(), params)),
    };
    return { message_id: deliver(call, destination, withStart(call, content)).id };
  },

  forwardMessages: (call) => sendAll(call, (original) => forwardOf(call, original)),

  copyMessages: (call) =>
    sendAll(call, (original) => {
      const copy = copyOf(call, original);
      return copy && canHaveCaption(original) && call.params.boolean('remove_caption')
        ? { ...copy, ...captionFields(copy, { text: '', spans: [] }, call.params) }
        : copy;
    }),
} satisfies Family;

function sourceChat(call: Call) {
  call.params.required('from_chat_id');
  return requireChat(call, 'read', 'from_chat_id');
}

function withStart({ params }: Call, content: Content): Content {
  if (content.media?.kind !== 'video' || !params.has('video_start_timestamp')) return content;
  const file = {
    ...nativeOf(content).file,
    start_timestamp: params.integer('video_start_timestamp', 0, 0) || undefined,
  };
  return { ...content, native: { ...content.native, file } };
}

/** What is missing or cannot be sent on is skipped, and albums stay together. */
function sendAll(
  call: Call,
  contentOf: (original: Message) => Content | undefined,
): { message_id: number }[] {
  call.params.required('from_chat_id');
  const ids = readMessageIds(call.params);
  const thread = requireChat(call, 'write');
  const [destination, source] = [{ thread, topicId: readTopic(call, thread) }, sourceChat(call)];
  const originals = ids.flatMap((id) => findMessage(call, source, id) ?? []);
  if (originals.length === 0) badRequest('there are no messages to forward');
  if (originals.some(({ id }, index) => id <= (originals[index - 1]?.id ?? 0))) {
    badRequest('message identifiers must be in a strictly increasing order');
  }
  const albums = new Map(originals.map(({ albumId }) => [albumId, albumId && newQueryId()]));
  const sent = originals.flatMap((original) => {
    const content = contentOf(original);
    return content
      ? [{ message_id: deliver(call, destination, { ...content, albumId: albums.get(original.albumId) }).id }]
      : [];
  });
  return sent.length > 0 ? sent : badRequest("messages can't be forwarded");
}

/** The content alone, without buttons, protection or effect. */
function sameContent({ core }: Telegram, original: Message): Content {
  const { text, isTextless, spans = [], media, location, contact, poll, dice, role, isViaBot } = original;
  const { isRich, attachments } = original;
  const {
    file,
    motion,
    rich,
    richButtons,
    liveUntil,
    poll: pollFields,
    fields: all = {},
  } = nativeOf(original);
  const { reply_markup: _buttons, has_protected_content: _protection, effect_id: _effect, ...fields } = all;
  // What is sent on of a live location is where it stands now.
  if (liveUntil !== undefined) fields.location = location;
  const wording = isTextless
    ? { text: '' }
    : { text, spans: role === 'user' && !isViaBot ? withAutomatic(text, spans) : spans };
  const sender = role === 'user' ? senderOf(core.threads.get(original.threadId), original) : undefined;
  const originUser = original.originUser ?? sender;
  return {
    ...wording,
    media,
    location,
    contact,
    poll,
    dice,
    isRich,
    attachments,
    buttons: richButtons,
    originUser,
    native: { file, motion, rich, richButtons, poll: pollFields, fields },
  };
}

function copyOf(call: Call, original: Message): Content | undefined {
  if (original.service || ['invoice', 'paid_media'].includes(original.media?.kind ?? '')) return undefined;
  const { poll, ...content } = sameContent(call, original);
  return {
    ...content,
    poll: poll && { ...poll, options: poll.options.map(({ text }) => ({ text, voters: [] })) },
  };
}

export function forwardOf(call: Telegram, original: Message): Content | undefined {
  const [earlier, { fields }] = [originOf(original), nativeOf(original)];
  if (original.service || original.visibleTo || original.checklist || fields?.has_protected_content)
    return undefined;
  const content = sameContent(call, original);
  const thread = call.core.threads.get(original.threadId);
  const origin = earlier ?? originFrom(call, original, original.timestamp);
  const native = { ...content.native, origin, ...(original.poll && { pollId: pollIdOf(original) }) };
  const inline = forwardedKeyboard(fields?.reply_markup);
  return withPayButton({
    ...content,
    native,
    ...(inline && buttonFields({ native }, inline)),
    ...forwardedPrice(original),
    forwardedFrom:
      original.forwardedFrom ?? (thread.group?.kind === 'channel' ? thread.group.title : original.author),
  });
}
