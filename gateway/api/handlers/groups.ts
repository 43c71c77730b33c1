import { refuse } from '../../core/errors.ts';
import type { Membership } from '../../core/group.ts';
import { isGroup, type GroupThread } from '../../core/groups.ts';
import { hasRight, isAdmin, isAllowed, isPresent } from '../../core/membership.ts';
import type { Handlers, Services } from './services.ts';

export function groupHandlers({ core: { threads, groups, actions }, workspace }: Services) {
  /** Ordinary members can add others. Any other change takes an administrator with the right to it. */
  function checkMayChange(thread: GroupThread, by: string, from: Membership, to: Membership): void {
    const actor = actions.requirePresent(thread, by);
    const right = rightFor(from, to);
    if (hasRight(actor, right)) return;
    if (right === 'invite_users' && isAllowed(thread, actor, right)) return;
    refuse(
      isAdmin(actor) ? `${by} lacks the right ${right}.` : `${by} is not an administrator.`,
      'Act as the group’s creator.',
    );
  }

  return {
    createGroup({ bot, platform, botIsAdmin, ...group }) {
      for (const key of group.users) workspace.user(key);
      if (group.isForum && group.kind !== 'supergroup')
        refuse('Only a supergroup can be a forum.', 'Leave out "kind".');
      const membership = { status: botIsAdmin ? 'administrator' : 'member' } as const;
      return { threadId: groups.create(workspace.inbox(bot, platform), { ...group, bot: membership }).id };
    },
    setMember({ id, user, member, status, rights }) {
      const thread = threads.get(id);
      if (!isGroup(thread)) refuse('That thread is not a group.', 'Create one first.');
      if (member !== undefined) workspace.user(member);
      const by = user ?? thread.user;
      const from = groups.membership(thread, member);
      if (from.status === 'creator')
        refuse('The group’s creator stays as they are.', 'Change another member.');
      if (thread.group.kind === 'group' && (rights || status === 'restricted'))
        refuse('A basic group has no rights for single members.', 'Use a supergroup.');

      if (by === member && status === 'left' && isPresent(from)) return groups.leave(thread, member);
      if (by === member && status === 'member' && !isPresent(from)) {
        if (from.status === 'kicked') refuse(`${by} is banned from the group.`, 'Lift the ban first.');
        return groups.setMembership(thread, member, rejoined(from), by);
      }
      const hasRights = status === 'administrator' || status === 'restricted';
      const to = { status, ...(hasRights && { rights }) };
      checkMayChange(thread, by, from, to);
      groups.setMembership(thread, member, to, by);
    },
  } satisfies Partial<Handlers>;
}

/** Leaving and coming back does not end a restriction. */
const rejoined = ({ status, rights, until }: Membership): Membership =>
  status === 'restricted' ? { status, rights, until } : { status: 'member' };

function rightFor(from: Membership, to: Membership): string {
  if (isAdmin(from) || isAdmin(to)) return 'promote_members';
  return from.status === 'left' && to.status === 'member' ? 'invite_users' : 'restrict_members';
}
