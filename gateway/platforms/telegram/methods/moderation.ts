import { isGroup } from '../../../core/groups.ts';
import { isAdmin, isPresent } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { cleanString } from '../formatting/cleaning.ts';
import { readRank } from '../names.ts';
import { findAccount, readUserId, requireHome, requireParticipant } from '../participants.ts';
import { wireBoost } from '../wire/boost.ts';

// What a bot can mark people with, or learn of their standing.

const MAX_DESCRIPTION_LENGTH = 70;

export const moderation = {
  setChatMemberTag(call) {
    const id = readUserId(call.params);
    const thread = requireChat(call, 'write');
    if (!isGroup(thread) || !['group', 'supergroup'].includes(thread.group.kind))
      badRequest('method is available only for groups and supergroups');
    const { user, membership } = requireParticipant(call, thread, id);
    if (!hasAdminRight(thread, 'manage_tags')) badRequest('CHAT_ADMIN_REQUIRED');
    if (!isPresent(membership)) badRequest('USER_NOT_PARTICIPANT');
    if (isAdmin(membership) && !membership.isPromotedByBot) badRequest('TAG_CHANGE_FORBIDDEN');
    call.core.groups.setMembership(thread, user, {
      ...membership,
      title: readRank(call.params.text('tag'), 'TAG'),
    });
    return true;
  },

  getUserChatBoosts(call) {
    const id = readUserId(call.params);
    const thread = requireChat(call, 'write');
    if (!thread.group || thread.group.kind === 'group') badRequest('PEER_ID_INVALID');
    if (!isAdmin(thread.group.bot)) badRequest('CHAT_ADMIN_REQUIRED');
    const { user } = findAccount(call, id) ?? badRequest('user not found');
    const theirs = (thread.group.boosts ?? []).filter((boost) => boost.user === user);
    return { boosts: theirs.map((boost) => wireBoost(call, thread, boost)) };
  },

  verifyUser: (call) => setBadge(call, requireHome(call), true),
  removeUserVerification: (call) => setBadge(call, requireHome(call), false),
  verifyChat: (call) => setBadge(call, requireChat(call, 'read'), true),
  removeChatVerification: (call) => setBadge(call, requireChat(call, 'read'), false),
} satisfies Family;

function setBadge({ core, inbox, params, workspace }: Call, { account }: Thread, isVerified: boolean): true {
  if (!workspace.findBot(inbox.bot)?.telegram.verifier) badRequest('BOT_VERIFIER_FORBIDDEN');
  const description = cleanString(params.text('custom_description')).trim();
  if ([...description].length > MAX_DESCRIPTION_LENGTH) badRequest('DESCRIPTION_TOO_LONG');
  const badge = isVerified ? description || `Verified by ${inbox.bot}` : '';
  const threads = core.ledger.state.threadsOn(inbox, account);
  core.ledger.commitAll(threads.map(({ id }) => ({ type: 'amend-thread', id, fields: { badge } })));
  return true;
}
