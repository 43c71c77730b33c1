import mime from 'mime/lite';
import type { Media } from '../../core/content.ts';
import type { Telegram } from './call.ts';
import { MAX_DOWNLOAD_BYTES } from './definition.ts';
import { TelegramError } from './errors.ts';
import { findByFileId } from './input-files.ts';

export function filePathOf(fileId: string, { kind, name = '', mimeType = '' }: Media): string {
  const extension = /\.(\w{1,10})$/.exec(name)?.[1] ?? mime.getExtension(mimeType);
  return `${kind}s/${fileId}${extension ? `.${extension}` : ''}`;
}

/** The bytes at a path that getFile gave to this bot. */
export function download(telegram: Telegram, bot: string, path: string): Uint8Array {
  const fileId = /^\w+\/([\w-]+)/.exec(path)?.[1] ?? '';
  const file = findByFileId({ ...telegram, inbox: { bot, platform: 'telegram' } }, fileId)?.media.file;
  const bytes = file && file.size <= MAX_DOWNLOAD_BYTES && telegram.core.ledger.store.readFile(file.id);
  if (!bytes) throw new TelegramError(404, 'Not Found');
  return bytes;
}
