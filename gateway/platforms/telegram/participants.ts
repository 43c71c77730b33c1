import type { User } from '@grammyjs/types';
import type { Membership } from '../../core/group.ts';
import { isGroup } from '../../core/groups.ts';
import { accountOf } from '../../core/membership.ts';
import type { Thread } from '../../core/model.ts';
import type { Call } from './call.ts';
import { badRequest } from './errors.ts';
import { MAX_USER_ID } from './formatting/tg-links.ts';
import type { Params } from './params.ts';
import { homeOf } from './user-profile.ts';
import { STAND_INS } from './wire/senders.ts';

/** A Telegram account. Without a `user`, it is the bot's. */
interface Account {
  id: number;
  user?: string;
}

export interface Participant extends Account {
  membership: Membership;
  /** One of the accounts that stand in for a chat as a message's sender. They are in no group. */
  standIn?: User;
}

export function readUserId(params: Params, name = 'user_id'): number {
  const id = params.integer(name);
  return id > 0 ? id : badRequest(`invalid ${name} specified`);
}

/** TDLib's own check, which comes after the server has found the chat. */
export function checkUserId(id: number): void {
  if (id > MAX_USER_ID) badRequest('invalid user identifier specified');
}

/** An account that the bot can know of. Every member of a group has a private thread, if only an empty one. */
export function findAccount({ core, inbox, settings, workspace }: Call, id: number): Account | undefined {
  if (id === settings.of(inbox.bot).id) return { id };
  const user =
    core.ledger.state.currentThread(inbox, String(id))?.user ??
    workspace.findPinnedUser('telegram', String(id))?.key;
  return user === undefined ? undefined : { id, user };
}

export function requireAccount(call: Call, name: string): Account {
  return findAccount(call, readUserId(call.params, name)) ?? badRequest('user not found');
}

/** The private chat of the user in `user_id`. A pinned user may have none yet. */
export function requireUserChat(call: Call): Thread {
  const { core, inbox } = call;
  const { id, user } = requireAccount(call, 'user_id');
  if (user === undefined) badRequest('USER_ID_INVALID');
  return core.ledger.state.currentThread(inbox, String(id)) ?? core.threads.mint(inbox, user);
}

/** The thread that holds what belongs to the person in `user_id`. */
export function requireHome(call: Call): Thread {
  const thread = requireUserChat(call);
  return homeOf(call.core, call.inbox, thread.account) ?? thread;
}

/** Where an account stands in a chat. One that was never in a group counts as having left it. */
export function findParticipant(call: Call, thread: Thread, id: number): Participant | undefined {
  checkUserId(id);
  const standIn = thread.group && Object.values(STAND_INS).find((each) => each.id === id);
  if (standIn) return { id, standIn, membership: { status: 'left' } };
  const account = findAccount(call, id);
  if (!account) return undefined;
  const isInChat = account.user === undefined || accountOf(thread, account.user) === String(id);
  if (!isGroup(thread)) return isInChat ? { ...account, membership: { status: 'member' } } : undefined;
  const membership = isInChat
    ? call.core.groups.membership(thread, account.user)
    : ({ status: 'left' } as const);
  return { ...account, membership };
}

export function requireParticipant(call: Call, thread: Thread, id: number): Participant {
  const refusal =
    thread.group && thread.group.kind !== 'group' ? 'PARTICIPANT_ID_INVALID' : 'member not found';
  return findParticipant(call, thread, id) ?? badRequest(refusal);
}
