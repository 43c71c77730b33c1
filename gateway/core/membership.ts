import type { Member, Membership } from './group.ts';
import type { Message } from './message.ts';
import type { Thread } from './model.ts';

export const isPresent = ({ status, hasLeft }: Membership) =>
  status !== 'left' && status !== 'kicked' && !hasLeft;
export const isAdmin = ({ status }: Membership) => status === 'creator' || status === 'administrator';

/** Whether someone is an administrator with a right. Without a list, they have all. */
export const hasRight = (membership: Membership, right: string) =>
  isAdmin(membership) && (membership.rights?.includes(right) ?? true);

/** Whether both the group and their own restriction leave a member a permission. */
export function isAllowed(
  { group, settings }: Thread,
  { status, rights = [] }: Membership,
  permission: string,
): boolean {
  if (permission === 'invite_users' && settings?.onlyAdminsAdd) return false;
  return (
    (group?.permissions?.includes(permission) ?? true) &&
    (status !== 'restricted' || rights.includes(permission))
  );
}

/** The membership alone, of something that has more, such as a member. */
export function membershipOf({
  status,
  rights,
  title,
  until,
  hasLeft,
  isPromotedByBot,
}: Membership): Membership {
  return { status, rights, title, until, hasLeft, isPromotedByBot };
}

export const isSameMembership = (a: Membership, b: Membership) =>
  JSON.stringify(membershipOf(a)) === JSON.stringify(membershipOf(b));

/** A membership as it stands now, once a restriction or a ban has run out. */
export function standing<Given extends Membership>(membership: Given, now: number): Given {
  if (membership.until === undefined || membership.until > now) return membership;
  return {
    ...membership,
    status: isPresent(membership) ? 'member' : 'left',
    rights: undefined,
    until: undefined,
    hasLeft: undefined,
  };
}

/** Leaving and coming back does not end a restriction. */
export const rejoined = ({ status, rights, until }: Membership): Membership =>
  status === 'restricted' ? { status, rights, until } : { status: 'member' };

export const memberOf = ({ group }: Thread, user: string): Member | undefined =>
  group?.members.find((member) => member.user === user);

export const requestOf = ({ group }: Thread, user: string | undefined) =>
  group?.requests?.find((request) => request.user === user);

/** A chat of two people, one of whom is the bot or lets it answer for them. */
export const isPrivate = ({ group }: Thread) => !group || group.business !== undefined;

export const isChannel = ({ group }: Thread) => group?.kind === 'channel';

/** The key of the user who sent a message that is not the bot's. */
export const senderOf = (thread: Thread, message: Message) => message.user ?? thread.user;

export const accountOf = (thread: Thread, user: string) =>
  thread.group ? memberOf(thread, user)?.account : thread.account;

/** Whether the thread is this user's, or a group that they are or were in. */
export const involves = (thread: Thread, user: string) =>
  thread.group ? memberOf(thread, user) !== undefined : thread.user === user;
