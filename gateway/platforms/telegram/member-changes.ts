import type { Membership } from '../../core/group.ts';
import type { GroupThread } from '../../core/groups.ts';
import { accountOf, isAdmin, isPresent, isSameMembership } from '../../core/membership.ts';
import { ANONYMOUS } from '../../core/sender-chats.ts';
import type { Call } from './call.ts';
import { hasAdminRight } from './chats.ts';
import { badRequest, notSimulated } from './errors.ts';
import type { Participant } from './participants.ts';

// What a bot may do to the members of a group, checked in the order of TDLib's DialogParticipantManager.

const REMOVAL_BAN_MS = 60_000;
const CANNOT_ADD = "bots can't add new chat members";

/** Gives a member of a supergroup another status, as the bot. */
export function changeStatus(call: Call, thread: GroupThread, target: Participant, to: Membership): void {
  const from = target.membership;
  if (from.status === 'creator') badRequest("can't remove chat owner");
  // Telegram takes the ban of a stand-in, which stops no chat from posting.
  if (target.standIn && !isAdmin(to)) return requireRestrictRight(thread);
  if (target.standIn) badRequest('USER_NOT_MUTUAL_CONTACT');
  if (isSameMembership({ ...from, title: undefined }, to)) return undefined;
  if (to.status === 'member' && from.status === 'left') badRequest(CANNOT_ADD);
  const changesAdminRights = isAdmin(to) || (isAdmin(from) && to.status === 'member');
  return (changesAdminRights ? promote : restrict)(call, thread, target, to);
}

/** A basic group has no bans: whoever is removed can be added again. */
export function removeFromBasicGroup(call: Call, thread: GroupThread, target: Participant | undefined): void {
  if (!target || !isPresent(target.membership)) badRequest('USER_NOT_PARTICIPANT');
  const mayRemove = hasAdminRight(thread, 'restrict_members') && !isAdmin(target.membership);
  if (target.user !== undefined && !mayRemove) badRequest('CHAT_ADMIN_REQUIRED');
  apply(call, thread, target, { status: 'left' });
}

export function requireRestrictRight(thread: GroupThread): void {
  if (!hasAdminRight(thread, 'restrict_members'))
    badRequest('not enough rights to restrict/unrestrict chat member');
}

function promote(call: Call, thread: GroupThread, target: Participant, to: Membership): void {
  const from = target.membership;
  if (target.user === undefined) {
    if (isAdmin(to)) badRequest("can't promote self");
  } else {
    if (!hasAdminRight(thread, 'promote_members')) badRequest('not enough rights');
    if (!isPresent(from)) badRequest('USER_NOT_MUTUAL_CONTACT');
    if (isAdmin(from) && !from.isPromotedByBot) badRequest('CHAT_ADMIN_REQUIRED');
    const isGrantable = (right: string) =>
      right === 'manage_chat' || right === ANONYMOUS || hasAdminRight(thread, right);
    if (to.rights?.every(isGrantable) === false) badRequest('RIGHT_FORBIDDEN');
  }
  apply(call, thread, target, isAdmin(to) ? { ...to, title: from.title } : to);
}

function restrict(call: Call, thread: GroupThread, target: Participant, to: Membership): void {
  const from = target.membership;
  if (target.user === undefined) {
    if (to.status !== 'left') badRequest(`can't ${to.status === 'member' ? 'unrestrict' : 'restrict'} self`);
    return apply(call, thread, target, to);
  }
  requireRestrictRight(thread);
  if (isAdmin(from) && !from.isPromotedByBot) badRequest('user is an administrator of the chat');

  if (isPresent(from) && to.status === 'left') {
    // Telegram has no plain removal, so the bot sees a short ban and then its end.
    apply(call, thread, target, { status: 'kicked', until: call.core.clock.now() + REMOVAL_BAN_MS });
  }
  // The restriction is lifted before Telegram finds that it cannot bring the user back.
  const wouldAdd = isPresent(to) && !isPresent(from);
  apply(call, thread, target, wouldAdd ? { status: 'left' } : to);
  if (wouldAdd) badRequest(CANNOT_ADD);
}

function apply(
  { core: { groups } }: Call,
  thread: GroupThread,
  { id, user }: Participant,
  to: Membership,
): void {
  if (user !== undefined) {
    const [account, listed] = [String(id), accountOf(thread, user)];
    if (listed === undefined) {
      groups.amend(thread, { members: [...thread.group.members, { user, account, status: 'left' }] });
    } else if (listed !== account) {
      notSimulated('two accounts of one user in a group');
    }
  }
  groups.setMembership(thread, user, to);
}
