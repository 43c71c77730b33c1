import { z } from 'zod';
import { StoredFile, type FileKind, type Media } from '../../core/content.ts';
import { describeFile } from '../../core/files.ts';
import type { Message } from '../../core/message.ts';
import { storeFile } from '../shared/media.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import type { Business } from './business.ts';
import { invalidParameter } from './errors.ts';
import type { MediaSource } from './requests.ts';
import { PREFIX } from './methods.ts';
import { newGraphId } from './rules.ts';

const DAY_MS = 24 * 3_600_000;
const MB = 2 ** 20;

const URL_LIFETIME_MS = 5 * 60_000;

export const DOWNLOAD_PATH = '/whatsapp_business/attachments/';
export const MAX_UPLOAD_BYTES = 100 * MB;

/** The types that Meta takes, and the size of each. */
const TYPES: [RegExp, number][] = [
  [/^image\/(jpeg|png)$/, 5 * MB],
  [/^image\/webp$/, 500 * 1024],
  [/^(audio\/(aac|amr|mpeg|mp4|ogg|opus)|video\/(mp4|3gpp))$/, 16 * MB],
  [
    /^(text\/plain|application\/(pdf|msword|vnd\.ms-(excel|powerpoint)|vnd\.openxmlformats-officedocument\..+))$/,
    MAX_UPLOAD_BYTES,
  ],
];

const Upload = z.object({
  file: StoredFile,
  mimeType: z.string(),
  expiresAt: z.int(),
  width: z.int().optional(),
  height: z.int().optional(),
});
const keyOf = ({ inbox }: Business, id: string) => `whatsapp-cloud/${inbox.bot}/media/${id}`;

/** What is stored under the key of a deleted file. A user's file stays in their chat. */
const DELETED = null;

/** A user's file is known by its message, so that nothing else refers to it. Uploads' ids start with 1. */
export const mediaIdOf = ({ id }: Message) => `9${String(id).padStart(14, '0')}`;

export function saveUpload(
  { core: { ledger, clock } }: PlatformHost,
  business: Business,
  bytes: Uint8Array,
  mimeType: string,
): string {
  // A type may have parameters, as in "audio/ogg; codecs=opus".
  const essence = mimeType.replace(/\s*;.*/, '').toLowerCase();
  const [, limit] =
    TYPES.find(([pattern]) => pattern.test(essence)) ??
    invalidParameter(`Param file cannot be of type '${mimeType}'`);
  if (bytes.length === 0 || bytes.length > limit)
    invalidParameter(`A file of type ${mimeType} must hold 1 to ${limit} bytes`);
  const { width, height } = describeFile(bytes, '');
  const id = newGraphId();
  const file = storeFile(ledger, bytes);
  ledger.commit({
    type: 'setting',
    key: keyOf(business, id),
    value: { file, mimeType, width, height, expiresAt: clock.now() + 30 * DAY_MS },
  });
  return id;
}

/** An upload for 30 days, or a user's file for 7. */
export function findMedia(
  { core: { ledger, clock } }: PlatformHost,
  business: Business,
  id: string,
): Omit<Media, 'kind'> | undefined {
  const { state } = ledger;
  const stored = state.settings.get(keyOf(business, id));
  if (stored === DELETED) return undefined;
  const message = /^9\d{14}$/.test(id) ? state.findMessage(Number(id.slice(1))) : undefined;
  if (message?.media?.file) {
    const { bot, platform } = state.thread(message.threadId);
    const isOwn = bot === business.inbox.bot && platform === business.inbox.platform;
    return isOwn && clock.now() - message.timestamp < 7 * DAY_MS ? message.media : undefined;
  }
  const { expiresAt = 0, ...upload } = Upload.safeParse(stored).data ?? {};
  return expiresAt > clock.now() ? upload : undefined;
}

/** A redirected bot would send its real token to the gateway's own address, so it gets Meta's. */
export function mediaUrlOf(host: PlatformHost, id: string, isRedirected: boolean): string {
  const origin = isRedirected ? 'https://lookaside.fbsbx.com' : host.url() + PREFIX;
  return `${origin}${DOWNLOAD_PATH}?mid=${id}&ext=${host.core.clock.now() + URL_LIFETIME_MS}`;
}

/** An extended WebP header has a flag for it. */
export function isAnimated(bytes: Uint8Array = new Uint8Array()): boolean {
  return Buffer.from(bytes.subarray(8, 16)).toString() === 'WEBPVP8X' && ((bytes[20] ?? 0) & 2) !== 0;
}

export function deleteMedia({ core }: PlatformHost, business: Business, id: string): void {
  core.ledger.commit({ type: 'setting', key: keyOf(business, id), value: DELETED });
}

export const MEDIA_KINDS = {
  image: 'photo',
  video: 'video',
  audio: 'audio',
  document: 'document',
  sticker: 'sticker',
} satisfies Record<string, FileKind>;
type MediaType = keyof typeof MEDIA_KINDS;

export function resolveMedia(
  host: PlatformHost,
  business: Business,
  type: MediaType,
  { id, link, filename }: MediaSource,
): Media {
  const source = id === undefined ? { url: link } : findMedia(host, business, id);
  if (!source)
    invalidParameter(`Param ${type}['id'] is not a valid whatsapp business account media attachment ID`);
  return { ...source, kind: MEDIA_KINDS[type], name: filename };
}
