import type { Thread } from '../../../core/model.ts';
import { profileOf, updateProfile } from '../bot-profile.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest, notSimulated } from '../errors.ts';
import { Fields } from '../fields.ts';
import { announce, groupStateOf, updateGroupState } from '../group-state.ts';
import { findInputFile, readFileContent, requireUpload } from '../input-files.ts';
import { findKept, keepFile, type KeptFile, type NewFile } from '../kept-files.ts';
import { Params, type Upload } from '../params.ts';
import { requireAccount } from '../participants.ts';
import { homeOf, userProfileOf } from '../user-profile.ts';
import { wireKeptAudio, wireKeptPhoto } from '../wire/kept.ts';

// The pictures of chats, of users and of the bot.

const MIN_SIDE = 160;

export const photos = {
  setChatPhoto(call) {
    const input = findInputFile(call, call.params, 'photo') ?? badRequest('there is no photo in the request');
    if (typeof input === 'string') badRequest('photo must be uploaded as an InputFile');
    const thread = requireChangeable(call);
    const kept = keepFile(call, readPicture(call, input), thread.id);
    updateGroupState(call, thread, { photo: kept.id });
    announce(call, thread, 'changed the photo', { new_chat_photo: wireKeptPhoto(call, thread.bot, kept) });
    return true;
  },

  deleteChatPhoto(call) {
    const thread = requireChangeable(call);
    if (!groupStateOf(thread).photo) badRequest('CHAT_NOT_MODIFIED');
    updateGroupState(call, thread, { photo: undefined });
    announce(call, thread, 'removed the photo', { delete_chat_photo: true });
    return true;
  },

  setMyProfilePhoto(call) {
    const { id } = keepFile(call, parseProfilePhoto(call)());
    updateProfile(call, call.inbox.bot, { photos: [id, ...profileOf(call, call.inbox.bot).photos] });
    return true;
  },

  removeMyProfilePhoto(call) {
    updateProfile(call, call.inbox.bot, { photos: profileOf(call, call.inbox.bot).photos.slice(1) });
    return true;
  },

  getUserProfilePhotos(call) {
    const { total_count, page } = pageOf(call, 'photos');
    return { total_count, photos: page.map((kept) => wireKeptPhoto(call, call.inbox.bot, kept)) };
  },

  getUserProfileAudios(call) {
    const { total_count, page } = pageOf(call, 'audios');
    return { total_count, audios: page.map((kept) => wireKeptAudio(call, call.inbox.bot, kept)) };
  },
} satisfies Family;

function requireChangeable(call: Call): Thread {
  const thread = requireChat(call, 'write');
  if (!thread.group) badRequest("can't change private chat photo");
  return hasAdminRight(thread, 'change_info') ? thread : badRequest('not enough rights to change chat photo');
}

function readPicture(call: Call, input: Upload): NewFile {
  const { media, upload } = readFileContent(call, new Params({}), 'photo', input);
  const { width = 0, height = 0 } = media;
  return Math.min(width, height) < MIN_SIDE ? badRequest('PHOTO_CROP_SIZE_SMALL') : { media, upload };
}

/** https://core.telegram.org/bots/api#inputprofilephoto. The result checks the picture itself. */
export function parseProfilePhoto(call: Call): () => NewFile {
  const value =
    call.params.json('photo', "can't parse photo JSON object") ?? badRequest("photo isn't specified");
  const photo = new Fields(value, 'object expected as profile photo');
  const type = photo.string('type');
  if (type !== 'static' && type !== 'animated') badRequest('invalid profile photo type specified');
  const upload = requireUpload(call, photo, type === 'static' ? 'photo' : 'animation', 'photo');
  return () => (type === 'static' ? readPicture(call, upload) : notSimulated('animated profile photos'));
}

function pageOf(call: Call, kind: 'photos' | 'audios'): { total_count: number; page: KeptFile[] } {
  const { core, inbox, params } = call;
  const { id, user } = requireAccount(call, 'user_id');
  const own = { photos: profileOf(call, inbox.bot).photos, audios: [] };
  const all = findKept(core, (user === undefined ? own : userProfileOf(homeOf(core, inbox, id)))[kind]);
  const offset = params.integer('offset', 0, 0);
  return { total_count: all.length, page: all.slice(offset, offset + params.integer('limit', 100, 1, 100)) };
}
