import type { FileKind } from '../../core/content.ts';

/** By their numbers in TDLib's FileType. */
const KINDS: Record<number, FileKind> = {
  2: 'photo',
  3: 'voice',
  4: 'video',
  5: 'document',
  8: 'sticker',
  9: 'audio',
  10: 'animation',
  13: 'video_note',
  17: 'document',
};
/** TDLib ends an id with the version of its format. */
const VERSIONS = [2, 4];
/** A type, a data centre and two 64-bit numbers, with their runs of zeros shortened. */
const LEAST_BYTES = 20;

/** The kind of file that an id of Telegram's own is for, as bots keep them in their code. */
export function kindOfRealFile(fileId: string): FileKind | undefined {
  const bytes = Buffer.from(fileId, 'base64url');
  const isWhole = bytes.length >= LEAST_BYTES && bytes.toString('base64url') === fileId;
  // The type is a little-endian integer, so a zero follows its first byte.
  return isWhole && bytes[1] === 0 && VERSIONS.includes(bytes.at(-1)!) ? KINDS[bytes[0]!] : undefined;
}
