import type { ChatAdministratorRights, ChatInviteLink, ChatMember } from '@grammyjs/types';
import type { Invite, Membership } from '../../../core/group.ts';
import type { Thread } from '../../../core/model.ts';
import { ANONYMOUS } from '../../../core/sender-chats.ts';
import type { Telegram } from '../call.ts';
import { ADMIN_RIGHTS, BASIC_GROUP_RIGHTS, MEDIA_PERMISSIONS, PERMISSIONS } from '../rights.ts';
import { botUser, wireDate, wireUser } from './parties.ts';

// The flags are written out, so that the compiler notices when the Bot API gains one.

export function wireAdminRights(kind: keyof typeof ADMIN_RIGHTS, granted: string[]): ChatAdministratorRights {
  const can = (name: string) => granted.includes(name);
  const whereKnown = (name: string) => (ADMIN_RIGHTS[kind].includes(name) ? can(name) : undefined);
  return {
    can_manage_chat: can('manage_chat'),
    can_change_info: can('change_info'),
    can_delete_messages: can('delete_messages'),
    can_invite_users: can('invite_users'),
    can_restrict_members: can('restrict_members'),
    can_promote_members: can('promote_members'),
    can_manage_video_chats: can('manage_video_chats'),
    can_post_stories: can('post_stories'),
    can_edit_stories: can('edit_stories'),
    can_delete_stories: can('delete_stories'),
    can_send_welcome_messages: can('send_welcome_messages'),
    can_pin_messages: whereKnown('pin_messages'),
    can_manage_topics: whereKnown('manage_topics'),
    can_manage_tags: whereKnown('manage_tags'),
    can_post_messages: whereKnown('post_messages'),
    can_edit_messages: whereKnown('edit_messages'),
    can_manage_direct_messages: whereKnown('manage_direct_messages'),
    is_anonymous: can(ANONYMOUS),
  };
}

export function wirePermissions(granted = PERMISSIONS) {
  const can = (name: string) => granted.includes(name);
  return {
    can_send_messages: can('send_messages'),
    can_send_audios: can('send_audios'),
    can_send_documents: can('send_documents'),
    can_send_photos: can('send_photos'),
    can_send_videos: can('send_videos'),
    can_send_video_notes: can('send_video_notes'),
    can_send_voice_notes: can('send_voice_notes'),
    can_send_polls: can('send_polls'),
    can_send_other_messages: can('send_other_messages'),
    can_add_web_page_previews: can('add_web_page_previews'),
    can_react_to_messages: can('react_to_messages'),
    can_edit_tag: can('edit_tag'),
    can_change_info: can('change_info'),
    can_invite_users: can('invite_users'),
    can_pin_messages: can('pin_messages'),
    can_manage_topics: can('manage_topics'),
    can_send_media_messages: MEDIA_PERMISSIONS.some(can),
  };
}

/** A user's membership, or without one the bot's. */
export function wireMember(
  telegram: Telegram,
  thread: Thread,
  who: string | undefined,
  membership: Membership,
): ChatMember {
  const { status, rights, title, until, hasLeft, isPromotedByBot = false } = membership;
  const user = wireUser(telegram, thread, who);
  const untilDate = { until_date: until === undefined ? 0 : wireDate(telegram, until, thread.bot) };
  const [customTitle, tag] = [title && { custom_title: title }, title && { tag: title }];
  switch (status) {
    case 'creator':
      return { user, status, ...customTitle, is_anonymous: false };
    case 'administrator': {
      const kind = thread.group?.kind ?? 'supergroup';
      const granted =
        kind === 'group'
          ? wireAdminRights('group', BASIC_GROUP_RIGHTS)
          : wireAdminRights(kind, rights ? ['manage_chat', ...rights] : ADMIN_RIGHTS[kind]);
      const formerName = { can_manage_voice_chats: granted.can_manage_video_chats };
      return { user, status, can_be_edited: isPromotedByBot, ...granted, ...formerName, ...customTitle };
    }
    case 'member':
      return { user, status, ...tag, ...(until !== undefined && untilDate) };
    case 'restricted':
      return { user, status, ...tag, ...untilDate, ...wirePermissions(rights ?? []), is_member: !hasLeft };
    case 'kicked':
      return { user, status, ...untilDate };
    case 'left':
      return { user, status };
  }
}

export function wireInvite(telegram: Telegram, { bot, group }: Thread, link: Invite): ChatInviteLink {
  const { url, name, expiresAt, memberLimit, needsApproval = false, isPrimary = false } = link;
  const waiting = group?.requests?.filter(({ invite }) => invite?.url === url).length;
  return {
    invite_link: url,
    ...(name && { name }),
    creator: botUser(telegram, bot),
    ...(expiresAt !== undefined && { expire_date: wireDate(telegram, expiresAt, bot) }),
    ...(memberLimit !== undefined && { member_limit: memberLimit }),
    pending_join_request_count: waiting || undefined,
    subscription_period: link.subscription && link.subscription.periodMs / 1000,
    subscription_price: link.subscription?.price,
    creates_join_request: needsApproval,
    is_primary: isPrimary,
    is_revoked: false,
  };
}
