import { isGroup, type GroupThread } from '../../core/groups.ts';
import { isAdmin, isChannel, isPresent } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { refuse } from './errors.ts';
import type { Link } from './link.ts';
import { accountOfJid, SELF } from './wire/addresses.ts';

// From the addresses that a bot gives to its own threads. Another bot's are never found.

export const threadsOf = ({ core, inbox: { bot, platform } }: Link) =>
  [...core.ledger.state.threads.values()].filter(
    (thread) => thread.bot === bot && thread.platform === platform,
  );

export function findChat(link: Link, jid: string | undefined): Thread | undefined {
  const { core, inbox, ownNumber } = link;
  const account = accountOfJid(jid);
  const thread = core.ledger.state.currentThread(inbox, account);
  if (thread || account !== ownNumber) return thread;
  const hasOwnChat = threadsOf(link).some(({ user, group }) => user === SELF && !group);
  return hasOwnChat ? core.threads.present(inbox, SELF) : undefined;
}

/** The key of the user with this number: one who has a chat with the bot, or whose number is pinned. */
export function findUser({ core, workspace, inbox }: Link, number: string): string | undefined {
  const thread = core.ledger.state.currentThread(inbox, number);
  if (thread) return thread.group ? undefined : thread.user;
  return workspace.findPinnedUser('whatsapp', number)?.key;
}

export const isOnWhatsApp = (link: Link, number: string) =>
  number === link.ownNumber || findUser(link, number) !== undefined;

const howToAdd = (jid = '', more = '') =>
  `To add it, put { "key": "staff", "id": ${JSON.stringify(jid)}${more} } in "chats" of threadlab.json`;

export function requireGroup(link: Link, jid: string | undefined): GroupThread {
  const thread = findChat(link, jid);
  if (!thread || !isGroup(thread) || isChannel(thread))
    return refuse(404, `There is no group ${jid}. ${howToAdd(jid)}`);
  return isPresent(thread.group.bot) ? thread : refuse(403, `The bot is not in the group ${jid}`);
}

export function requireAdminOf(link: Link, jid: string | undefined, status = 403): GroupThread {
  const thread = requireGroup(link, jid);
  return isAdmin(thread.group.bot) ? thread : refuse(status, 'The bot is not an administrator of the group');
}

export function requireChannel(link: Link, jid: string | undefined): GroupThread {
  const thread = findChat(link, jid);
  return thread && isGroup(thread) && isChannel(thread)
    ? thread
    : refuse(404, `There is no channel ${jid}. ${howToAdd(jid, ', "kind": "channel"')}`);
}

/** The chat to write in. Writing first to a pinned number, or to the bot's own, opens one. */
export function openChat(link: Link, jid: string): Thread {
  if (jid.endsWith('@g.us')) return requireGroup(link, jid);
  if (jid.endsWith('@newsletter')) return requireChannel(link, jid);
  const number = accountOfJid(jid);
  const user =
    findUser(link, number) ??
    (number === link.ownNumber ? SELF : undefined) ??
    refuse(
      404,
      `No simulated user has the address ${jid}. To give one a number, set "phone" in threadlab.json`,
    );
  return findChat(link, jid) ?? link.core.threads.mint(link.inbox, user);
}

/** A bot picks its messages' ids itself, so they say nothing of where the messages are. */
export function findMessage(
  { core }: Link,
  thread: Thread,
  id: string | null | undefined,
): Message | undefined {
  for (const { id: threadId } of core.threads.sharingAccount(thread)) {
    const message = byPlatformId(core.ledger.state.history(threadId)).get(id ?? '');
    if (message) return message;
  }
  return undefined;
}

/** A history only grows: an erasure puts a new one in its place. */
const indexes = new WeakMap<Message[], { messages: Map<string, Message>; count: number }>();

function byPlatformId(history: Message[]): Map<string, Message> {
  const { messages = new Map<string, Message>(), count = 0 } = indexes.get(history) ?? {};
  for (const message of history.slice(count))
    if (message.platformId) messages.set(message.platformId, message);
  indexes.set(history, { messages, count: history.length });
  return messages;
}
