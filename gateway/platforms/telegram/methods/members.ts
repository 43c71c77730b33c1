import type { Membership } from '../../../core/group.ts';
import { isGroup, type GroupThread } from '../../../core/groups.ts';
import { isPresent } from '../../../core/membership.ts';
import type { Call, Family } from '../call.ts';
import { requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { cleanString } from '../formatting/cleaning.ts';
import { changeStatus, removeFromBasicGroup } from '../member-changes.ts';
import { checkUserId, findParticipant, readUserId, requireParticipant } from '../participants.ts';
import { PERMISSIONS, readAdminRights, readLegacyPermissions, readPermissions } from '../rights.ts';
import { fromWireDate } from '../wire/parties.ts';

const SHORTEST_TERM_MS = 30_000;
const LONGEST_TERM_MS = 366 * 24 * 3_600_000;
const MAX_CUSTOM_TITLE_LENGTH = 16;
const EMOJI = /\p{Emoji_Presentation}|\ufe0f/u;

export const members = {
  banChatMember: ban,
  kickChatMember: ban,

  unbanChatMember(call) {
    const id = readUserId(call.params);
    const thread = requireSupergroup(call);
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
    const thread = requireSupergroup(call, 'method is available only for supergroups');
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
    const thread = requireSupergroup(call);
    const isGranted = (field: string) =>
      params.boolean(field) ||
      (field === 'can_manage_video_chats' && params.boolean('can_manage_voice_chats'));
    const rights = readAdminRights(isGranted, 'supergroup');
    const to: Membership =
      rights.length > 0 ? { status: 'administrator', rights, isPromotedByBot: true } : { status: 'member' };
    changeStatus(call, thread, requireParticipant(call, thread, id), to);
    return true;
  },

  setChatAdministratorCustomTitle(call) {
    const id = readUserId(call.params);
    const thread = requireChat(call, 'edit');
    if (!isGroup(thread)) badRequest('method is available only for groups and supergroups');
    const { user, membership } = requireParticipant(call, thread, id);
    if (membership.status === 'creator') badRequest('only the owner can edit their custom title');
    if (membership.status !== 'administrator') badRequest('user is not an administrator');
    if (!membership.isPromotedByBot) badRequest('not enough rights to change custom title of the user');
    const title = cleanString(call.params.text('custom_title')).trim();
    if (EMOJI.test(title)) badRequest('CUSTOM_TITLE_EMOJI_NOT_ALLOWED');
    if ([...title].length > MAX_CUSTOM_TITLE_LENGTH) badRequest('CUSTOM_TITLE_INVALID');
    call.core.groups.setMembership(thread, user, { ...membership, title: title || undefined });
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

function requireSupergroup(
  call: Call,
  refusal = 'method is available for supergroup and channel chats only',
): GroupThread {
  const thread = requireChat(call, 'edit');
  return isGroup(thread) && thread.group.kind === 'supergroup' ? thread : badRequest(refusal);
}

/** A term that is too short or too long is for ever. Telegram compares whole seconds. */
function readUntil(call: Call): number | undefined {
  const until = fromWireDate(call, call.params.integer('until_date'));
  const term = Math.ceil((until - call.core.clock.now()) / 1000) * 1000;
  return term >= SHORTEST_TERM_MS && term <= LONGEST_TERM_MS ? until : undefined;
}
