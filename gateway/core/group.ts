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
});
export type Member = z.infer<typeof Member>;

export const Topic = z.object({ id: z.int(), name: z.string(), isClosed: z.boolean() });
export type Topic = z.infer<typeof Topic>;

/** Another chat. Its address is kept, since its thread may be erased. */
const Peer = z.object({ threadId: z.string(), account: z.string() });

export const Group = z.object({
  title: z.string(),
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
  upgradedTo: Peer.optional().describe('The supergroup that it has become. Nothing more happens here.'),
  upgradedFrom: Peer.optional().describe('The basic group that it was.'),
});
export type Group = z.infer<typeof Group>;
