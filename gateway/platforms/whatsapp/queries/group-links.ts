import { randomBytes } from 'node:crypto';
import { changeSettings } from '../../../core/change-settings.ts';
import { isGroup, type GroupThread } from '../../../core/groups.ts';
import { isPresent } from '../../../core/membership.ts';
import { requireAdminOf, threadsOf } from '../chats.ts';
import { sha256 } from '../crypto/primitives.ts';
import { notSimulated, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { isChannel } from '../rules.ts';
import { chatJidOf } from '../wire/addresses.ts';
import { wireGroup } from '../wire/group.ts';
import { node, type BinaryNode } from '../wire/nodes.ts';

/** With a code, each is about someone else's link. Without one, it is about that of the bot's group. */
export const LINK_QUERIES = {
  'w:g2 get invite': (link: Link, { attrs: { code } }: BinaryNode, to?: string) => [
    code === undefined
      ? node('invite', { code: inviteCodeOf(requireAdminOf(link, to, 401)) })
      : wireGroup(link, groupWithCode(link, code)),
  ],
  'w:g2 set invite': (link: Link, { attrs: { code } }: BinaryNode, to?: string) => [
    code === undefined ? resetLink(link, requireAdminOf(link, to, 401)) : join(link, groupWithCode(link, code)),
  ],
};

const codeFrom = (bytes: Buffer) => bytes.toString('base64').replace(/\W/g, '').slice(0, 22);

/** A chat has a link from the start. */
export const inviteCodeOf = ({ id, settings }: GroupThread) => settings?.inviteCode ?? codeFrom(sha256(id));

function groupWithCode(link: Link, code: string): GroupThread {
  const groups = threadsOf(link)
    .filter(isGroup)
    .filter((thread) => !isChannel(thread));
  const found = groups.find((thread) => inviteCodeOf(thread) === code);
  if (found) return found;
  const { state } = link.core.ledger;
  const wasReset = groups.some(
    ({ id }) =>
      codeFrom(sha256(id)) === code || state.history(id).some(({ change }) => change?.inviteCode === code),
  );
  return wasReset
    ? refuse(410, 'The invite link was reset')
    : refuse(406, `No group has the invite code ${code}`);
}

function resetLink(link: Link, thread: GroupThread): BinaryNode {
  const inviteCode = codeFrom(randomBytes(32));
  changeSettings(link.core, thread, { inviteCode });
  return node('invite', { code: inviteCode });
}

function join(link: Link, thread: GroupThread): BinaryNode {
  if (!isPresent(thread.group.bot)) {
    if (thread.group.bot.status === 'kicked') refuse(401, 'The bot was removed from the group');
    if (thread.settings?.needsApproval) notSimulated('a bot’s own request to join a group');
    link.core.groups.setMembership(thread, undefined, { status: 'member' });
  }
  return node('group', { jid: chatJidOf(link, thread) });
}
