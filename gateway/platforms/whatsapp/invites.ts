import type { Invite } from '../../core/group.ts';
import type { Thread } from '../../core/model.ts';

/** The code that a chat has from the start. */
export const firstCodeOf = ({ id }: Thread) => id.replaceAll('-', '').slice(0, 22);

export const inviteCodeOf = (thread: Thread) => thread.settings?.inviteCode ?? firstCodeOf(thread);

export const groupLinkOf = (code: string) => `https://chat.whatsapp.com/${code}`;

/** A group or a channel has one link at a time. */
export function invitesOf(thread: Thread): Invite[] {
  const code = inviteCodeOf(thread);
  const url = thread.group?.kind === 'channel' ? `https://whatsapp.com/channel/${code}` : groupLinkOf(code);
  return [{ url, isPrimary: true, needsApproval: thread.settings?.needsApproval }];
}
