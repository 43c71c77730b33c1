import { z } from 'zod';
import { Platform } from '../../core/model.ts';

export const Call = z.object({
  id: z.int(),
  bot: z.string(),
  service: z.string().describe('What the bot talked to: a platform, or another service.'),
  platform: Platform.optional().describe('The service, if it is a platform.'),
  direction: z
    .enum(['from-bot', 'to-bot'])
    .describe('Whatever hands events to the bot is `to-bot`, a poll with results included.'),
  method: z.string(),
  url: z.string().optional().describe('For a model or another host, without its secrets.'),
  isRefused: z
    .boolean()
    .optional()
    .describe('The bot is not allowed that host, and no stub answers the call.'),
  isSend: z.boolean().describe('It puts a new message in a chat, or was meant to.'),
  state: z
    .enum(['open', 'held', 'done', 'lost'])
    .describe('`lost`: the caller got no answer. With a `status`, the call was applied all the same.'),
  startedAt: z.int().describe('Real time, in milliseconds.'),
  durationMs: z.number().optional(),
  status: z.int().optional().describe('HTTP, or like it: 400 and above is a refusal.'),
  reason: z
    .string()
    .optional()
    .describe('With status 200, a send that the platform accepted and did not deliver.'),
  faultId: z.int().optional().describe('The last fault that hit it.'),
  threadIds: z.array(z.string()),
  messageIds: z.array(z.int()),
  topicId: z.int().optional().describe('In a forum, the topic that a call to the platform was for.'),
});
export type Call = z.infer<typeof Call>;

export const CallDetail = Call.extend({ request: z.unknown().optional(), response: z.unknown().optional() });
export type CallDetail = z.infer<typeof CallDetail>;
