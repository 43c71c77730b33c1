import { z } from 'zod';
import { Keyboard } from './content.ts';
import { UserKey } from './user-key.ts';

export const Membership = z.object({
  status: z.enum(['creator', 'administrator', 'member', 'restricted', 'left', 'kicked']),
  rights: z
    .array(z.string())
    .optional()
    .describe(
      'What an administrator or a restricted member may do, such as delete_messages or send_messages.',
    ),
  title: z.string().optional(),
  until: z.int().optional().describe('When a restriction or a ban ends.'),
  hasLeft: z.boolean().optional().describe('Restricted, but not in the group at present.'),
  isPromotedByBot: z.boolean().optional().describe('An administrator whom the bot may change or remove.'),
});
export type Membership = z.infer<typeof Membership>;

export const Member = Membership.extend({
  user: UserKey,
  account: z.string(),
  keyboard: Keyboard.optional().describe('Their own, in place of the thread’s.'),
  joinedBy: z.string().optional().describe('The invite link that they came in by.'),
});
export type Member = z.infer<typeof Member>;

export const Topic = z.object({ id: z.int(), name: z.string(), isClosed: z.boolean() });
export type Topic = z.infer<typeof Topic>;

export const Invite = z.object({
  url: z.string(),
  name: z.string().optional(),
  expiresAt: z.int().optional(),
  memberLimit: z.int().optional(),
  needsApproval: z.boolean().optional(),
  isPrimary: z.boolean().optional(),
  subscription: z.object({ price: z.int(), periodMs: z.int() }).optional().describe('What it costs to stay.'),
});
export type Invite = z.infer<typeof Invite>;

const JoinRequest = z.object({ user: UserKey, at: z.int(), invite: Invite.optional() });

export const Boost = z.object({ id: z.string(), user: UserKey, since: z.int() });
export type Boost = z.infer<typeof Boost>;

/** Another chat. Its address is kept, since its thread may be erased. */
const Peer = z.object({ threadId: z.string(), account: z.string() });

export const Group = z.object({
  title: z.string(),
  firstTitle: z.string().optional().describe('What it was called before its settings first renamed it.'),
  kind: z.enum(['group', 'supergroup', 'channel']),
  members: z.array(Member).describe('Everyone who is or was in it.'),
  bot: Membership,
  permissions: z
    .array(z.string())
    .optional()
    .describe('What ordinary members may do. By default, everything.'),
  topics: z
    .array(Topic)
    .optional()
    .describe('Present in a forum. Messages without a topic are in its general one.'),
  isGeneralTopicClosed: z.boolean().optional(),
  username: z.string().optional().describe('The public name by which bots can address it.'),
  listing: z
    .object({ key: z.string(), digest: z.string() })
    .optional()
    .describe('Its entry in the config, and a digest by which an edit to that shows.'),
  requests: z.array(JoinRequest).optional().describe('Those who wait to be let in.'),
  bannedSenders: z
    .array(z.string())
    .optional()
    .describe('The addresses of channels that may not post in it.'),
  linkedTo: Peer.optional().describe('A channel’s discussion group, or that group’s channel.'),
  boosts: z.array(Boost).optional(),
  business: z
    .object({ ownerThreadId: z.string() })
    .optional()
    .describe(
      'It is the private chat of its two members, a customer and the owner for whom the bot answers.',
    ),
  upgradedTo: Peer.optional().describe('The supergroup that it has become. Nothing more happens here.'),
  upgradedFrom: Peer.optional().describe('The basic group that it was.'),
});
export type Group = z.infer<typeof Group>;
