import type { Native } from '../../../core/content.ts';
import { isMapping, mapMappings } from '../../../core/json.ts';
import type { Message } from '../../../core/message.ts';
import type { Telegram } from '../call.ts';
import { wireMedia } from './media.ts';

/** A stored rich message, with a file object in each block that names one of the message's attachments. */
export function wireRich(
  telegram: Telegram,
  bot: string,
  { id, attachments = [] }: Message,
  rich: Native,
): unknown {
  if (attachments.length === 0) return rich;
  return mapMappings(rich, ({ attachment, ...block }) => {
    const media = isMapping(attachment) && attachments[Number(attachment.index)];
    if (!media) return block;
    const file = wireMedia(telegram, bot, { id, media, native: { file: attachment.file } })[media.kind];
    return { ...block, [String(block.type)]: file };
  });
}
