import { z } from 'zod';
import { UserKey } from './user-key.ts';

/**
 * Something that a user did besides sending. The action that it comes from adds its own details, and names a user
 * only in these fields: erasing either of the two removes the whole act.
 */
const ActDetails = z.looseObject({
  kind: z.string(),
  user: UserKey,
  member: UserKey.optional().describe('The user to whom it was done.'),
  messageId: z.int().optional(),
});
export type ActDetails = z.infer<typeof ActDetails>;

/** Where something happened among the messages and the markers. */
export const Place = z.object({ timestamp: z.int(), afterMessageId: z.int(), afterMarkerId: z.int() });
export type Place = z.infer<typeof Place>;

/** An act, with its place, so that it can be done again. */
export const Act = ActDetails.extend(Place.shape);
export type Act = z.infer<typeof Act>;

/** Each one rewrites the list, so a long run of presses must not grow it for ever. */
export const MAX_ACTS_PER_MESSAGE = 100;
