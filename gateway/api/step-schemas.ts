import { z } from 'zod';
import { DurationText, parseDuration } from '../core/duration.ts';
import { Platform } from '../core/model.ts';
import { Problem } from './schemas.ts';

// One step on the workspace's gateway, and all that the bot did about it.

export const DEFAULT_STEP_TIMEOUT = '30s';
/** Node's fetch gives up on an answer after five minutes, and the bot's start comes on top of the wait. */
const MAX_WAIT_MS = 120_000;

const Wait = DurationText.refine(
  (text) => parseDuration(text)! <= MAX_WAIT_MS,
  'must be at most two minutes',
);

export const StepOptions = z.strictObject({
  bot: z.string().optional().describe('Needed if there are several.'),
  platform: Platform.optional().describe('By default, the bot’s first.'),
  timeout: Wait.optional().describe(`How long the bot may take. The default is ${DEFAULT_STEP_TIMEOUT}.`),
  quiet: Wait.optional().describe('The bot has finished once it has been quiet for so long.'),
  wait: z.boolean().optional().describe('With false, it answers without waiting for the bot.'),
  start: z.boolean().optional().describe('With false, the bot is neither started nor restarted.'),
});

export const StepRequest = StepOptions.extend({
  step: z
    .looseObject({ do: z.string() })
    .optional()
    .describe(
      'Such as {do: "say", text: "hi"}. Without one, the answer is what the bot has done since the last.',
    ),
  folder: z.string().optional().describe('What the paths of files start from. By default, the workspace.'),
});
export type StepRequest = z.infer<typeof StepRequest>;

const Reply = z.object({
  text: z.string(),
  buttons: z.array(z.string()).describe('Their labels, and those of a keyboard that came with it.'),
  options: z.array(z.string()).optional().describe('A poll’s.'),
  isEdit: z.boolean().optional(),
  isDeleted: z.boolean().optional(),
  to: z
    .string()
    .optional()
    .describe('The user’s key or the group’s title, unless the step was in that chat.'),
});
export type Reply = z.infer<typeof Reply>;

export const StepAnswer = z.object({
  replies: z.array(Reply).describe('What the bot sent or edited in the step’s chat, or without one in any.'),
  refused: z.array(z.object({ method: z.string(), status: z.int().optional(), reason: z.string() })),
  output: z.array(z.string()).describe('What the bot printed.'),
  elsewhere: z.array(Reply).optional().describe('What it sent to other chats.'),
  earlier: z.array(Reply).optional().describe('What it sent between the last step and this one.'),
  notes: z.array(z.string()).optional().describe('What else happened, such as a notice or a restart.'),
  result: z.unknown().optional().describe('What the step gives, if it gives something.'),
  problem: Problem.optional().describe('The bot crashed, did not finish, or lacked what the step needs.'),
});
export type StepAnswer = z.infer<typeof StepAnswer>;
