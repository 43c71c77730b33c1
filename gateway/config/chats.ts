import { z } from 'zod';
import { Group } from '../core/group.ts';
import { ALL_PLATFORMS } from '../platforms/registry.ts';
import { Text } from './library-settings.ts';
import { Name, Username } from './names.ts';

/** The key of a chat's creator, unless it names one. No user in the config need have it. */
export const DEFAULT_OWNER = 'owner';

const ChatId = z
  .union([z.int(), z.string()], 'must be a number or text')
  .transform(String)
  .refine((id) => ALL_PLATFORMS.some(({ groupAddressOf }) => groupAddressOf?.(id)), {
    message: 'is not the id of a group or a channel',
    params: {
      fix: 'Write one such as -1001234567890 or "120363012345678901@g.us". A person belongs in "users".',
    },
  });

export const ChatConfig = z.strictObject({
  key: Name.describe('Identifies the chat. A scenario names it with "in".'),
  kind: Group.shape.kind.default('supergroup'),
  id: ChatId.optional().describe('The id that bots know it by. By default, a random one.'),
  username: Username.optional().describe('Without the @. It makes the chat public.'),
  title: Text.max(128).optional().describe('Defaults to the key.'),
  owner: Name.default(DEFAULT_OWNER).describe(
    'The key of its creator. By default, someone who is not in "users".',
  ),
  admins: z.array(Name).default([]).describe('The keys of its administrators.'),
  members: z.array(Name).default([]).describe('The keys of its members, or of a channel’s subscribers.'),
  bots: z
    .record(z.string(), z.enum(['administrator', 'member', 'left']))
    .default({})
    .describe('By name, the bots that are not administrators of it.'),
  isForum: z.boolean().optional(),
  needsApproval: z.boolean().optional().describe('Whoever joins without a link must be let in.'),
  discussion: Name.optional().describe(
    'For a channel, the key of the supergroup that its posts are forwarded to.',
  ),
});
export type ChatConfig = z.output<typeof ChatConfig>;

/** What is wrong with fields that do not go with a chat's kind, and the field to blame. */
export function misfitIn(
  chat: Pick<ChatConfig, 'kind' | 'isForum' | 'username' | 'discussion'>,
): [field: string, cause: string, fix: string] | undefined {
  if (chat.isForum && chat.kind !== 'supergroup')
    return ['isForum', 'Only a supergroup can be a forum.', 'Leave out "kind".'];
  if (chat.username && chat.kind === 'group')
    return ['username', 'A basic group has no username.', 'Leave out "kind".'];
  if (chat.discussion && chat.kind !== 'channel')
    return ['discussion', 'Only a channel has a discussion group.', 'Set "kind" to "channel".'];
  return undefined;
}
