import type { FileKind, Media } from '../../core/content.ts';
import { describeFile } from '../../core/files.ts';
import type { Ledger } from '../../core/ledger.ts';
import { storeFile } from './media.ts';

// Blank files, for a message whose own file is not at hand.

const MP4 = ['video/mp4', 'AAAAFGZ0eXBpc29tAAAAAGlzb20='] as const;
const OGG = ['audio/ogg', 'T2dnUwACAAAAAAAAAAA='] as const;

/** The pictures are plain black. Sound and video have only a header. */
const STAND_INS: Record<FileKind, readonly [mimeType: string, base64: string]> = {
  photo: [
    'image/png',
    'iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC',
  ],
  sticker: ['image/webp', 'UklGRiwAAABXRUJQVlA4TCAAAAAv/8F/AAcQEf0PCASS/b1nKKL/Gf/5z3/+85///Of/AA=='],
  document: ['text/plain', 'U29tZSBub3Rlcy4='],
  voice: OGG,
  audio: OGG,
  video: MP4,
  video_note: MP4,
  animation: MP4,
};

export const standInUrl = (kind: FileKind) => `data:${STAND_INS[kind].join(';base64,')}`;

/** Stores one, so that a bot can download it. */
export function storeStandIn(ledger: Ledger, kind: FileKind, name?: string) {
  const [mimeType, base64] = STAND_INS[kind];
  const bytes = Buffer.from(base64, 'base64');
  const file = storeFile(ledger, bytes);
  return { ...describeFile(bytes, ''), kind, name, mimeType, file } satisfies Media;
}
