import { FileKind } from '../../../core/content.ts';
import { newQueryId } from '../../../core/speakers.ts';
import type { Call, Family } from '../call.ts';
import { MAX_DOWNLOAD_BYTES } from '../definition.ts';
import { filePathOf } from '../downloads.ts';
import { badRequest, notSimulated } from '../errors.ts';
import { FILE_KINDS, findByFileId, findInputFile, readFileContent, withMotion } from '../input-files.ts';
import { keepsApart, parseInputMedia } from '../input-media.ts';
import { checkPermitted, deliver, readDestination, send } from '../sending.ts';
import { uniqueIdOf } from '../wire/media.ts';
import { wireMessage } from '../wire/message.ts';

const MAX_ALBUM_SIZE = 10;

const requireFile = (call: Call, name: string) =>
  findInputFile(call, call.params, name) ??
  badRequest(`there is no ${name.replace('_', ' ')} in the request`);

const contentOf = (call: Call, kind: FileKind) =>
  readFileContent(call, call.params, kind, requireFile(call, kind));

export const files = {
  sendPhoto: (call) => send(call, () => contentOf(call, 'photo')),
  sendVideo: (call) => send(call, () => contentOf(call, 'video')),
  sendAnimation: (call) => send(call, () => contentOf(call, 'animation')),
  sendAudio: (call) => send(call, () => contentOf(call, 'audio')),
  sendVoice: (call) => send(call, () => contentOf(call, 'voice')),
  sendVideoNote: (call) => send(call, () => contentOf(call, 'video_note')),
  sendSticker: (call) => send(call, () => contentOf(call, 'sticker')),
  sendDocument: (call) => send(call, () => contentOf(call, 'document')),

  sendLivePhoto(call) {
    const video = requireFile(call, 'live_photo');
    return send(call, () => withMotion(call, contentOf(call, 'photo'), video));
  },

  sendMediaGroup(call) {
    call.params.required('media');
    const items = call.params.json('media', "can't parse media JSON object");
    if (!Array.isArray(items)) badRequest('expected an Array of InputMedia');
    const parsed = items.map((item) => parseInputMedia(call, item, 'album'));
    const destination = readDestination(call, false);
    if (items.length > MAX_ALBUM_SIZE) badRequest('too many messages to send as an album');
    const contents = parsed.map((content) => content());
    if (contents.length === 0) badRequest('there are no messages to send');
    const kinds = new Set(contents.map(({ media }) => FileKind.parse(media?.kind)));
    const loner = kinds.size > 1 ? [...kinds].find(keepsApart) : undefined;
    if (loner) badRequest(`${FILE_KINDS[loner].name.toLowerCase()} can't be mixed with other media types`);
    for (const content of contents) checkPermitted(call, destination.thread, content);

    const albumId = contents.length > 1 ? newQueryId() : undefined;
    return contents.map((content) => wireMessage(call, deliver(call, destination, { ...content, albumId })));
  },

  getFile(call) {
    const fileId = call.params.text('file_id') || badRequest('file_id not specified');
    const { media } = findByFileId(call, fileId) ?? badRequest('invalid file_id');
    const file =
      media.file ??
      notSimulated(
        media.url
          ? 'downloading a file that was given by URL: it is never fetched'
          : 'the video of a live photo',
      );
    if (file.size > MAX_DOWNLOAD_BYTES) badRequest('file is too big');
    return {
      file_id: fileId,
      file_unique_id: uniqueIdOf(file.id),
      file_size: file.size,
      file_path: filePathOf(fileId, media),
    };
  },
} satisfies Family;
