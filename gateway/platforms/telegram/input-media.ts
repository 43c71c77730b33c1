import type { Call, Content } from './call.ts';
import { badRequest, explained, postponed } from './errors.ts';
import { Fields } from './fields.ts';
import { FILE_KINDS, findInputFile, readFileContent, withMotion } from './input-files.ts';
import { readCaption } from './wording.ts';

const TYPES = ['photo', 'video', 'animation', 'audio', 'document'] as const;

/** https://core.telegram.org/bots/api#inputmedia */
export function parseInputMedia(call: Call, value: unknown, use: 'album' | 'edit'): () => Content {
  const tooLong = use === 'edit' ? 'MEDIA_CAPTION_TOO_LONG' : undefined;
  return explained("can't parse InputMedia", () => {
    const item = new Fields(value);
    const params = item.check({ texts: ['caption', 'parse_mode'] });
    postponed(() => readCaption(call, params));
    item.check({ flags: ['show_caption_above_media', 'has_spoiler'] });
    const type = item.string('type');
    const input = requireMedia(call, item, 'media');
    if (type === 'live_photo') {
      const photo = requireMedia(call, item, 'photo');
      return postponed(() => withMotion(call, readFileContent(call, params, 'photo', photo, tooLong), input));
    }
    const kind = TYPES.find((known) => known === type) ?? badRequest(`type "${type}" is unsupported`);
    if (kind === 'animation' && use === 'album') badRequest(`type "${type}" can't be used in sendMediaGroup`);
    item.check({ integers: FILE_KINDS[kind].numbers, texts: FILE_KINDS[kind].texts });
    return postponed(() => readFileContent(call, params, kind, input, tooLong));
  });
}

export const requireMedia = (call: Call, item: Fields, name: string) =>
  findInputFile(call, item.check({ texts: [name] }), name) ?? badRequest(`${name} not found`);

/** Audio and documents each keep to albums of their own. */
export const keepsApart = (kind: string | undefined) => kind === 'audio' || kind === 'document';
