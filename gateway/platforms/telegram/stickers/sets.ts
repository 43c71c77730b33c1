import { z } from 'zod';
import type { Call } from '../call.ts';
import { badRequest } from '../errors.ts';
import { findKept, type KeptFile } from '../kept-files.ts';
import { Records } from '../records.ts';

export const SetType = z.enum(['regular', 'mask', 'custom_emoji']);
export type SetType = z.infer<typeof SetType>;

const StickerSet = z.object({
  /** Its name in lower case. All bots share these names. */
  id: z.string(),
  name: z.string(),
  title: z.string(),
  type: SetType,
  needsRepainting: z.boolean().optional(),
  /** The bot that made it, and its owner's thread. Telegram's own set has neither. */
  bot: z.string().optional(),
  threadId: z.string().optional(),
  stickers: z.array(
    z.object({ fileId: z.string(), emojis: z.array(z.string()), keywords: z.array(z.string()) }),
  ),
  thumbnailId: z.string().optional(),
});
export type StickerSet = z.infer<typeof StickerSet>;

export const STICKER_SETS = new Records('telegram-stickers/', StickerSet);

export const findSet = ({ core }: Call, name: string) => STICKER_SETS.find(core, name.trim().toLowerCase());

/** The set in `name`, if this bot made it. */
export function requireOwnSet(call: Call): StickerSet {
  const set = findSet(
    call,
    call.params.text('name').trim() || badRequest('sticker set name must be non-empty'),
  );
  return set?.bot === call.inbox.bot ? set : badRequest('STICKERSET_INVALID');
}

export const stickersOf = ({ core }: Call, { stickers }: StickerSet): KeptFile[] =>
  findKept(
    core,
    stickers.map(({ fileId }) => fileId),
  );
