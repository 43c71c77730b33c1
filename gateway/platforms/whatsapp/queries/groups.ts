import { changeSettings, mayChange } from '../../../core/change-settings.ts';
import type { SettingsChange } from '../../../core/chat-settings.ts';
import type { Group, Member, Membership } from '../../../core/group.ts';
import type { GroupThread } from '../../../core/groups.ts';
import { isChannel, isPresent } from '../../../core/membership.ts';
import { GROUP_LIMITS } from '../../shared/controls.ts';
import { findUser, requireAdminOf, requireGroup } from '../chats.ts';
import { refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { newGroupAddress } from '../rules.ts';
import { accountOfJid, SELF } from '../wire/addresses.ts';
import { wireGroup } from '../wire/group.ts';
import { bytesOf, childOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';
import { timerOf } from './profile.ts';

export const GROUP_QUERIES = {
  'w:g2 get query': (link: Link, _: BinaryNode, to?: string) => [wireGroup(link, requireGroup(link, to))],
  'w:g2 get participating': listGroups,
  'w:g2 set create': create,
  'w:g2 set subject': setting((request) => ({ title: titleOf(String(bytesOf(request))) })),
  'w:g2 set description': setting((request) => ({ description: descriptionOf(request) })),
  'w:g2 set ephemeral': setting(({ attrs }) => ({ disappearingMs: timerOf(attrs.expiration) })),
  'w:g2 set not_ephemeral': setting(() => ({ disappearingMs: 0 })),
  'w:g2 set announcement': setting(() => ({ onlyAdminsSend: true })),
  'w:g2 set not_announcement': setting(() => ({ onlyAdminsSend: false })),
  'w:g2 set locked': setting(() => ({ onlyAdminsEdit: true })),
  'w:g2 set unlocked': setting(() => ({ onlyAdminsEdit: false })),
  'w:g2 set member_add_mode': setting((request) => ({
    onlyAdminsAdd: String(bytesOf(request)) === 'admin_add',
  })),
  'w:g2 set membership_approval_mode': setting((request) => ({
    needsApproval: childOf(request, 'group_join')?.attrs.state === 'on',
  })),
  'w:g2 set leave': leave,
  'w:g2 set add': changeMembers('member'),
  'w:g2 set remove': changeMembers('left'),
  'w:g2 set promote': changeMembers('administrator'),
  'w:g2 set demote': changeMembers('member'),
};

function listGroups(link: Link): BinaryNode[] {
  const groups = link.core.groups
    .all(link.inbox)
    .filter((thread) => !isChannel(thread) && isPresent(thread.group.bot))
    .map((thread) => wireGroup(link, thread));
  return [node('groups', {}, groups)];
}

function titleOf(given: string): string {
  const title = given.trim() || refuse(406, 'A group or a channel needs a name');
  const { titleLength } = GROUP_LIMITS;
  return [...title].length <= titleLength
    ? title
    : refuse(406, `A name holds at most ${titleLength} characters`);
}

function descriptionOf(request: BinaryNode): string {
  const text = String(bytesOf(childOf(request, 'body')));
  const { descriptionLength: limit } = GROUP_LIMITS;
  return [...text].length <= limit ? text : refuse(406, `A description holds at most ${limit} characters`);
}

function setting(read: (request: BinaryNode) => SettingsChange) {
  return (link: Link, request: BinaryNode, to?: string): void => {
    const [thread, change] = [requireGroup(link, to), read(request)];
    if (!Object.keys(change).every((name) => mayChange(thread, thread.group.bot, name)))
      requireAdminOf(link, to);
    changeSettings(link.core, thread, change);
  };
}

/** Opens a group or a channel of which the bot is the creator. */
export function createChat(
  { core, inbox }: Link,
  kind: Group['kind'],
  name: string,
  users: string[],
): GroupThread {
  const title = titleOf(name);
  const members = [...new Set(users)].map((user): Member => ({
    user,
    account: core.threads.accountFor(inbox, user),
    status: user === SELF ? 'creator' : 'member',
  }));
  const group: Group = { title, kind, members, bot: { status: 'creator' } };
  const thread = core.threads.mintGroup(inbox, users[0] ?? SELF, newGroupAddress(), group) as GroupThread;
  core.threads.recordService(thread, {
    text: `${inbox.bot} created “${title}”`,
    service: { kind: 'joined' },
  });
  return thread;
}

/** A number that is not on WhatsApp is left out. */
function create(link: Link, request: BinaryNode): BinaryNode[] {
  const users = childrenOf(request).flatMap(({ attrs }) => findUser(link, accountOfJid(attrs.jid)) ?? []);
  const thread = createChat(
    link,
    'supergroup',
    request.attrs.subject ?? '',
    users.length > 0 ? users : [SELF],
  );
  return [wireGroup(link, thread)];
}

function leave(link: Link, request: BinaryNode): void {
  for (const { attrs } of childrenOf(request))
    link.core.groups.leave(requireGroup(link, attrs.id), undefined);
}

function changeMembers(status: Membership['status']) {
  return (link: Link, request: BinaryNode, to?: string): BinaryNode[] => {
    const thread = requireGroup(link, to);
    if (request.tag !== 'add' || thread.settings?.onlyAdminsAdd) requireAdminOf(link, to);
    const outcomes = childrenOf(request).map(({ attrs: { jid } }) =>
      node('participant', { jid, error: changeMember(link, thread, jid, request.tag === 'add', status) }),
    );
    return [node(request.tag, {}, outcomes)];
  };
}

/** Gives the status with which it failed, if it did. */
function changeMember(
  link: Link,
  thread: GroupThread,
  jid: string | undefined,
  isAdding: boolean,
  status: Membership['status'],
): number | undefined {
  const user = findUser(link, accountOfJid(jid));
  if (user === undefined) return 404;
  const from = link.core.groups.membership(thread, user);
  if (isPresent(from) === isAdding) return isAdding ? 409 : 404;
  if (from.status === 'creator') return 406;
  link.core.groups.setMembership(thread, user, { status });
  return undefined;
}
