import { isDeepStrictEqual } from 'node:util';
import { isChannel } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Call, Content } from './call.ts';
import { hasAdminRight, requireMessage, requireTarget } from './chats.ts';
import { badRequest } from './errors.ts';
import type { Params } from './params.ts';
import { parseReplyMarkup } from './reply-markup.ts';
import { buttonFields, keepUpload } from './sending.ts';
import { nativeOf, wireMessage } from './wire/message.ts';
import { isInlineMessage, messageIdOfInline } from './wire/update.ts';

const NOT_MODIFIED =
  'message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message';

export function isEditable(message: Message): boolean {
  const { origin, hasKeyboard } = nativeOf(message);
  return (
    (message.role === 'assistant' || message.isViaBot === true) && !message.service && !origin && !hasKeyboard
  );
}

/** In a channel, the right to edit covers everyone's posts. */
function isEditablePost({ core }: Call, message: Message): boolean {
  const thread = core.threads.get(message.threadId);
  return (
    isChannel(thread) && hasAdminRight(thread, 'edit_messages') && !message.service && !message.forwardedFrom
  );
}

/** Of anything else, only the buttons can change. */
const EDITABLE_KINDS = new Set([
  undefined,
  'animation',
  'audio',
  'checklist',
  'document',
  'game',
  'paid_media',
  'photo',
  'video',
  'voice',
]);

/** TDLib asks this before it asks whether the edit suits the content. */
export function requireEditableContent({ core }: Call, message: Message): void {
  const { media, poll } = message;
  const isLive = (nativeOf(message).liveUntil ?? 0) > core.clock.now();
  if (!EDITABLE_KINDS.has(media?.kind) && !isLive && (poll?.isClosed ?? true))
    badRequest("message can't be edited");
}

/**
 * The whole of a method that edits a message, named by its chat, as an inline message, or as `find` knows. `change` gives
 * the fields that differ. The buttons are always replaced: leaving them out removes them.
 */
export function edit<Shape>(
  call: Call,
  change: (message: Message) => Partial<Content>,
  refusal = "message can't be edited",
  find?: (call: Call) => Message,
): Shape | true {
  const { params } = call;
  const checkMarkup = parseReplyMarkup(params);
  const isInline = !find && namesInlineMessage(params);
  const message =
    find?.(call) ??
    (isInline ? findInlineMessage(call) : requireMessage(call, requireTarget(call, 'edit'), 'edit'));
  if (!isEditable(message) && !isEditablePost(call, message)) badRequest(refusal);

  const content = change(message);
  const { inline } = checkMarkup('edit');
  const changed = keepUpload(call, content);
  const unset = message.isRich && changed.native && { isRich: false, attachments: [] };
  const fields = { ...unset, ...changed, ...buttonFields({ native: nativeAfter(message, changed) }, inline) };
  const before = appearanceOf({ ...message, text: message.isTextless ? '' : message.text });
  if (isDeepStrictEqual(before, appearanceOf({ ...before, ...fields }))) badRequest(NOT_MODIFIED);
  call.core.threads.edit(message, {
    ...fields,
    native: { ...fields.native, formerFiles: formerFiles(message, changed) },
  });
  return isInline || wireMessage<Shape>(call, message);
}

function formerFiles(message: Message, { media }: Partial<Content>): string[] | undefined {
  const earlier = nativeOf(message).formerFiles;
  const replaced = media && message.media?.file?.id;
  return replaced ? [...new Set([...(earlier ?? []), replaced])] : earlier;
}

/** New content leaves alone how the message was sent. */
function nativeAfter(message: Message, { native }: Partial<Content>): Message['native'] {
  if (!native) return message.native;
  const { citation, fields: { has_protected_content, effect_id } = {} } = nativeOf(message);
  return {
    ...native,
    citation,
    fields: { ...nativeOf({ native }).fields, has_protected_content, effect_id },
  };
}

/** With empty and absent made alike. */
function appearanceOf({
  text,
  spans = [],
  media,
  attachments = [],
  checklist,
  native,
}: Partial<Message>): Partial<Message> {
  const { fields = {}, liveUntil, rich } = nativeOf({ native });
  return JSON.parse(
    JSON.stringify({ text, spans, media, attachments, checklist, native: { fields, liveUntil, rich } }),
  );
}

export const namesInlineMessage = (params: Params) =>
  params.text('chat_id') === '' && params.integer('message_id') <= 0;

export function findInlineMessage({ core, inbox, params }: Call): Message {
  const { ledger } = core;
  const id = params.text('inline_message_id') || badRequest('message identifier is not specified');
  const message = ledger.state.findMessage(
    messageIdOfInline(id) ?? badRequest('invalid inline message identifier specified'),
  );
  const isOwn =
    message &&
    isInlineMessage(core, message) &&
    !message.isDeleted &&
    ledger.state.thread(message.threadId).bot === inbox.bot;
  return isOwn ? message : badRequest('MESSAGE_ID_INVALID');
}
