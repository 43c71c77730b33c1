import type { Native } from '../../../core/content.ts';
import { newQueryId } from '../../../core/speakers.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { filePathOf } from '../downloads.ts';
import { badRequest, explained } from '../errors.ts';
import { exactInteger } from '../fields.ts';
import { updateGroupState } from '../group-state.ts';
import { findByFileId, findInputFile } from '../input-files.ts';
import { findKept, KEPT_FILES, keepFile, type KeptFile } from '../kept-files.ts';
import { cleanName } from '../names.ts';
import { requireHome } from '../participants.ts';
import {
  maskIn,
  parseSticker,
  readEmojis,
  readFormat,
  readKeywords,
  readSticker,
  readStickerFile,
  type InputSticker,
} from '../stickers/input.ts';
import {
  findSet,
  requireOwnSet,
  SetType,
  STICKER_SETS,
  stickersOf,
  type StickerSet,
} from '../stickers/sets.ts';
import { wireKeptFile, wireKeptSticker } from '../wire/kept.ts';
import { digestOf, sha256, sidesOf } from '../wire/media.ts';
import { botUser } from '../wire/parties.ts';

const MAX_NAME_LENGTH = 64;
const MAX_FIRST_STICKERS = 50;
const MAX_STICKERS = { regular: 120, mask: 120, custom_emoji: 200 };
const MAX_EMOJI_IDS = 200;
const TOPIC_ICONS =
  '📰 💡 ⚡ 🎙 🔝 🗣 🆒 ❗ 📝 📆 📁 🔎 📣 🔥 ❤ ❓ 📈 💎 💰 🎮 💻 📱 🎉 🏆 🎵 📚 🛒 ✅ 🤖 💬'.split(' ');

type Entry = StickerSet['stickers'][number];

export const stickers = {
  uploadStickerFile(call) {
    const { params, inbox } = call;
    const upload = params.upload('sticker') ?? findInputFile(call, params, 'sticker');
    const format = upload ? readFormat(params.text('sticker_format')) : 'static';
    const home = requireHome(call);
    const input = upload ?? findInputFile(call, params, 'png_sticker');
    if (typeof input !== 'object') badRequest('inputFile is not specified');
    const kept = keepFile(call, readStickerFile(call, input, format, 'upload'), home.id);
    const file = wireKeptFile(call, inbox.bot, kept);
    return { ...file, file_path: filePathOf(file.file_id, kept.media) };
  },

  createNewStickerSet(call) {
    const { params, inbox } = call;
    const inputs = readFirstStickers(call);
    const given = params.boolean('contains_masks') ? 'mask' : params.text('sticker_type') || 'regular';
    const type = SetType.safeParse(given).data ?? badRequest('unsupported sticker type specified');
    const home = requireHome(call);
    const title = readTitle(call);
    const name = params.text('name').trim() || badRequest('sticker set name must be non-empty');
    if (inputs.length === 0) badRequest('at least 1 sticker must be specified');
    const needsRepainting = params.boolean('needs_repainting');
    if (needsRepainting && type !== 'custom_emoji')
      badRequest('only custom emoji stickers support repainting');
    for (const input of inputs) input.file(type);
    const id = name.toLowerCase();
    const ending = `_by_${botUser(call, inbox.bot).username.toLowerCase()}`;
    if (!/^[a-z](_?[a-z\d])*$/.test(id) || id.length > MAX_NAME_LENGTH || !id.endsWith(ending))
      badRequest('invalid sticker set name is specified');
    if (findSet(call, name)) badRequest('sticker set name is already occupied');
    const set: StickerSet = {
      id,
      name,
      title,
      type,
      needsRepainting,
      bot: inbox.bot,
      threadId: home.id,
      stickers: [],
    };
    for (const input of inputs) set.stickers.push(...newEntry(call, set, input));
    return save(call, set);
  },

  addStickerToSet(call) {
    const input = readSticker(call);
    const set = requireOwnersSet(call);
    if (stickersOf(call, set).length >= MAX_STICKERS[set.type]) badRequest('STICKERS_TOO_MUCH');
    return save(call, { ...set, stickers: [...set.stickers, ...newEntry(call, set, input)] });
  },

  replaceStickerInSet(call) {
    const input = readSticker(call);
    const set = requireOwnersSet(call);
    const { entry, set: holder } = requireSticker(call, 'old_sticker');
    if (holder.id !== set.id) badRequest('STICKER_INVALID');
    const [replacement = entry] = newEntry(call, set, input);
    return replaceEntry(call, set, entry, replacement);
  },

  deleteStickerFromSet(call) {
    const { set, entry, kept } = requireSticker(call);
    amendSticker(call, kept, { set_name: undefined });
    return save(call, { ...set, stickers: set.stickers.filter((other) => other !== entry) });
  },

  setStickerPositionInSet(call) {
    const position = call.params.integer('position', -1);
    if (position < 0) badRequest('wrong sticker position specified');
    const { set, entry } = requireSticker(call);
    return save(call, {
      ...set,
      stickers: set.stickers.filter((other) => other !== entry).toSpliced(position, 0, entry),
    });
  },

  setStickerEmojiList(call) {
    const { set, entry, kept } = requireSticker(call);
    const list = call.params.json('emoji_list') ?? badRequest("can't parse emoji list JSON array");
    const emojis = explained("can't parse emoji list", () => readEmojis(list));
    amendSticker(call, kept, { emoji: emojis[0] });
    return replaceEntry(call, set, entry, { ...entry, emojis });
  },

  setStickerKeywords(call) {
    const { set, entry } = requireSticker(call);
    const keywords = readKeywords(call.params.json('keywords', "can't parse keywords JSON object") ?? []);
    return replaceEntry(call, set, entry, { ...entry, keywords });
  },

  setStickerMaskPosition(call) {
    const { set, kept } = requireSticker(call);
    const mask = maskIn(call.params);
    if (set.type !== 'mask') badRequest('STICKER_INVALID');
    amendSticker(call, kept, { mask_position: mask });
    return true;
  },

  setStickerSetTitle: (call) => save(call, { ...requireOwnSet(call), title: readTitle(call) }),
  setStickerSetThumbnail: setThumbnail,

  setCustomEmojiStickerSetThumbnail(call) {
    const set = requireOwnSet(call);
    if (set.type !== 'custom_emoji')
      badRequest('the method can be used to set thumbnail only for custom emoji sticker sets');
    const id = call.params.text('custom_emoji_id');
    const emoji = stickersOf(call, set).find(({ known }) => known.custom_emoji_id === id);
    if (id !== '' && !emoji) badRequest('STICKER_DOCUMENT_INVALID');
    return save(call, { ...set, thumbnailId: emoji?.id });
  },

  deleteStickerSet(call) {
    const set = requireOwnSet(call);
    const fileIds = [...set.stickers.map(({ fileId }) => fileId), set.thumbnailId ?? []].flat();
    call.core.ledger.commit(STICKER_SETS.remove(set.id), ...fileIds.map((id) => KEPT_FILES.remove(id)));
    return true;
  },

  getStickerSet(call) {
    const set = findSet(call, call.params.text('name')) ?? badRequest('STICKERSET_INVALID');
    const [thumbnail] = findKept(call.core, [set.thumbnailId]);
    return {
      name: set.name,
      title: set.title,
      sticker_type: set.type,
      stickers: wireAll(call, stickersOf(call, set)),
      thumbnail: thumbnail && {
        ...wireKeptFile(call, call.inbox.bot, thumbnail),
        ...sidesOf(thumbnail.media),
      },
    };
  },

  getCustomEmojiStickers(call) {
    call.params.required('custom_emoji_ids');
    const ids = call.params.json('custom_emoji_ids', "can't parse custom emoji identifiers JSON object");
    if (!Array.isArray(ids)) badRequest('expected an Array of custom emoji identifiers');
    for (const id of ids) {
      if (typeof id !== 'string') badRequest('custom emoji identifier must be of type String');
      if (exactInteger(id, 64) === undefined) badRequest('invalid custom emoji identifier specified');
    }
    if (ids.length > MAX_EMOJI_IDS) badRequest('too many custom emoji identifiers specified');
    const all = STICKER_SETS.all(call.core).flatMap((set) =>
      set.type === 'custom_emoji' ? stickersOf(call, set) : [],
    );
    const byId = new Map(all.map((kept) => [kept.known.custom_emoji_id, kept]));
    return wireAll(
      call,
      [...new Set(ids)].flatMap((id) => byId.get(id) ?? []),
    );
  },

  getForumTopicIconStickers: (call) =>
    wireAll(call, stickersOf(call, findSet(call, 'Topics') ?? makeTopicIcons(call))),

  setChatStickerSet: (call) => setGroupSet(call, call.params.text('sticker_set_name')),
  deleteChatStickerSet: (call) => setGroupSet(call, ''),
} satisfies Family;

const wireAll = (call: Call, files: KeptFile[]) =>
  files.map((kept) => wireKeptSticker(call, call.inbox.bot, kept));

const readTitle = ({ params }: Call) =>
  cleanName(params.text('title'), MAX_NAME_LENGTH) || badRequest('sticker set title must be non-empty');

function save({ core }: Call, set: StickerSet): true {
  core.ledger.commit(STICKER_SETS.put(set));
  return true;
}

const replaceEntry = (call: Call, set: StickerSet, old: Entry, entry: Entry) =>
  save(call, { ...set, stickers: set.stickers.map((other) => (other === old ? entry : other)) });

function amendSticker({ core }: Call, kept: KeptFile, changed: Native): void {
  core.ledger.commit(KEPT_FILES.put({ ...kept, known: { ...kept.known, ...changed } }));
}

function readFirstStickers(call: Call): InputSticker[] {
  const { params } = call;
  if (!params.has('stickers')) return [readSticker(call)];
  const list = params.json('stickers', "can't parse stickers JSON object");
  if (!Array.isArray(list)) badRequest('expected an Array of InputSticker');
  if (list.length > MAX_FIRST_STICKERS) badRequest('too many stickers specified');
  return list.map((item) =>
    explained("can't parse InputSticker", () => parseSticker(call, item, params.text('sticker_format'))),
  );
}

/** The set in `name`, if it belongs to the user in `user_id`. */
function requireOwnersSet(call: Call): StickerSet {
  const [home, set] = [requireHome(call), requireOwnSet(call)];
  return set.threadId === home.id ? set : badRequest('STICKERSET_INVALID');
}

/** Nothing for a sticker that the set has already. */
function newEntry(call: Call, set: StickerSet, { file, emojis, keywords, mask }: InputSticker): Entry[] {
  const given = file(set.type);
  const digest = given.upload ? sha256(given.upload) : digestOf(given.media);
  if (stickersOf(call, set).some(({ media }) => digestOf(media) === digest)) return [];
  const known = {
    ...given.known,
    type: set.type,
    emoji: emojis[0],
    set_name: set.name,
    mask_position: set.type === 'mask' ? mask : undefined,
    custom_emoji_id: set.type === 'custom_emoji' ? newQueryId() : undefined,
    needs_repainting: set.needsRepainting || undefined,
  };
  return [{ fileId: keepFile(call, { ...given, known }, set.threadId).id, emojis, keywords }];
}

/** The sticker that a file id stands for, whether the id came from its set or from a message. */
function requireSticker(call: Call, name = 'sticker') {
  const fileId = call.params.text(name).trim() || badRequest('sticker is not specified');
  const { media, known } = findByFileId(call, fileId) ?? badRequest('wrong sticker file specified');
  const set = findSet(call, String(known?.set_name ?? '')) ?? badRequest('STICKER_INVALID');
  if (set.bot !== call.inbox.bot) badRequest('STICKERSET_INVALID');
  const kept = stickersOf(call, set).find((other) => digestOf(other.media) === digestOf(media));
  const entry = set.stickers.find((other) => other.fileId === kept?.id);
  return kept && entry ? { set, entry, kept } : badRequest('STICKER_INVALID');
}

function setThumbnail(call: Call): true {
  const { params } = call;
  const input = findInputFile(call, params, 'thumbnail') ?? findInputFile(call, params, 'thumb');
  const format = readFormat(params.text('format') || 'auto');
  const set = requireOwnersSet(call);
  if (set.type === 'custom_emoji')
    badRequest("the method can't be used to set thumbnail of custom emoji sticker sets");
  const kept = input
    ? keepFile(call, readStickerFile(call, input, format, 'thumbnail'), set.threadId)
    : undefined;
  return save(call, { ...set, thumbnailId: kept?.id });
}

/** It stands in for Telegram's own set, whose ids and pictures are not here. */
function makeTopicIcons(call: Call): StickerSet {
  const set: StickerSet = {
    id: 'topics',
    name: 'Topics',
    title: 'Topics',
    type: 'custom_emoji',
    stickers: [],
  };
  for (const emoji of TOPIC_ICONS) {
    const media = { kind: 'sticker', url: `tg://emoji/${emoji}`, width: 100, height: 100 } as const;
    set.stickers.push(...newEntry(call, set, { file: () => ({ media }), emojis: [emoji], keywords: [] }));
  }
  save(call, set);
  return set;
}

function setGroupSet(call: Call, name: string): true {
  const thread = requireChat(call, 'write');
  if (thread.group?.kind !== 'supergroup') badRequest('method is available only for supergroups');
  const set = name === '' ? undefined : (findSet(call, name) ?? badRequest('STICKERSET_INVALID'));
  if (!hasAdminRight(thread, 'change_info')) badRequest('not enough rights to change supergroup sticker set');
  updateGroupState(call, thread, { stickerSet: set?.id });
  return true;
}
