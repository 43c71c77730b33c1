import type { Change } from './changes.ts';
import type { Keyboard } from './content.ts';
import { memberOf } from './membership.ts';
import type { Thread } from './model.ts';

// Reply keyboards and prompts. The thread holds everyone's, and a group's member may hold another in its place.

/** The keyboard or the prompt that a user has in a chat. */
export const keyboardOf = (thread: Thread, user: string): Keyboard | undefined =>
  memberOf(thread, user)?.keyboard ?? thread.keyboard;

/** The change that gives a keyboard to everyone, or in a group to these members alone. */
export function giveKeyboard({ id, group }: Thread, keyboard: Keyboard, users?: string[]): Change {
  if (!group) return { type: 'amend-thread', id, fields: { keyboard } };
  const members = group.members.map(({ keyboard: old, ...member }) => {
    const own = users && (users.includes(member.user) ? keyboard : old);
    return own ? { ...member, keyboard: own } : member;
  });
  return { type: 'amend-thread', id, fields: { group: { ...group, members }, ...(!users && { keyboard }) } };
}
