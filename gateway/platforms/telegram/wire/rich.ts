import type { Native } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import type { Telegram } from '../call.ts';
import { isObject } from '../params.ts';
import { wireMedia } from './media.ts';

/** A stored rich message, with a file object in each block that names one of the message's attachments. */
export function wireRich(
  telegram: Telegram,
  bot: string,
  { id, attachments = [] }: Message,
  rich: Native,
): unknown {
  function fill(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(fill);
    if (!isObject(value)) return value;
    const { attachment, ...fields } = value;
    const filled = Object.fromEntries(Object.entries(fields).map(([name, inner]) => [name, fill(inner)]));
    const media = isObject(attachment) && attachments[Number(attachment.index)];
    if (!media) return filled;
    const file = wireMedia(telegram, bot, { id, media, native: { file: attachment.file } })[media.kind];
    return { ...filled, [String(value.type)]: file };
  }
  return attachments.length > 0 ? fill(rich) : rich;
}
