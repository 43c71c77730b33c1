import type { MessageOrigin } from '@grammyjs/types';
import type { Native, Span } from '../../../core/content.ts';
import { isMapping } from '../../../core/json.ts';
import type { Message } from '../../../core/message.ts';

/** Points at what a reply quotes, or answers in another chat. It holds no words, so erasing the original is enough. */
export interface Citation {
  id: number;
  isExternal: boolean;
  range?: { offset: number; length: number };
  /** The original's, which tells which of its wordings the range is in. */
  editedAt?: number;
}

const QUOTABLE = new Set([
  'bold',
  'italic',
  'underline',
  'strikethrough',
  'spoiler',
  'custom_emoji',
  'date_time',
]);
const EXTERNAL_FIELDS =
  `link_preview_options animation audio document live_photo paid_media photo sticker video
  video_note voice has_media_spoiler contact dice game invoice location poll venue`.split(/\s+/);

export function quoteFields({ range, editedAt }: Citation, original: Message): Native {
  const quoted = [original, ...(original.revisions ?? [])].find((wording) => wording.editedAt === editedAt);
  if (!range || !quoted) return {};
  const [start, end] = [range.offset, range.offset + range.length];
  const entities = (quoted.spans ?? []).flatMap((span): Span[] => {
    const [from, to] = [Math.max(start, span.offset), Math.min(end, span.offset + span.length)];
    return from < to && QUOTABLE.has(span.type) ? [{ ...span, offset: from - start, length: to - from }] : [];
  });
  const text = quoted.text.slice(start, end);
  return { quote: { text, ...(entities.length > 0 && { entities }), position: start, is_manual: true } };
}

/** From the original as it is on the wire. Only the messages of a supergroup or a channel can be named outside it. */
export function externalReply(original: Native, ownOrigin: MessageOrigin): Native {
  const { forward_origin: origin = ownOrigin, chat, message_id } = original;
  return {
    origin,
    ...(isMapping(chat) && (chat.type === 'supergroup' || chat.type === 'channel') && { chat, message_id }),
    ...Object.fromEntries(EXTERNAL_FIELDS.map((field) => [field, original[field]])),
  };
}
