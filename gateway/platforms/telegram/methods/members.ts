import type { Membership } from '../../../core/group.ts';
import { isGroup, type GroupThread } from '../../../core/groups.ts';
import { isChannel, isPresent } from '../../../core/membership.ts';
import type { Call, Family } from '../call.ts';
import { findThread, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { exactInteger } from '../fields.ts';
import { changeStatus, removeFromBasicGroup, requireRestrictRight } from '../member-changes.ts';
import { readRank } from '../names.ts';
import { checkUserId, findParticipant, readUserId, requireParticipant } from '../participants.ts';
import { PERMISSIONS, readAdminRights, readLegacyPermissions, readPermissions } from '../rights.ts';
import { fromWireDate } from '../wire/parties.ts';

const SHORTEST_TERM_MS = 30_000;
const LONGEST_TERM_MS = 366 * 24 * 3_600_000;

export const members = {
  banChatMember: ban,
  kickChatMember: ban,

  banChatSenderChat: (call) => setSenderBan(call, true),
  unbanChatSenderChat: (call) => setSenderBan(call, false),

  unbanChatMember(call) {
    const id = readUserId(call.params);
    const thread = requireSupergroupOrChannel(call);
    const target = requireParticipant(call, thread, id);
    if (target.membership.status === 'kicked' || !call.params.boolean('only_if_banned')) {
      changeStatus(call, thread, target, { status: 'left' });
    }
    return true;
  },

  restrictChatMember(call) {
    const { params } = call;
    const id = readUserId(params);
    const rights = params.has('permissions') ? readPermissions(params) : readLegacyPermissions(params);
    const thread = requireChat(call, 'edit');
    if (!isGroup(thread) || thread.group.kind !== 'supergroup')
      badRequest('method is available only for supergroups');
    const target = requireParticipant(call, thread, id);
    const isInside = isPresent(target.membership);
    const to: Membership =
      rights.length === PERMISSIONS.length
        ? { status: isInside ? 'member' : 'left' }
        : { status: 'restricted', rights, until: readUntil(call), ...(!isInside && { hasLeft: true }) };
    changeStatus(call, thread, target, to);
    return true;
  },

  promoteChatMember(call) {
    const { params } = call;
    const id = readUserId(params);
    const thread = requireSupergroupOrChannel(call);
    const isGranted = (field: string) =>
      params.boolean(field) ||
      (field === 'can_manage_video_chats' && params.boolean('can_manage_voice_chats'));
    const rights = readAdminRights(isGranted, isChannel(thread) ? 'channel' : 'supergroup');
    const to: Membership =
      rights.length > 0 ? { status: 'administrator', rights, isPromotedByBot: true } : { status: 'member' };
    changeStatus(call, thread, requireParticipant(call, thread, id), to);
    return true;
  },

  setChatAdministratorCustomTitle(call) {
    const id = readUserId(call.params);
    const thread = requireChat(call, 'edit');
    if (!isGroup(thread) || isChannel(thread))
      badRequest('method is available only for groups and supergroups');
    const { user, membership } = requireParticipant(call, thread, id);
    if (membership.status === 'creator') badRequest('only the owner can edit their custom title');
    if (membership.status !== 'administrator') badRequest('user is not an administrator');
    if (!membership.isPromotedByBot) badRequest('not enough rights to change custom title of the user');
    const title = readRank(call.params.text('custom_title'), 'CUSTOM_TITLE');
    call.core.groups.setMembership(thread, user, { ...membership, title });
    return true;
  },

  leaveChat(call) {
    const thread = requireChat(call, 'read');
    if (!isGroup(thread)) badRequest("can't leave private chats");
    call.core.groups.leave(thread, undefined);
    return true;
  },
} satisfies Family;

function ban(call: Call): true {
  const id = readUserId(call.params);
  const thread = requireChat(call, 'edit');
  checkUserId(id);
  if (!isGroup(thread)) badRequest("can't ban members in private chats");
  if (thread.group.kind === 'group') removeFromBasicGroup(call, thread, findParticipant(call, thread, id));
  else
    changeStatus(call, thread, requireParticipant(call, thread, id), {
      status: 'kicked',
      until: readUntil(call),
    });
  return true;
}

function setSenderBan(call: Call, isBanned: boolean): true {
  const thread = requireChat(call, 'edit');
  const given = call.params.text('sender_chat_id') || badRequest('sender_chat_id is empty');
  if (exactInteger(given, 64) === undefined) badRequest('sender_chat_id is not a valid Integer');
  if (!isGroup(thread))
    badRequest(
      isBanned
        ? "can't ban members in private chats"
        : "chat member status can't be changed in private chats",
    );
  if (thread.group.kind === 'group')
    badRequest(isBanned ? "can't ban chats in basic groups" : "chats can't be members of basic groups");
  const sender = findThread(call, 'sender_chat_id') ?? badRequest('member not found');
  if (!sender.group) {
    // The id of a private chat is its user's.
    changeStatus(call, thread, requireParticipant(call, thread, Number(given)), {
      status: isBanned ? 'kicked' : 'left',
    });
    return true;
  }
  if (sender.group.kind === 'group') badRequest("can't restrict the chat");
  requireRestrictRight(thread);
  if (sender === thread) badRequest('PARTICIPANT_ID_INVALID');
  const others = (thread.group.bannedSenders ?? []).filter((address) => address !== sender.account);
  call.core.groups.amend(thread, { bannedSenders: isBanned ? [...others, sender.account] : others });
  return true;
}

function requireSupergroupOrChannel(call: Call): GroupThread {
  const thread = requireChat(call, 'edit');
  return isGroup(thread) && thread.group.kind !== 'group'
    ? thread
    : badRequest('method is available for supergroup and channel chats only');
}

/** A term that is too short or too long is for ever. Telegram compares whole seconds. */
function readUntil(call: Call): number | undefined {
  const until = fromWireDate(call, call.params.integer('until_date'));
  const term = Math.ceil((until - call.core.clock.now()) / 1000) * 1000;
  return term >= SHORTEST_TERM_MS && term <= LONGEST_TERM_MS ? until : undefined;
}
