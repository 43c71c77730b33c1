import { refuse } from './errors.ts';
import { isGroup, type GroupThread } from './groups.ts';
import { isAdmin, isChannel, memberOf } from './membership.ts';
import type { Thread } from './model.ts';
import type { State } from './state.ts';

// In a supergroup, an administrator can speak in its name, and anyone in that of a channel of their own.

/** Stands among an administrator's rights for always speaking in the group's name. */
export const ANONYMOUS = 'anonymous';

/** Whether a user has a chat's name to speak under in a group. */
export function canSendAs(thread: Thread, user: string, chat: Thread): boolean {
  const member = memberOf(chat, user);
  if (!member || thread.group?.kind !== 'supergroup') return false;
  if (chat.id === thread.id) return isAdmin(member);
  const isBeside = chat.bot === thread.bot && chat.platform === thread.platform;
  return isBeside && isChannel(chat) && member.status === 'creator';
}

/** The chat in whose name a user's message goes out, if it is not their own. Throws if they may not use it. */
export function senderChatFor(
  state: State,
  thread: Thread,
  user: string,
  chosenId?: string,
): GroupThread | undefined {
  const member = memberOf(thread, user);
  const isAnonymous = member && canSendAs(thread, user, thread) && member.rights?.includes(ANONYMOUS);
  if (chosenId === undefined && !isAnonymous) return undefined;
  const chat = state.threads.get(chosenId ?? thread.id);
  if (!chat || !isGroup(chat) || !canSendAs(thread, user, chat)) {
    refuse(
      `${user} cannot send as ${chat?.group?.title ?? 'that chat'} here.`,
      'In a supergroup, an administrator can send as the group, and anyone as a channel that they created.',
    );
  }
  // The ban of one channel holds for all of its owner's.
  const isTheirs = (address: string) => state.currentThread(thread, address)?.user === user;
  if (chat !== thread && thread.group?.bannedSenders?.some(isTheirs))
    refuse(`A channel of ${user} is banned here.`, 'Send as the user, or lift the ban first.');
  return chat;
}
