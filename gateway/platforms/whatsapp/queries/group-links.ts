import { randomBytes } from 'node:crypto';
import { changeSettings } from '../../../core/change-settings.ts';
import type { GroupThread } from '../../../core/groups.ts';
import { isChannel, isPresent, requestOf } from '../../../core/membership.ts';
import { findUser, requireAdminOf } from '../chats.ts';
import { notSimulated, refuse } from '../errors.ts';
import { firstCodeOf, inviteCodeOf } from '../invites.ts';
import { wireSeconds, type Link } from '../link.ts';
import { accountOfJid, addressingOf, chatJidOf, jidOf } from '../wire/addresses.ts';
import { numberIn, wireGroup } from '../wire/group.ts';
import { childrenOf, node, type BinaryNode } from '../wire/nodes.ts';

/** With a code, an `invite` is about someone else's link. Without one, it is about that of the bot's group. */
export const LINK_QUERIES = {
  'w:g2 get invite': (link: Link, { attrs: { code } }: BinaryNode, to?: string) => [
    code === undefined
      ? node('invite', { code: inviteCodeOf(requireAdminOf(link, to, 401)) })
      : wireGroup(link, groupWithCode(link, code)),
  ],
  'w:g2 set invite': (link: Link, { attrs: { code } }: BinaryNode, to?: string) => [
    code === undefined
      ? resetLink(link, requireAdminOf(link, to, 401))
      : join(link, groupWithCode(link, code)),
  ],
  'w:g2 get membership_approval_requests': listRequests,
  'w:g2 set membership_requests_action': answerRequests,
};

function groupWithCode(link: Link, code: string): GroupThread {
  const groups = link.core.groups.all(link.inbox).filter((thread) => !isChannel(thread));
  const found = groups.find((thread) => inviteCodeOf(thread) === code);
  if (found) return found;
  const { state } = link.core.ledger;
  const wasReset = groups.some(
    (thread) =>
      firstCodeOf(thread) === code ||
      state.history(thread.id).some(({ change }) => change?.inviteCode === code),
  );
  return wasReset
    ? refuse(410, 'The invite link was reset')
    : refuse(406, `No group has the invite code ${code}`);
}

function resetLink(link: Link, thread: GroupThread): BinaryNode {
  const inviteCode = randomBytes(11).toString('hex');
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

function listRequests(link: Link, request: BinaryNode, to?: string): BinaryNode[] {
  const thread = requireAdminOf(link, to);
  const waiting = (thread.group.requests ?? []).map(({ user, at }) =>
    node('membership_approval_request', {
      jid: jidOf(numberIn(link, thread, user), addressingOf(thread)),
      request_method: 'invite_link',
      request_time: wireSeconds(link, at),
    }),
  );
  return [node(request.tag, {}, waiting)];
}

function answerRequests(link: Link, request: BinaryNode, to?: string): BinaryNode[] {
  const thread = requireAdminOf(link, to);
  const answers = childrenOf(request).map((answer) => {
    if (answer.tag !== 'approve' && answer.tag !== 'reject')
      refuse(400, `"${answer.tag}" is neither approve nor reject`);
    const outcomes = childrenOf(answer).map(({ attrs: { jid } }) => {
      const waiting = requestOf(thread, findUser(link, accountOfJid(jid)));
      if (waiting) link.core.groups.answerRequest(thread, waiting.user, answer.tag === 'approve');
      return node('participant', { jid, error: waiting ? undefined : 404 });
    });
    return node(answer.tag, {}, outcomes);
  });
  return [node(request.tag, {}, answers)];
}
