import { requireBusinessChat, requireOwner, requireRight } from '../business.ts';
import type { BusinessRight } from '../../../core/business.ts';
import type { Call, Family } from '../call.ts';
import { findMessage, readMessageIds } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { Fields } from '../fields.ts';
import { keepFile } from '../kept-files.ts';
import { cleanDescription, cleanName } from '../names.ts';
import { homeOf, updateUserProfile, userProfileOf, type UserProfile } from '../user-profile.ts';
import { wireConnection } from '../wire/business.ts';
import { deleteAll } from './deletions.ts';
import { parseProfilePhoto } from './photos.ts';

// What a bot does with an account that its owner has connected it to.

const MAX_NAME_LENGTH = 64;
const MAX_BIO_LENGTH = 140;
const GIFT_TYPES = ['unlimited_gifts', 'limited_gifts', 'unique_gifts', 'premium_subscription'];

export const business = {
  getBusinessConnection(call) {
    const owner = requireOwner(call);
    return wireConnection(call, owner, owner.connection);
  },

  readBusinessMessage(call) {
    const { deliveries, ledger } = call.core;
    const thread = requireBusinessChat(call, 'read_messages');
    const last = call.params.integer('message_id');
    if (last <= 0) badRequest('invalid message identifier specified');
    if (!findMessage(call, thread, last)) badRequest('MESSAGE_ID_INVALID');
    deliveries.markRead(
      ledger.state.history(thread.id).filter(({ id, user }) => id <= last && user === thread.user),
    );
    return true;
  },

  deleteBusinessMessages(call) {
    const { state } = call.core.ledger;
    const ids = readMessageIds(call.params);
    const owner = requireRight(call, 'delete_sent_messages', 'delete_all_messages');
    const messages = ids
      .flatMap((id) => state.findMessage(id) ?? [])
      .filter(
        ({ threadId, isDeleted }) =>
          !isDeleted && state.thread(threadId).group?.business?.ownerThreadId === owner.id,
      );
    const [threadId, ...others] = new Set(messages.map((message) => message.threadId));
    if (!threadId || others.length > 0) badRequest('MESSAGE_ID_INVALID');
    if (messages.some(({ role }) => role === 'user')) requireRight(call, 'delete_all_messages');
    return deleteAll(call, state.thread(threadId), messages);
  },

  setBusinessAccountName(call) {
    const { params } = call;
    const given = params.required('first_name');
    return change(call, 'edit_name', ({ names }) => ({
      names: {
        ...names,
        first_name: cleanName(given, MAX_NAME_LENGTH) || badRequest('FIRSTNAME_INVALID'),
        last_name: cleanName(params.text('last_name'), MAX_NAME_LENGTH),
      },
    }));
  },

  setBusinessAccountUsername: (call) =>
    change(call, 'edit_username', ({ names }, user) => {
      const username = call.params.text('username');
      if (!/^([a-z](_?[a-z\d]){4,})?$/i.test(username) || username.length > 32)
        badRequest('USERNAME_INVALID');
      const isTaken = call.workspace.config.users.some(
        (other) => other.key !== user && other.username?.toLowerCase() === username.toLowerCase(),
      );
      return isTaken ? badRequest('USERNAME_OCCUPIED') : { names: { ...names, username } };
    }),

  setBusinessAccountBio: (call) =>
    change(call, 'edit_bio', () => {
      const bio = cleanDescription(call.params.text('bio'), Infinity);
      return [...bio].length > MAX_BIO_LENGTH ? badRequest('ABOUT_TOO_LONG') : { bio };
    }),

  setBusinessAccountProfilePhoto(call) {
    const picture = parseProfilePhoto(call);
    return change(call, 'edit_profile_photo', ({ photos }) => {
      const { id } = keepFile(call, picture(), requireOwner(call).id);
      return call.params.boolean('is_public') ? { publicPhoto: id } : { photos: [id, ...photos] };
    });
  },

  removeBusinessAccountProfilePhoto: (call) =>
    change(call, 'edit_profile_photo', ({ photos }) =>
      call.params.boolean('is_public') ? { publicPhoto: undefined } : { photos: photos.slice(1) },
    ),

  setBusinessAccountGiftSettings(call) {
    const types =
      Fields.of(call.params, 'accepted_gift_types', 'accepted gift types') ??
      badRequest("accepted gift types aren't specified");
    for (const name of GIFT_TYPES) types.raw(name);
    const refusedGifts = [...GIFT_TYPES, 'gifts_from_channels'].filter(
      (name) => types.has(name) && !types.flag(name),
    );
    return change(call, 'change_gift_settings', () => ({ refusedGifts }));
  },
} satisfies Family;

/** The thread that holds the profile of a connection's owner, if the bot has the right. */
export function requireManaged(call: Call, right: BusinessRight) {
  const owner = requireRight(call, right);
  return homeOf(call.core, call.inbox, owner.account) ?? owner;
}

function change(
  call: Call,
  right: BusinessRight,
  changesTo: (profile: UserProfile, user: string) => Partial<UserProfile>,
): true {
  const home = requireManaged(call, right);
  updateUserProfile(call.core, home, changesTo(userProfileOf(home), home.user));
  return true;
}
