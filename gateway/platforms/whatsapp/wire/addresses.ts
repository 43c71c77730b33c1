import { jidDecode } from '@whiskeysockets/baileys/lib/WABinary/jid-utils.js';
import type { Thread } from '../../../core/model.ts';
import type { Addressing } from '../../shared/controls.ts';
import { SERVER } from './nodes.ts';

const reversed = (digits: string) => [...digits].toReversed().join('');

/** A LID is made from the number, so that it is the same in every gateway and needs no table. */
export function jidOf(number: string, addressing: Addressing, device?: number): string {
  const suffix = device ? `:${device}` : '';
  return addressing === 'lid' ? `2${reversed(number)}${suffix}@lid` : `${number}${suffix}@${SERVER}`;
}

/** The phone number, or the group's address, that a JID stands for. Empty for any other kind. */
export function accountOfJid(jid: string | undefined): string {
  const { user = '', server } = jidDecode(jid) ?? {};
  if (server === 'lid') return user.startsWith('2') ? reversed(user.slice(1)) : '';
  return server === SERVER || server === 'c.us' || server === 'g.us' ? user : '';
}

export const addressingOf = ({ native }: Thread): Addressing => (native?.addressing === 'lid' ? 'lid' : 'pn');

export const otherAddressing = (addressing: Addressing): Addressing => (addressing === 'lid' ? 'pn' : 'lid');

export const chatJidOf = (thread: Thread) =>
  thread.group ? `${thread.account}@g.us` : jidOf(thread.account, addressingOf(thread));
