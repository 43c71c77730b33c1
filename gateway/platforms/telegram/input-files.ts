import type { FileKind, Media, Native } from '../../core/content.ts';
import { describeFile } from '../../core/files.ts';
import { senderOf } from '../../core/membership.ts';
import type { Call, Content } from './call.ts';
import { badContent, badRequest } from './errors.ts';
import type { Fields } from './fields.ts';
import { KEPT_FILES } from './kept-files.ts';
import type { Params, Upload } from './params.ts';
import { kindOfRealFile } from './real-file-ids.ts';
import { withFields } from './sending.ts';
import { decodeFileId, digestOf, sha256 } from './wire/media.ts';
import { nativeOf } from './wire/message.ts';
import { captionFields, readCaption } from './wording.ts';

const MAX_PHOTO_BYTES = 10 * 2 ** 20;
const MAX_SECONDS = 86_400;
const MAX_SIDE = 10_000;
const MAX_VIDEO_NOTE_SIDE = 640;

interface KindRules {
  /** TDLib's name for it. */
  name: string;
  numbers?: string[];
  texts?: string[];
  canBeSpoiler?: boolean;
  isCaptionless?: boolean;
}

/** The parameters of each kind of file, for send methods, InputMedia and inline results alike. */
export const FILE_KINDS: Record<FileKind, KindRules> = {
  photo: { name: 'Photo', canBeSpoiler: true },
  video: { name: 'Video', numbers: ['duration', 'width', 'height', 'start_timestamp'], canBeSpoiler: true },
  animation: { name: 'Animation', numbers: ['duration', 'width', 'height'], canBeSpoiler: true },
  audio: { name: 'Audio', numbers: ['duration'], texts: ['title', 'performer'] },
  voice: { name: 'VoiceNote', numbers: ['duration'] },
  video_note: { name: 'VideoNote', numbers: ['duration', 'length'], isCaptionless: true },
  sticker: { name: 'Sticker', texts: ['emoji'], isCaptionless: true },
  document: { name: 'Document' },
};

/** An upload, or a file_id or URL. */
export type InputFile = Upload | string;

interface KnownFile {
  media: Media & { kind: FileKind };
  known?: Native;
  /** Who first sent it, so that erasing them reaches every message that uses it. */
  originUser?: string;
  caveat?: string;
}

/** What a parameter names: a part by "attach://", a remote file, or else the upload of that name. */
export function findInputFile(
  { params: request }: Call,
  params: Params,
  name: string,
): InputFile | undefined {
  const value = params.text(name);
  if (value.startsWith('attach://')) return request.upload(value.slice('attach://'.length));
  return value || params.upload(name);
}

/** The part that a field names by "attach://", where neither a file_id nor a URL will do. */
export function requireUpload(call: Call, owner: Fields, name: string, title: string): Upload {
  owner.string(name);
  const input = findInputFile(call, owner.check({}), name);
  return typeof input === 'object' ? input : badRequest(`${title} must be uploaded as a file`);
}

/** A file with its caption. An upload is not stored until `keepUpload`, so a refused send leaves nothing. */
export function readFileContent(
  call: Call,
  params: Params,
  kind: FileKind,
  input: InputFile,
  tooLong?: string,
): Content & { media: Media } {
  const { numbers = [], texts = [], canBeSpoiler, isCaptionless } = FILE_KINDS[kind];
  const wording = isCaptionless ? { text: '', spans: [] } : readCaption(call, params, tooLong);
  const { media, known, originUser, caveat }: KnownFile =
    typeof input === 'string' ? resolveRemote(call, kind, input) : { media: describeUpload(kind, input) };
  const given = [
    ...numbers.map((name) => [
      name,
      params.integer(name, 0, 0, /duration|timestamp/.test(name) ? MAX_SECONDS : MAX_SIDE),
    ]),
    ...texts.map((name) => [name, params.text(name)]),
  ];
  const file = { ...known, ...Object.fromEntries(given.filter(([, value]) => value)) };
  if (file.length > MAX_VIDEO_NOTE_SIDE) badContent('wrong video note length');
  const content = withFields(
    {
      media,
      ...(originUser && { originUser }),
      ...(caveat && { caveat }),
      ...captionFields({ media, native: { file } }, wording, params),
    },
    canBeSpoiler && params.boolean('has_spoiler') ? { has_media_spoiler: true } : {},
  );
  return typeof input === 'string' ? { ...content, media } : { ...content, media, upload: input.bytes };
}

/** Makes a photo a live photo. */
export function withMotion(call: Call, photo: Content, video: InputFile): Content {
  if (typeof video !== 'string') describeUpload('video', video);
  const motion =
    typeof video === 'string'
      ? { digest: digestOf(resolveRemote(call, 'video', video).media) }
      : { digest: sha256(video.bytes), size: video.bytes.length };
  return { ...photo, native: { ...photo.native, motion }, caveat: 'Only the still photo is kept.' };
}

function describeUpload(kind: FileKind, { name, bytes }: Upload): KnownFile['media'] {
  if (bytes.length === 0) badContent('file must be non-empty');
  const described = describeFile(bytes, name);
  if (kind !== 'photo') return { kind, ...described };
  if (bytes.length > MAX_PHOTO_BYTES) {
    badContent(
      `file of size ${bytes.length} bytes is too big for a photo; the maximum size is ${MAX_PHOTO_BYTES} bytes`,
    );
  }
  const { width, height, mimeType } = described;
  if (!width || !height) badContent('IMAGE_PROCESS_FAILED');
  if (width + height > 10_000 || Math.max(width / height, height / width) > 20)
    badContent('PHOTO_INVALID_DIMENSIONS');
  return { kind, width, height, mimeType };
}

function resolveRemote(call: Call, kind: FileKind, reference: string): KnownFile {
  if (reference.includes('.')) {
    const url = URL.parse(/^\w+:\/\//.test(reference) ? reference : `http://${reference}`);
    if (!url) badContent('invalid file HTTP URL specified: Wrong HTTP URL');
    if (!/^https?:$/.test(url.protocol))
      badContent('invalid file HTTP URL specified: Unsupported URL protocol');
    // Telegram's servers fetch it, so one on the developer's machine fails in production too.
    if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname)) badContent('wrong HTTP URL specified');
    return { media: { kind, url: url.href } };
  }
  const found = findByFileId(call, reference) ?? standInFor(reference) ?? badContent(whyUnknown(reference));
  // Every kind but a photo is a document to TDLib, and is sent as what it is.
  if ((found.media.kind === 'photo') !== (kind === 'photo')) {
    badContent(`can't use file of type ${FILE_KINDS[found.media.kind].name} as ${FILE_KINDS[kind].name}`);
  }
  return found;
}

/** Like a file that is given by URL, it is known by its address alone. */
function standInFor(fileId: string): KnownFile | undefined {
  const kind = decodeFileId(fileId) ? undefined : kindOfRealFile(fileId);
  const caveat = 'This file is on Telegram’s servers, so its id could not be checked.';
  return kind && { media: { kind, url: `tg:file/${fileId}` }, caveat };
}

function whyUnknown(fileId: string): string {
  if (decodeFileId(fileId)) return 'wrong file identifier/HTTP URL specified';
  const bare = fileId.replace(/={1,2}$/, '');
  const isPadded = Buffer.from(bare, 'base64url').toString('base64url') === bare;
  const reason =
    (bare.length % 4 === 1 && 'Wrong string length') ||
    (/[^\w-]/.test(bare) && 'Wrong character in the string') ||
    (isPadded ? "can't unserialize it. Wrong last symbol" : 'Wrong padding in the string');
  return `wrong remote file identifier specified: ${reason}`;
}

/** The file that one of this bot's ids stands for. It outlives an edit of its message, though without its name. */
export function findByFileId(
  { core, settings, inbox }: Pick<Call, 'core' | 'settings' | 'inbox'>,
  fileId: string,
): KnownFile | undefined {
  const [{ ledger }, reference] = [core, decodeFileId(fileId)];
  if (reference?.botId !== settings.of(inbox.bot).id) return undefined;
  const { kind, digest, messageId } = reference;
  const kept = KEPT_FILES.find(core, String(messageId));
  if (kept) return digestOf(kept.media) === digest ? { media: kept.media, known: kept.known } : undefined;
  const message = ledger.state.findMessage(messageId);
  if (!message || ledger.state.thread(message.threadId).bot !== inbox.bot) return undefined;
  const originUser =
    message.role === 'user' ? senderOf(ledger.state.thread(message.threadId), message) : message.originUser;
  const { file: known, motion, formerFiles } = nativeOf(message);
  if (message.media && digestOf(message.media) === digest)
    return { media: { ...message.media, kind }, known, originUser };
  const item = message.paidMedia?.items.find(({ media }) => digestOf(media) === digest);
  if (item) return { media: { ...item.media, kind }, known: nativeOf(item).file, originUser };
  const attached = message.attachments?.find((media) => digestOf(media) === digest);
  if (attached) return { media: { ...attached, kind }, originUser };
  if (motion?.digest === digest) return { media: { kind } };
  // The store is shared, so a hash that this message never had may be another bot's file.
  const bytes = formerFiles?.includes(digest) ? ledger.store.readFile(digest) : undefined;
  return (
    bytes && {
      media: { ...describeFile(bytes, ''), name: undefined, kind, file: { id: digest, size: bytes.length } },
      originUser,
    }
  );
}
