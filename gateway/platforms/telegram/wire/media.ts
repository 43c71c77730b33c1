import { createHash } from 'node:crypto';
import { FileKind, type Media, type Native } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import { maskForDisk } from '../../../core/secrets.ts';
import type { Telegram } from '../call.ts';
import type { MessageNative } from './native.ts';

/** What a file_id says. It names the bot, since one bot's ids are worthless to another. */
interface FileReference {
  botId: number;
  kind: FileKind;
  messageId: number;
  /** The SHA-256 of the content, or of the URL of a file that was never fetched. */
  digest: string;
}

const DIGEST_AT = 13;
const THUMBNAIL_SIDE = 90;
/** A file given by URL is never fetched, so its size on screen is made up. */
const UNKNOWN_SIDE = 512;

export const sha256 = (data: Uint8Array | string) => createHash('sha256').update(data).digest('hex');

/** A URL counts as it is stored, so that its file's id outlasts a restart. */
export const digestOf = ({ file, url = '' }: Media) => file?.id ?? sha256(maskForDisk(url, 'url'));

export function encodeFileId({ botId, kind, messageId, digest }: FileReference): string {
  const head = Buffer.alloc(DIGEST_AT);
  head.writeUInt8(FileKind.options.indexOf(kind), 0);
  head.writeUIntBE(botId, 1, 6);
  head.writeUIntBE(messageId, 7, 6);
  return Buffer.concat([head, Buffer.from(digest, 'hex')]).toString('base64url');
}

export function decodeFileId(fileId: string): FileReference | undefined {
  const bytes = Buffer.from(fileId, 'base64url');
  const kind = FileKind.options[bytes[0] ?? -1];
  if (!kind || bytes.length !== DIGEST_AT + 32) return undefined;
  return {
    kind,
    botId: bytes.readUIntBE(1, 6),
    messageId: bytes.readUIntBE(7, 6),
    digest: bytes.toString('hex', DIGEST_AT),
  };
}

export const uniqueIdOf = (digest: string) => Buffer.from(digest, 'hex').toString('base64url', 0, 12);

/** What every file object has. `holderId` is that of a message, or of a kept file. */
export function fileFields(
  { settings }: Telegram,
  bot: string,
  holderId: number,
  media: Media & { kind: FileKind },
) {
  const digest = digestOf(media);
  return {
    file_id: encodeFileId({ botId: settings.of(bot).id, kind: media.kind, messageId: holderId, digest }),
    file_unique_id: uniqueIdOf(digest),
    file_size: media.file?.size,
  };
}

export const sidesOf = ({ width = UNKNOWN_SIDE, height = UNKNOWN_SIDE }: Media) => ({ width, height });

/** Several sizes, smallest first, so that code which takes photo[0] sees a thumbnail's measures. */
export function photoSizes(file: ReturnType<typeof fileFields>, media: Media) {
  const { width, height } = sidesOf(media);
  const scale = THUMBNAIL_SIDE / Math.max(width, height);
  const small = { ...file, width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
  return [...(scale < 1 ? [small] : []), { ...file, width, height }];
}

/** The fields that carry a message's file. `native.file` holds what the bot said about it, such as a duration. */
export function wireMedia(
  telegram: Telegram,
  bot: string,
  { id, media, native }: Pick<Message, 'id' | 'media' | 'native'>,
): Native {
  const kind = media && FileKind.safeParse(media.kind).data;
  if (!media || !kind) return {};
  const { width, height } = sidesOf(media);
  const file = fileFields(telegram, bot, id, { ...media, kind });
  const named = { file_name: media.name, mime_type: media.mimeType, ...file };
  const { file: given, motion }: MessageNative = native ?? {};
  const moving = { duration: 0, width, height, ...named, ...given };
  switch (kind) {
    case 'photo': {
      const photo = photoSizes(file, media);
      const video = motion && {
        ...fileFields(telegram, bot, id, { kind: 'video', file: { id: motion.digest, size: 0 } }),
        file_size: motion.size,
      };
      return { ...(video && { live_photo: { photo, duration: 0, width, height, ...video } }), photo };
    }
    case 'video':
      return { video: moving };
    case 'animation':
      return { animation: moving, document: named };
    case 'audio':
      return { audio: { duration: 0, ...named, ...given } };
    case 'voice':
      return { voice: { duration: 0, mime_type: media.mimeType, ...file, ...given } };
    case 'video_note':
      return { video_note: { duration: 0, length: UNKNOWN_SIDE, ...file, ...given } };
    case 'sticker':
      return {
        sticker: { width, height, type: 'regular', is_animated: false, is_video: false, ...file, ...given },
      };
    case 'document':
      return { document: named };
  }
}
