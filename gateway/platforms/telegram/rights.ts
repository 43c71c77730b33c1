import { ANONYMOUS } from '../../core/sender-chats.ts';
import { badRequest, explained } from './errors.ts';
import { Fields } from './fields.ts';
import type { Params } from './params.ts';

// Rights and permissions are named without their "can_", as a Membership keeps them.

const names = (list: string) => list.split(/\s+/);

const SHARED_RIGHTS = names(`manage_chat change_info delete_messages invite_users restrict_members
  promote_members manage_video_chats post_stories edit_stories delete_stories send_welcome_messages`);

/** What an administrator can be granted in each kind of chat. */
export const ADMIN_RIGHTS = {
  group: [...SHARED_RIGHTS, 'pin_messages', 'manage_tags'],
  supergroup: [...SHARED_RIGHTS, 'pin_messages', 'manage_topics', 'manage_tags'],
  channel: [...SHARED_RIGHTS, 'post_messages', 'edit_messages', 'manage_direct_messages'],
};

/** All administrators of a basic group have the same rights. */
export const BASIC_GROUP_RIGHTS = ADMIN_RIGHTS.group.filter((name) => !/^promote_|_stories$/.test(name));

export const MEDIA_PERMISSIONS = names(
  'send_audios send_documents send_photos send_videos send_video_notes send_voice_notes',
);

export const PERMISSIONS = [
  'send_messages',
  ...MEDIA_PERMISSIONS,
  ...names(`send_polls send_other_messages add_web_page_previews react_to_messages edit_tag change_info
    invite_users pin_messages manage_topics`),
];

/** Drops the rights that the kind of chat lacks. Any that is left brings manage_chat with it. */
export function readAdminRights(flag: (field: string) => boolean, kind: 'supergroup' | 'channel'): string[] {
  const known = new Set(Object.values(ADMIN_RIGHTS).flat());
  const granted = [...known].filter((name) => flag(`can_${name}`) && ADMIN_RIGHTS[kind].includes(name));
  if (flag('is_anonymous') && kind === 'supergroup') granted.push(ANONYMOUS);
  return granted.length > 0 ? [...new Set(['manage_chat', ...granted])] : [];
}

/** The `permissions` parameter. What it leaves out is taken away, unless another permission implies it. */
export function readPermissions(params: Params): string[] {
  if (!params.has('permissions')) return [];
  const given = params.json('permissions');
  if (given === undefined) badRequest("can't parse permissions JSON object");
  const fields = new Fields(given, 'object expected as permissions');
  const flag = (name: string) => explained("can't parse chat permissions", () => fields.flag(name));

  const granted = new Set(PERMISSIONS.filter((name) => flag(`can_${name}`)));
  const grant = (...more: string[]) => more.forEach((name) => granted.add(name));
  const inherit = (name: string, source: string) => {
    if (!fields.has(`can_${name}`) && granted.has(source)) grant(name);
  };
  const implies = !params.boolean('use_independent_chat_permissions');

  if (MEDIA_PERMISSIONS.every((name) => !fields.has(`can_${name}`)) && flag('can_send_media_messages')) {
    grant(...MEDIA_PERMISSIONS);
    if (implies) grant('send_messages');
  }
  inherit('manage_topics', 'pin_messages');
  inherit('edit_tag', 'pin_messages');
  inherit('react_to_messages', 'send_messages');
  if (implies && (granted.has('send_other_messages') || granted.has('add_web_page_previews'))) {
    grant('send_messages', ...MEDIA_PERMISSIONS);
  }
  if (implies && granted.has('send_polls')) grant('send_messages');
  return PERMISSIONS.filter((name) => granted.has(name));
}

/** The four parameters that restrictChatMember took before it had `permissions`. Older bots still send them. */
export function readLegacyPermissions(params: Params): string[] {
  const implies = !params.boolean('use_independent_chat_permissions');
  const extras = ['send_other_messages', 'add_web_page_previews'].filter((name) =>
    params.boolean(`can_${name}`),
  );
  const hasMedia = params.boolean('can_send_media_messages') || (implies && extras.length > 0);
  const hasText = params.boolean('can_send_messages') || (implies && hasMedia);
  if (hasText && hasMedia && extras.length === 2) return PERMISSIONS;
  const granted = new Set([
    ...extras,
    ...(hasMedia ? MEDIA_PERMISSIONS : []),
    ...(hasText ? ['send_messages', 'react_to_messages'] : []),
  ]);
  return PERMISSIONS.filter((name) => granted.has(name));
}
