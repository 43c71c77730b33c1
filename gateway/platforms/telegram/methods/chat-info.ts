import type { Membership } from '../../../core/group.ts';
import { isGroup, type GroupThread } from '../../../core/groups.ts';
import { isAdmin, isPresent } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat } from '../chats.ts';
import { badRequest } from '../errors.ts';
import { groupStateOf, primaryLinkOf } from '../group-state.ts';
import { readUserId, requireParticipant } from '../participants.ts';
import { findSet } from '../stickers/sets.ts';
import { homeOf, userProfileOf } from '../user-profile.ts';
import { wireChatPhoto } from '../wire/kept.ts';
import { wireMember, wirePermissions } from '../wire/members.ts';
import { wireMessage } from '../wire/message.ts';
import { wireChat, wireGiftTypes } from '../wire/parties.ts';
import { pinnedIn } from './pins.ts';

const MAX_REACTION_COUNT = 11;
const ACCENT_COLORS = 7;
const PRIVATE_DETAILS = { can_send_gift: true };
const CHANNEL_DETAILS = { can_send_paid_media: true } as const;
const SUPERGROUP_DETAILS = { has_visible_history: true, join_to_send_messages: true } as const;

export const chatInfo = {
  getChat(call) {
    const thread = requireChat(call, 'read');
    const chat = wireChat(call, thread);
    const pinned = pinnedIn(call, thread).at(-1);
    const profile = userProfileOf(homeOf(call.core, call.inbox, thread.account));
    const details = {
      photo: wireChatPhoto(
        call,
        thread.bot,
        thread.group ? groupStateOf(thread).photo : (profile.photos[0] ?? profile.publicPhoto),
      ),
      accepted_gift_types: {
        ...wireGiftTypes(!thread.group),
        ...Object.fromEntries(profile.refusedGifts.map((name) => [name, false])),
      },
      ...(pinned && { pinned_message: wireMessage(call, pinned, true) }),
      max_reaction_count: MAX_REACTION_COUNT,
      accent_color_id: Math.abs(chat.id) % ACCENT_COLORS,
    };
    const names = { active_usernames: chat.username ? [chat.username] : undefined };
    const { linkedTo } = thread.group ?? {};
    const linked = { linked_chat_id: linkedTo && Number(linkedTo.account) };
    const permissions = wirePermissions(thread.group?.permissions);
    switch (chat.type) {
      case 'private':
        return { ...chat, ...details, ...names, ...PRIVATE_DETAILS, bio: profile.bio || undefined };
      case 'group':
        return { ...chat, ...details, ...groupDetails(thread), permissions };
      case 'supergroup':
        return {
          ...chat,
          ...details,
          ...names,
          ...groupDetails(thread),
          ...SUPERGROUP_DETAILS,
          ...stickerDetails(call, thread),
          permissions,
          ...linked,
          join_by_request: thread.settings?.needsApproval || undefined,
        };
      case 'channel':
        return { ...chat, ...details, ...names, ...groupDetails(thread), ...CHANNEL_DETAILS, ...linked };
    }
  },

  getChatMember(call) {
    const id = readUserId(call.params);
    const thread =
      id === call.settings.of(call.inbox.bot).id ? requireChat(call, 'read') : requireMemberList(call);
    const { user, membership, standIn } = requireParticipant(call, thread, id);
    const member = wireMember(call, thread, user, membership);
    // The group holds no account for someone who was never in it.
    return { ...member, user: standIn ?? { ...member.user, id } };
  },

  getChatAdministrators(call) {
    const thread = requireMemberList(call);
    if (!isGroup(thread)) badRequest('there are no administrators in the private chat');
    return everyoneIn(call, thread)
      .map((member) => wireMember(call, thread, ...member))
      .filter((member) => member.status === 'creator' || member.status === 'administrator');
  },

  getChatMemberCount: countMembers,
  getChatMembersCount: countMembers,
} satisfies Family;

function requireMemberList(call: Call): Thread {
  const thread = requireChat(call, 'members');
  if (thread.group?.kind === 'channel' && !isAdmin(thread.group.bot))
    badRequest('member list is inaccessible');
  return thread;
}

function countMembers(call: Call): number {
  const thread = requireChat(call, 'members');
  return isGroup(thread) ? everyoneIn(call, thread).length : 2;
}

function everyoneIn({ core }: Call, thread: GroupThread): [user: string | undefined, Membership][] {
  return [undefined, ...thread.group.members.map(({ user }) => user)]
    .map((user): [string | undefined, Membership] => [user, core.groups.membership(thread, user)])
    .filter(([, membership]) => isPresent(membership));
}

function groupDetails(thread: Thread) {
  const { description } = groupStateOf(thread);
  const link = hasAdminRight(thread, 'invite_users') && primaryLinkOf(thread);
  return {
    ...(description && { description }),
    ...(link && { invite_link: link.url }),
  };
}

function stickerDetails(call: Call, thread: Thread) {
  return {
    sticker_set_name: findSet(call, groupStateOf(thread).stickerSet ?? '')?.name,
    ...(hasAdminRight(thread, 'change_info') && ({ can_set_sticker_set: true } as const)),
  };
}
