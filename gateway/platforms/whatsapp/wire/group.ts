import type { SettingsChange } from '../../../core/chat-settings.ts';
import type { Membership } from '../../../core/group.ts';
import type { GroupThread } from '../../../core/groups.ts';
import { accountOf, isPresent } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import { wireSeconds, type Link } from '../link.ts';
import { addressingOf, idFrom, jidOf, SELF } from './addresses.ts';
import { node, type BinaryNode } from './nodes.ts';

const RANKS: Partial<Record<Membership['status'], string>> = {
  creator: 'superadmin',
  administrator: 'admin',
};

/** The number of a user in a chat, or without one the bot's. */
export const numberIn = (link: Link, thread: Thread, user: string | undefined) =>
  (user === undefined || user === SELF ? undefined : accountOf(thread, user)) ?? link.ownNumber;

export function wireParticipant(thread: Thread, number: string, membership?: Membership): BinaryNode {
  const [phone, lid] = [jidOf(number, 'pn'), jidOf(number, 'lid')];
  const addresses = addressingOf(thread) === 'lid' ? { jid: lid, phone_number: phone } : { jid: phone, lid };
  return node('participant', { ...addresses, type: membership && RANKS[membership.status] });
}

export function wireGroup(link: Link, thread: GroupThread): BinaryNode {
  const { title, members, bot } = thread.group;
  const addressing = addressingOf(thread);
  const created = wireSeconds(link, thread.createdAt);
  const creator = jidOf(
    numberIn(link, thread, bot.status === 'creator' ? undefined : thread.user),
    addressing,
  );
  const participants = [...members.filter(({ user }) => user !== SELF), { ...bot, account: link.ownNumber }]
    .filter(isPresent)
    .map((member) => wireParticipant(thread, member.account, member));
  const attributes = { id: thread.account, subject: title, s_t: created, creation: created, creator };
  return node('group', { ...attributes, addressing_mode: addressing }, [
    ...participants,
    ...wireSettings(link, thread),
  ]);
}

/** A group's metadata lists the settings that are on, and always says who may add members. */
function wireSettings(link: Link, thread: GroupThread): BinaryNode[] {
  const { inviteCode: _, onlyAdminsAdd = false, ...switches } = thread.settings ?? {};
  const { text, user, at } = thread.description ?? {};
  const on = Object.entries({ ...switches, description: text }).filter(([, value]) => value);
  return [
    wireSetting(link, thread, { onlyAdminsAdd }),
    ...on.map(([name, value]) => wireSetting(link, thread, { [name]: value }, { user, at })),
  ];
}

/** One setting, as both a notice and the metadata have it. The last argument says who wrote a text, and when. */
export function wireSetting(
  link: Link,
  thread: Thread,
  change: SettingsChange,
  { user, at }: { user?: string; at?: number } = {},
): BinaryNode {
  const { title, description, disappearingMs, onlyAdminsSend, onlyAdminsEdit, onlyAdminsAdd, needsApproval } =
    change;
  const [author, t] = [jidOf(numberIn(link, thread, user), addressingOf(thread)), wireSeconds(link, at)];
  if (title !== undefined) return node('subject', { subject: title, s_o: author, s_t: t });
  if (description !== undefined) {
    const body = description ? node('body', {}, Buffer.from(description)) : node('delete');
    return node('description', { id: idFrom(description), participant: author, t }, [body]);
  }
  if (disappearingMs !== undefined)
    return disappearingMs ? node('ephemeral', { expiration: disappearingMs / 1000 }) : node('not_ephemeral');
  if (onlyAdminsSend !== undefined) return node(onlyAdminsSend ? 'announcement' : 'not_announcement');
  if (onlyAdminsEdit !== undefined) return node(onlyAdminsEdit ? 'locked' : 'unlocked');
  if (onlyAdminsAdd !== undefined)
    return node('member_add_mode', {}, Buffer.from(onlyAdminsAdd ? 'admin_add' : 'all_member_add'));
  if (needsApproval !== undefined)
    return node('membership_approval_mode', {}, [
      node('group_join', { state: needsApproval ? 'on' : 'off' }),
    ]);
  return node('invite', { code: change.inviteCode });
}
