import type { Audio, ChatPhoto, PhotoSize, Sticker } from '@grammyjs/types';
import type { Telegram } from '../call.ts';
import { findKept, type KeptFile } from '../kept-files.ts';
import { fileFields, photoSizes, sidesOf } from './media.ts';

export const wireKeptFile = (telegram: Telegram, bot: string, { id, media }: KeptFile) =>
  fileFields(telegram, bot, Number(id), media);

export const wireKeptPhoto = (telegram: Telegram, bot: string, kept: KeptFile): PhotoSize[] =>
  photoSizes(wireKeptFile(telegram, bot, kept), kept.media);

export function wireKeptAudio(telegram: Telegram, bot: string, kept: KeptFile): Audio {
  const { name: file_name, mimeType: mime_type } = kept.media;
  return { duration: 0, file_name, mime_type, ...wireKeptFile(telegram, bot, kept) };
}

export function wireKeptSticker(telegram: Telegram, bot: string, kept: KeptFile): Sticker {
  const plain = { type: 'regular', is_animated: false, is_video: false } as const;
  return { ...sidesOf(kept.media), ...plain, ...kept.known, ...wireKeptFile(telegram, bot, kept) };
}

/** Nothing is resized, so both sizes are the one file. */
export function wireChatPhoto(
  telegram: Telegram,
  bot: string,
  id: string | undefined,
): ChatPhoto | undefined {
  const [kept] = findKept(telegram.core, [id]);
  if (!kept) return undefined;
  const { file_id: fileId, file_unique_id: uniqueId } = wireKeptFile(telegram, bot, kept);
  return {
    small_file_id: fileId,
    small_file_unique_id: uniqueId,
    big_file_id: fileId,
    big_file_unique_id: uniqueId,
  };
}
