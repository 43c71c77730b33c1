import { z } from 'zod';
import { DurationText } from '../../core/duration.ts';
import { Platform } from '../../core/model.ts';

const Scope = z
  .strictObject({
    bot: z.string(),
    platform: Platform,
    service: z.string().min(1).describe('The service whose calls it hits. Without it, the bot’s platforms.'),
    method: z
      .string()
      .min(1)
      .describe(
        'The service’s name for a call; `send` for any new message; `deliver` for events on their way to the bot. Without it, every call that the bot makes.',
      ),
    threadId: z.guid('is not a thread id (a UUID)').toLowerCase(),
    count: z.int().min(1).describe('How many calls it hits. Without it, it lasts until it is cleared.'),
  })
  .partial();

const isRefusal = (status: number) => status === 403 || status === 429 || (status >= 500 && status <= 599);

export const FaultInput = z.discriminatedUnion('kind', [
  Scope.extend({
    kind: z.literal('refuse'),
    status: z.int().refine(isRefusal, {
      error: 'is not a refusal that can be injected',
      params: { fix: 'Use 403, 429, or 500 to 599.' },
    }),
    retryAfter: z.int().min(1).max(86_400).optional().describe('For 429, in seconds. By default, 1.'),
  }),
  Scope.extend({
    kind: z.literal('delay'),
    by: DurationText,
  }),
  Scope.extend({ kind: z.literal('hold') }),
  Scope.extend({ kind: z.literal('lose-response') }),
  Scope.extend({ kind: z.literal('deliver-twice') }),
  Scope.extend({ kind: z.literal('withhold') }),
  Scope.extend({ kind: z.literal('cut') }),
  Scope.extend({ kind: z.literal('flood-limits') }),
  Scope.extend({ kind: z.literal('kill'), when: z.enum(['before', 'after']) }),
]);
export type FaultInput = z.infer<typeof FaultInput>;
export type FaultKind = FaultInput['kind'];

const Progress = z.object({
  id: z.int(),
  hits: z.int().describe('How many calls it has hit.'),
  held: z.int().describe('How many it is holding or delaying now.'),
});
export type Fault = FaultInput & z.infer<typeof Progress>;
export const Fault = z
  .union(FaultInput.options.map((option: z.ZodObject) => option.extend(Progress.shape)))
  .meta({ type: 'object' }) as unknown as z.ZodType<Fault>;

export const HeldCalls = z
  .enum(['release', 'drop'])
  .describe('`drop`: what it holds is never applied, and its connection is closed.');
export type HeldCalls = z.infer<typeof HeldCalls>;
