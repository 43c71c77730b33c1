import { z } from 'zod';
import { Connection } from './business.ts';
import { Boost, Invite, Membership } from './group.ts';
import { UserKey } from './user-key.ts';

const messageId = z.int();
const user = UserKey;
const paymentId = z.string();

/** Something that a bot is to be told. It refers to messages, so that an erasure has one copy to remove. */
export const UserEvent = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('message'), messageId }),
  z.object({ kind: z.literal('edit'), messageId, revision: z.int() }),
  z.object({ kind: z.literal('deletion'), messageId, user }),
  z.object({ kind: z.literal('press'), messageId, user, id: z.string(), data: z.string() }),
  z.object({
    kind: z.literal('reaction'),
    messageId,
    user,
    from: z.string().optional(),
    to: z.string().optional(),
  }),
  z.object({ kind: z.literal('vote'), messageId, user, options: z.array(z.int()) }),
  // How one of the bot's own messages fared. One that failed was never recorded. `tag` is the bot's own.
  z.object({
    kind: z.literal('status'),
    platformId: z.string(),
    status: z.enum(['sent', 'delivered', 'read', 'failed']),
    code: z.int().optional(),
    tag: z.string().optional(),
  }),
  z.object({ kind: z.literal('tally'), messageId }),
  // Without a `user` it is about the bot, and without a `by` the bot did it.
  z.object({
    kind: z.literal('membership'),
    user: user.optional(),
    by: user.optional(),
    from: Membership,
    to: Membership,
    invite: Invite.optional(),
    wasRequested: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('join-request'), user, invite: Invite.optional() }),
  z.object({ kind: z.enum(['shipping-query', 'checkout-query']), user, id: z.string(), paymentId }),
  z.object({ kind: z.literal('media-purchase'), user, paymentId }),
  z.object({
    kind: z.literal('subscription'),
    user,
    paymentId,
    state: z.enum(['active', 'canceled', 'failed']),
  }),
  z.object({ kind: z.literal('connection'), user, connection: Connection }),
  z.object({ kind: z.enum(['boost', 'unboost']), user, boost: Boost }),
  z.object({ kind: z.literal('draft-stop'), user, draftId: z.int() }),
  z.object({ kind: z.literal('inline-query'), user, id: z.string(), query: z.string() }),
  z.object({ kind: z.literal('inline-choice'), messageId, user, resultId: z.string(), query: z.string() }),
]);
export type UserEvent = z.infer<typeof UserEvent>;

/** An event that its bot has not confirmed yet. */
export const Delivery = z.object({ seq: z.int(), threadId: z.string(), at: z.int(), event: UserEvent });
export type Delivery = z.infer<typeof Delivery>;
