import { jidDecode } from '@whiskeysockets/baileys/lib/WABinary/jid-utils.js';
import { isChannel } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import type { Addressing } from '../../shared/controls.ts';
import { sha256 } from '../crypto/primitives.ts';
import { SERVER } from './nodes.ts';

export const STATUS_JID = 'status@broadcast';

/** The key of the user who stands for the bot's own account, whether or not the config lists them. */
export const SELF = 'self';

/** An id that is the same for each attempt, so that a bot can tell a repeat. */
export const idFrom = (seed: string) => `3EB0${sha256(seed).toString('hex', 0, 9).toUpperCase()}`;

const reversed = (digits: string) => [...digits].toReversed().join('');

/** A LID is made from the number, so that it is the same in every gateway and needs no table. */
export function jidOf(number: string, addressing: Addressing, device?: number): string {
  const suffix = device ? `:${device}` : '';
  return addressing === 'lid' ? `2${reversed(number)}${suffix}@lid` : `${number}${suffix}@${SERVER}`;
}

/** The phone number, or the address of the group or channel, that a JID stands for. Empty for any other kind. */
export function accountOfJid(jid: string | undefined): string {
  const { user = '', server } = jidDecode(jid) ?? {};
  if (server === 'lid') return user.startsWith('2') ? reversed(user.slice(1)) : '';
  return [SERVER, 'c.us', 'g.us', 'newsletter'].includes(server ?? '') ? user : '';
}

export const addressingOf = ({ native }: Thread): Addressing => (native?.addressing === 'lid' ? 'lid' : 'pn');

export const otherAddressing = (addressing: Addressing): Addressing => (addressing === 'lid' ? 'pn' : 'lid');

export function chatJidOf({ ownNumber }: { ownNumber: string }, thread: Thread): string {
  if (thread.group) return `${thread.account}@${isChannel(thread) ? 'newsletter' : 'g.us'}`;
  return jidOf(thread.user === SELF ? ownNumber : thread.account, addressingOf(thread));
}
