import { z } from 'zod';
import type { GroupThread } from '../../../core/groups.ts';
import { isAdmin, isChannel, isPresent } from '../../../core/membership.ts';
import { requireChannel } from '../chats.ts';
import { notSimulated, orMalformed, refuse } from '../errors.ts';
import { inviteCodeOf } from '../invites.ts';
import { wireSeconds, type Link } from '../link.ts';
import { accountOfJid, chatJidOf, SELF } from '../wire/addresses.ts';
import { bytesOf, node, type BinaryNode } from '../wire/nodes.ts';
import { createChat } from './groups.ts';

const Variables = z.object({
  newsletter_id: z.string().optional(),
  input: z
    .object({ key: z.string(), name: z.string(), description: z.string().nullable() })
    .partial()
    .optional(),
  updates: z.object({ name: z.string(), description: z.string(), picture: z.string() }).partial().optional(),
});
type Variables = z.infer<typeof Variables>;

type Operation = [field: string, run: (link: Link, variables: Variables) => unknown];

/** GraphQL operations, by the ids that Baileys 7 gives them. */
const OPERATIONS: Record<string, Operation> = {
  '8823471724422422': ['xwa2_newsletter_create', create],
  '6563316087068696': ['xwa2_newsletter', lookUp],
  '24250201037901610': ['xwa2_newsletter_update', onChannel(update)],
  '24404358912487870': ['xwa2_newsletter_join_v2', onChannel(follow)],
  '9767147403369991': [
    'xwa2_newsletter_leave_v2',
    onChannel(({ core }, thread) => core.groups.leave(thread, undefined)),
  ],
  '29766401636284406': ['xwa2_newsletter_mute_v2', onChannel((link, thread) => mute(link, thread, true))],
  '9864994326891137': ['xwa2_newsletter_unmute_v2', onChannel((link, thread) => mute(link, thread, false))],
  '9783111038412085': [
    'xwa2_newsletter_subscribers',
    (link, { newsletter_id: jid }) => ({ subscribers: followersOf(requireChannel(link, jid)) }),
  ],
};

export const CHANNEL_QUERIES = {
  'w:mex get query'(link: Link, request: BinaryNode): BinaryNode[] {
    const { query_id: id = '' } = request.attrs;
    const [field, run] = Object.hasOwn(OPERATIONS, id)
      ? OPERATIONS[id]!
      : notSimulated(`the GraphQL query ${id}`);
    const variables = orMalformed('The query', () =>
      Variables.parse(JSON.parse(String(bytesOf(request))).variables),
    );
    return [node('result', {}, Buffer.from(JSON.stringify({ data: { [field]: run(link, variables) } })))];
  },
  'newsletter set live_updates'(link: Link, _: BinaryNode, to?: string): BinaryNode[] {
    requireChannel(link, to);
    return [node('live_updates', { duration: 90 })];
  },
};

const followersOf = ({ group }: GroupThread) =>
  [...group.members, group.bot].filter((member) => isPresent(member) && !isAdmin(member)).length;

function describe(link: Link, thread: GroupThread) {
  const { group, description, createdAt, native } = thread;
  const roles: Record<string, string> = { creator: 'OWNER', administrator: 'ADMIN', member: 'SUBSCRIBER' };
  return {
    id: chatJidOf(link, thread),
    state: { type: 'ACTIVE' },
    thread_metadata: {
      creation_time: String(wireSeconds(link, createdAt)),
      name: { text: group.title },
      description: { text: description?.text ?? '' },
      invite: inviteCodeOf(thread),
      subscribers_count: String(followersOf(thread)),
      verification: 'UNVERIFIED',
      picture: { id: '', direct_path: '' },
    },
    viewer_metadata: { mute: native?.isMuted ? 'ON' : 'OFF', role: roles[group.bot.status] ?? 'GUEST' },
  };
}

function onChannel(change: (link: Link, thread: GroupThread, variables: Variables) => void): Operation[1] {
  return (link, variables) => {
    const thread = requireChannel(link, variables.newsletter_id);
    change(link, thread, variables);
    return describe(link, thread);
  };
}

/** By its address or its invite code. */
function lookUp(link: Link, { input }: Variables) {
  const isMeant = (thread: GroupThread) =>
    isChannel(thread) && (thread.account === accountOfJid(input?.key) || inviteCodeOf(thread) === input?.key);
  const thread = link.core.groups.all(link.inbox).find(isMeant);
  return thread ? describe(link, thread) : null;
}

function create(link: Link, { input }: Variables) {
  const thread = createChat(link, 'channel', input?.name ?? '', [SELF]);
  update(link, thread, { updates: { description: input?.description ?? undefined } });
  return describe(link, thread);
}

function update({ core }: Link, thread: GroupThread, { updates = {} }: Variables): void {
  if (!isAdmin(thread.group.bot)) refuse(403, 'The bot is not an administrator of the channel');
  if (updates.picture !== undefined) notSimulated('a channel’s picture');
  if (updates.name) core.groups.amend(thread, { title: updates.name });
  if (updates.description === undefined) return;
  const description = { text: updates.description, at: core.clock.now() };
  core.ledger.commit({ type: 'amend-thread', id: thread.id, fields: { description } });
}

function follow({ core }: Link, thread: GroupThread): void {
  if (!isPresent(thread.group.bot)) core.groups.setMembership(thread, undefined, { status: 'member' });
}

function mute({ core }: Link, { id, native }: GroupThread, isMuted: boolean): void {
  core.ledger.commit({ type: 'amend-thread', id, fields: { native: { ...native, isMuted } } });
}
