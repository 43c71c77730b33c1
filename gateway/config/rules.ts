// What scripts the model and stubs other hosts. The config, the steps and the control API share these fields.
import { z } from 'zod';
import { DurationText, parseDuration } from '../core/duration.ts';

const MAX_DELAY_MS = 24 * 3_600_000;

export const ModelCallKind = z.enum([
  'chat',
  'embeddings',
  'transcription',
  'speech',
  'image',
  'moderation',
  'tokens',
  'models',
]);
export type ModelCallKind = z.infer<typeof ModelCallKind>;

const Text = z.string().min(1, 'is empty');
const JsonObject = z.record(z.string(), z.unknown());

const times = z.union([z.int().min(1), z.literal('always')], 'must be a count, or "always"');
const faults = {
  delay: DurationText.refine(
    (text) => parseDuration(text)! <= MAX_DELAY_MS,
    'must be at most a day',
  ).describe('How long the answer takes, in real time.'),
  hang: z.boolean().describe('No answer comes until the bot gives up, or the rule is cleared.'),
  breakOff: z.boolean().describe('The connection is cut in the middle of the answer.'),
  retryAfter: z.int().min(0).max(86_400).describe('The Retry-After header, in seconds.'),
};

const ToolCall = z.strictObject({
  name: Text,
  arguments: JsonObject.optional().describe('By default, values that fit the tool’s schema.'),
});

export const ModelAnswerFields = z
  .strictObject({
    reply: z.union([z.string(), JsonObject]).describe('The model’s text. An object is sent as JSON.'),
    toolCall: z
      .union([Text, ToolCall, z.array(z.union([Text, ToolCall]))])
      .describe('A tool’s name, {name, arguments}, or a list of those.'),
  })
  .partial();
export type ScriptedAnswer = z.infer<typeof ModelAnswerFields>;

export const ModelRuleFields = z
  .strictObject({
    ...ModelAnswerFields.shape,
    status: z.int().min(400).max(599).describe('The call fails with this status, in its provider’s words.'),
    ...faults,
    when: Text.describe('Only calls whose prompt holds this text.'),
    whenLast: Text.describe('Only calls whose prompt holds this text in its last turn.'),
    call: ModelCallKind.describe('Only calls of this kind. A reply or a tool call is by default for "chat".'),
    times: times.describe('How many calls it answers. The default is 1, and in the config "always".'),
  })
  .partial();
export type ModelRule = z.infer<typeof ModelRuleFields>;

export const HttpRuleFields = z
  .strictObject({
    url: Text.refine((url) => /^(https?:\/\/)?[^\s/:]+(:(\d+|\*)\*?)?([/?].*)?$/i.test(url), {
      error: 'is not an http or https URL',
      params: { fix: 'Write one such as "https://rates.example/eur*".' },
    }).describe('A * stands for any text. Without a query, it matches every query.'),
    method: z
      .string()
      .regex(/^[a-z]+$/i, 'is not a method, such as GET')
      .describe('By default, any.'),
    json: z.unknown().describe('The answer, as JSON.'),
    body: z.string().describe('The answer, as text.'),
    headers: z.record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not the name of a header'),
      z.string().regex(/^[\t -~]*$/, 'must be one line of ASCII'),
    ),
    status: z.int().min(200).max(599).describe('The default is 200.'),
    ...faults,
    times: times.describe('How many calls it answers. The default is "always".'),
  })
  .partial()
  .required({ url: true });
export type HttpRule = z.infer<typeof HttpRuleFields>;

/** Refuses the fields of a rule that contradict each other. */
export function checkRule(
  rule: Omit<ModelRule & Partial<HttpRule>, 'times'>,
  context: z.RefinementCtx,
): void {
  const object = (field: string, message: string, fix: string) =>
    context.addIssue({ code: 'custom', path: [field], message, params: { fix } });
  if (rule.json !== undefined && rule.body !== undefined)
    object('body', 'cannot go with "json"', 'Keep one of them.');
  if (rule.status && (rule.reply ?? rule.toolCall) !== undefined)
    object('status', 'cannot go with an answer', 'Write one rule for the failure, and one for the answer.');
  if (rule.toolCall && (rule.call ?? 'chat') !== 'chat')
    object('toolCall', `is not for ${rule.call}`, 'Leave out "call".');
  if (rule.reply !== undefined && !['chat', 'transcription'].includes(rule.call ?? 'chat'))
    object('reply', `is not for ${rule.call}`, 'Only "chat" and "transcription" answer with text.');
}

export const RULE_SETTINGS = {
  model: z
    .array(ModelRuleFields.superRefine(checkRule))
    .optional()
    .describe('Rules for the stand-in model. The first that fits a call answers it.'),
  http: z
    .array(HttpRuleFields.superRefine(checkRule))
    .optional()
    .describe('Stubs for other hosts. The first that fits a call answers it.'),
};
