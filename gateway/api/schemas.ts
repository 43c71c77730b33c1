import { z } from 'zod';
import { Profile } from '../config/schema.ts';
import { BOT_STATES, TRANSPORTS } from '../core/bot-status.ts';
import type { ErrorCode } from '../core/errors.ts';
import { Message } from '../core/message.ts';
import { Platform, Thread } from '../core/model.ts';
import { ALL_PLATFORMS } from '../platforms/registry.ts';

// What several routes take or answer with.

/** In a query it is text, such as "true". */
export const Flag = z.union([z.boolean(), z.stringbool()]);

export const Problem = z.object({
  code: z.string() as unknown as z.ZodType<ErrorCode>,
  message: z.string().describe('The cause.'),
  fix: z.string(),
  output: z.array(z.string()).optional(),
  line: z.int().optional(),
});

export const ErrorBody = z.object({ error: Problem });

const Access = z.object({ apiRoot: z.string(), token: z.string(), phoneNumberId: z.string().optional() });

/** A token that only the preload may use is left out. */
const accessFields = Object.fromEntries(
  ALL_PLATFORMS.flatMap(({ id, config }) =>
    config.placeholders.length > 0 ? [[id, Access.optional()]] : [],
  ),
) as Record<Platform, z.ZodOptional<typeof Access>>;

export const BotInfo = z.object({
  name: z.string(),
  platforms: z.array(Platform),
  state: z
    .enum(BOT_STATES)
    .describe('`stalled`: alive, but it never connected. `waiting`: started by hand, and not connected.'),
  managed: z.boolean().describe('Whether Threadlab starts and stops it.'),
  hasHandler: z.boolean(),
  runsInCopy: z.boolean().describe('Whether it runs in a copy of its project.'),
  hasStore: z.boolean(),
  transports: z
    .partialRecord(Platform, z.enum(TRANSPORTS))
    .describe('How it gets its messages. Telegram’s is absent until the bot polls or sets a webhook.'),
  usernames: z
    .partialRecord(Platform, z.string())
    .describe('Without the @, where a platform gives bots one.'),
  isDebugging: z.boolean(),
  pid: z.int().optional(),
  queued: z.int().describe('Messages that it has not confirmed.'),
  problem: Problem.optional(),
  prompt: z.string().optional().describe('The question at which it waits for a line.'),
  probe: z.string().optional(),
  ...accessFields,
});
export type BotInfo = z.infer<typeof BotInfo>;

export const UserInfo = z.object({
  key: z.string(),
  name: z.string(),
  ...Profile.shape,
  isConfigured: z.boolean().describe('False for someone who has left the config, or whom a resolver named.'),
  transcriptCount: z.int(),
});
export type UserInfo = z.infer<typeof UserInfo>;

export const ThreadInfo = Thread.extend({ messageCount: z.int(), lastMessage: Message.optional() });
export type ThreadInfo = z.infer<typeof ThreadInfo>;
