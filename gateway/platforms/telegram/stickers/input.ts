import { z } from 'zod';
import type { Media, Native } from '../../../core/content.ts';
import type { Call } from '../call.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { findInputFile, readFileContent, type InputFile } from '../input-files.ts';
import type { NewFile } from '../kept-files.ts';
import { Params } from '../params.ts';
import type { SetType } from './sets.ts';

const MAX_EMOJIS = 20;
const MASK_POINTS = ['forehead', 'eyes', 'mouth', 'chin'];

type Use = SetType | 'thumbnail' | 'upload';

/** The sizes are TDLib's. The first bytes are those of gzip and of WebM. */
const FORMATS = {
  static: { kib: 512, emojiKib: 128, thumbnailKib: 128, start: '', refusal: 'STICKER_PNG_NOPNG' },
  animated: { kib: 64, emojiKib: 64, thumbnailKib: 32, start: '1f8b', refusal: 'STICKER_TGS_NOTGS' },
  video: { kib: 256, emojiKib: 64, thumbnailKib: 32, start: '1a45dfa3', refusal: 'STICKER_VIDEO_NOWEBM' },
};
type Format = keyof typeof FORMATS;

export interface InputSticker {
  /** It is checked once the kind of set is known. */
  file(use: Use): NewFile & { media: Media };
  emojis: string[];
  keywords: string[];
  mask?: Native;
}

/** Nothing for "auto", which leaves it to the file. */
export function readFormat(name: string): Format | undefined {
  if (name === 'auto') return undefined;
  return name === 'static' || name === 'animated' || name === 'video'
    ? name
    : badRequest('invalid sticker format specified');
}

export function readStickerFile(call: Call, input: InputFile, given: Format | undefined, use: Use) {
  const { media, upload, originUser } = readFileContent(call, new Params({}), 'sticker', input);
  const bytes = upload ?? (media.file && call.core.ledger.store.readFile(media.file.id));
  const start = Buffer.from(bytes?.subarray(0, 4) ?? []).toString('hex');
  const moving = (['animated', 'video'] as const).find((name) => start.startsWith(FORMATS[name].start));
  const format = given ?? moving ?? 'static';
  const { kib, emojiKib, thumbnailKib, refusal } = FORMATS[format];
  if (media.url && format !== 'static') badRequest(`${format} stickers can't be uploaded by URL`);
  if (bytes) {
    const limit = use === 'thumbnail' ? thumbnailKib : use === 'custom_emoji' ? emojiKib : kib;
    if (bytes.length > limit * 1024) badRequest('file is too big');
    const isImage = /^image\/(png|webp)$/.test(media.mimeType ?? '') && media.width !== undefined;
    if (format === 'static' ? !isImage : format !== moving) badRequest(refusal);
    if (format === 'static') checkSides(media, use);
  }
  const known = { is_animated: format === 'animated', is_video: format === 'video' };
  const sides = use === 'custom_emoji' || use === 'thumbnail' ? { width: 100, height: 100 } : {};
  return { media: { ...media, ...sides, kind: 'sticker' as const }, upload, originUser, known };
}

function checkSides({ width = 0, height = 0 }: Media, use: Use): void {
  const isSmall = width === 100 && height === 100;
  if (use === 'thumbnail' && !isSmall) badRequest('STICKER_THUMB_PNG_NOPNG');
  const fits = use === 'custom_emoji' ? isSmall : Math.max(width, height) === 512;
  if (use !== 'thumbnail' && use !== 'upload' && !fits) badRequest('STICKER_PNG_DIMENSIONS');
}

/** https://core.telegram.org/bots/api#inputsticker */
export function parseSticker(call: Call, value: unknown, usualFormat: string): InputSticker {
  const item = new Fields(value, 'inputSticker must be an Object');
  const input =
    findInputFile(call, item.check({ texts: ['sticker'] }), 'sticker') ?? badRequest('sticker not found');
  const format = readFormat(item.string('format', usualFormat || undefined) || usualFormat);
  return {
    file: (use) => readStickerFile(call, input, format, use),
    emojis: readEmojis(item.array('emoji_list')),
    mask: readMask(item.has('mask_position') ? item.raw('mask_position') : undefined),
    keywords: readKeywords(item.array('keywords', [])),
  };
}

/** The `sticker` parameter, or those that the methods took before it. */
export function readSticker(call: Call): InputSticker {
  const { params } = call;
  if (params.has('sticker')) {
    const value = params.json('sticker', "can't parse sticker JSON object");
    return explained("can't parse sticker", () => parseSticker(call, value, 'auto'));
  }
  const input =
    ['png', 'tgs', 'webm'].map((type) => findInputFile(call, params, `${type}_sticker`)).find(Boolean) ??
    badRequest('there is no sticker file in the request');
  const emojis = Array.from(new Intl.Segmenter().segment(params.text('emojis')), ({ segment }) => segment);
  if (emojis.length === 0 || !emojis.every(isEmoji)) badRequest('invalid sticker emojis');
  return {
    file: (use) => readStickerFile(call, input, undefined, use),
    emojis,
    keywords: [],
    mask: maskIn(params),
  };
}

const isEmoji = (text: string) => z.emoji().safeParse(text).success;

export function readEmojis(list: unknown): string[] {
  if (!Array.isArray(list)) badRequest('expected an Array of string');
  if (list.length === 0) badRequest('emoji list must be non-empty');
  if (list.length > MAX_EMOJIS) badRequest('too many emoji specified');
  return list.map((emoji: unknown) => {
    if (typeof emoji !== 'string') badRequest('emoji must be a string');
    return isEmoji(emoji) ? emoji : badRequest('expected a Unicode emoji');
  });
}

export function readKeywords(list: unknown): string[] {
  if (!Array.isArray(list)) badRequest('field "keywords" must be an Array');
  return list.map((word: unknown) =>
    typeof word === 'string' ? word : badRequest('keyword must be a string'),
  );
}

export function maskIn(params: Params): Native | undefined {
  const value = params.json('mask_position', "can't parse mask position JSON object");
  return explained("can't parse mask position", () => readMask(value));
}

function readMask(value: unknown): Native | undefined {
  if (value === undefined || value === null) return undefined;
  const mask = new Fields(value, 'maskPosition must be an Object');
  const point = mask.string('point').trim().toLowerCase();
  if (!MASK_POINTS.includes(point)) badRequest('wrong point specified in MaskPosition');
  return {
    point,
    x_shift: mask.number('x_shift'),
    y_shift: mask.number('y_shift'),
    scale: mask.number('scale'),
  };
}
