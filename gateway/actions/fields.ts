import { z } from 'zod';
import { DurationText, parseDuration } from '../core/duration.ts';
import { messageOf } from '../core/errors.ts';
import { compilePattern, isPattern } from '../driver/patterns.ts';

// The fields that several steps have. They stay as they were typed, so that a step can be written back.

const MAX_WAIT_MS = 24 * 3_600_000;

export const Text = z.string().min(1, { error: 'is empty', abort: true });
export const Wait = DurationText.refine(
  (text) => (parseDuration(text) ?? 0) <= MAX_WAIT_MS,
  'must be at most a day',
);

const patternIf = (isOne: (text: string) => boolean) =>
  Text.superRefine((text, context) => {
    try {
      if (isOne(text)) compilePattern(text);
    } catch (error) {
      const fix = 'Correct it, or use "equals" for plain text.';
      context.addIssue({ code: 'custom', message: messageOf(error), params: { fix } });
    }
  });
export const Pattern = patternIf(() => true);
/** A part of a text, or between slashes a pattern. */
export const Part = patternIf(isPattern);

const MessageRef = z.union(
  [Text, z.strictObject({ from: z.enum(['bot', 'user']), nth: z.int().min(1) })],
  'must be a part of its text, or such as {from: bot, nth: 2}',
);
export type MessageRef = z.infer<typeof MessageRef>;

export const as = Text.optional().describe('The key of the user.');
export const where = {
  as,
  in: Text.optional().describe('The title of a group or a chat. Without it, the newest private chat.'),
};
export const message = MessageRef.optional().describe(
  'The newest message that holds this text, or such as {from: bot, nth: 2}.',
);
export const timeout = Wait.optional().describe('How long the bot may take. The default is 10s.');
export const patience = {
  timeout,
  quiet: Wait.optional().describe(
    'The longest that the bot pauses with no sign of work. It has finished once it has been quiet for so long.',
  ),
};

export const fields = <Shape extends z.ZodRawShape>(description: string, shape: Shape) =>
  z.strictObject(shape).describe(description);

/** Those of the names that a step has set. */
export const given = (step: object, ...names: string[]) =>
  names.filter((name) => (step as Record<string, unknown>)[name] !== undefined);

export const mistake = (error: string, fix: string) => ({ error, params: { fix } });

export const counts = {
  count: z.int().min(0).optional().describe('Exactly this many, once the bot has finished.'),
  atMost: z.int().min(0).optional(),
  atLeast: z.int().min(1).optional(),
};

export const hasOneCount = (step: { count?: number; atLeast?: number; atMost?: number }) =>
  step.count === undefined
    ? (step.atLeast ?? 0) <= (step.atMost ?? Infinity)
    : given(step, 'atLeast', 'atMost').length === 0;
export const COUNTS_DISAGREE = mistake('has counts that disagree', 'Give "count", or else a range.');
