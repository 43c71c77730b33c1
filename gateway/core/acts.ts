import { z } from 'zod';
import { Membership } from './group.ts';
import { UserKey } from './user-key.ts';

const messageId = z.int();

const Deed = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['edit', 'delete', 'redeliver']), messageId }),
  z.object({ kind: z.literal('press'), messageId, label: z.string(), data: z.string() }),
  z.object({ kind: z.literal('react'), messageId, emoji: z.string().optional() }),
  z.object({ kind: z.literal('vote'), messageId, options: z.array(z.int()) }),
  z.object({ kind: z.literal('membership'), member: UserKey.optional(), to: Membership }),
]);
export type Deed = z.infer<typeof Deed>;

/** Something that a user did besides sending, placed among messages and markers so that it can be done again. */
export const Act = z.intersection(
  z.object({ user: UserKey, timestamp: z.int(), afterMessageId: z.int(), afterMarkerId: z.int() }),
  Deed,
);
export type Act = z.infer<typeof Act>;

/** Each one rewrites the list, so a long run of presses must not grow it for ever. */
export const MAX_ACTS_PER_MESSAGE = 100;
