import { z } from 'zod';
import { checkRule, ModelAnswerFields, ModelRuleFields } from '../config/rules.ts';
import { PageSize } from '../core/history.ts';
import { describeRule } from '../services/describe.ts';
import { maskConversation, ModelCall } from '../services/model/log.ts';
import { Rule } from '../services/rules.ts';
import { botStep, defineAction } from './action.ts';
import { fields, mistake } from './fields.ts';
import { ById, defineRoute, NumericId } from './route.ts';
import { addRule, ForBot, optional, ruleOf } from './rules.ts';

const scriptModel = defineRoute({
  name: 'scriptModel',
  method: 'POST',
  path: '/model/rules',
  summary: 'Says how the model answers the bot’s next call, or its next calls',
  input: ModelRuleFields.extend(ForBot.shape).superRefine(checkRule),
  output: Rule,
  apply: (rule, services) => addRule({ ...rule, service: 'model' }, services),
});

export const listModelCalls = defineRoute({
  name: 'listModelCalls',
  method: 'GET',
  path: '/model/calls',
  summary: 'The model calls that follow `after`, or without it the newest, with their prompts. Oldest first',
  input: z.strictObject({
    bot: z.string().optional(),
    threadId: ById.shape.id.optional(),
    messageId: NumericId.optional(),
    after: NumericId.optional(),
    since: NumericId.optional().describe(
      'Only calls that began at or after this real time, in milliseconds.',
    ),
    limit: NumericId.pipe(PageSize).default(200),
    masked: z
      .union([z.boolean(), z.stringbool()])
      .default(true)
      .describe('False leaves the bot’s secrets as they are.'),
  }),
  output: z.object({ calls: z.array(ModelCall) }),
  apply({ bot, threadId, messageId, after, since = 0, limit, masked }, { web }) {
    const found = web.model.log
      .list()
      .filter(
        (call) =>
          call.id > (after ?? 0) &&
          call.startedAt >= since &&
          call.bot === (bot ?? call.bot) &&
          (threadId === undefined || call.threadIds.includes(threadId)) &&
          (messageId === undefined || call.messageIds.includes(messageId)),
      );
    const page = after === undefined ? found.slice(-limit) : found.slice(0, limit);
    return { calls: page.map((call) => (masked ? { ...call, ...maskConversation(call) } : call)) };
  },
});

const answerModelCall = defineRoute({
  name: 'answerModelCall',
  method: 'POST',
  path: '/model/calls/:id/answer',
  summary: 'Answers a model call that a rule keeps waiting',
  params: z.object({ id: NumericId }),
  input: ModelAnswerFields,
  apply: ({ id, ...answer }, { web }) => web.model.answerWaiting(id, answer),
});

const RealCalls = z.object({
  made: z.int().describe('How many calls have gone to a real model.'),
  limit: z.int().optional(),
  withheld: z.int().describe('How many the stand-in has answered because of the limit.'),
});

const limitRealModelCalls = defineRoute({
  name: 'limitRealModelCalls',
  method: 'POST',
  path: '/model/real-calls',
  summary: 'Sets how many calls this gateway passes to real models in all. After that, the stand-in answers',
  input: z.strictObject({ limit: z.int().min(0).optional().describe('Without it, there is no limit.') }),
  output: RealCalls,
  apply: ({ limit }, { web }) => Object.assign(web.model.realCalls, { limit }),
});

const countRealModelCalls = defineRoute({
  name: 'countRealModelCalls',
  method: 'GET',
  path: '/model/real-calls',
  summary: 'How many calls have gone to real models',
  output: RealCalls,
  apply: (_, { web }) => web.model.realCalls,
});

const EFFECTS = ['reply', 'toolCall', 'status', 'delay', 'hang', 'breakOff'] as const;

const step = botStep({
  name: 'model',
  main: 'reply',
  fields: fields('Says how the model answers the bot’s next call.', { ...ModelRuleFields.shape, optional })
    .superRefine(checkRule)
    .refine(
      (rule) => EFFECTS.some((name) => rule[name] !== undefined),
      mistake('does nothing', `Give it one of ${EFFECTS.join(', ')}.`),
    ),
  timing: 'aside',
  describe: (rule) => `scripts the model: ${describeRule(rule)}`,
  perform: (rule, { call, bot }) => call(scriptModel, { bot, ...ruleOf(rule) }),
});

export const model = defineAction({
  routes: [scriptModel, listModelCalls, answerModelCall, limitRealModelCalls, countRealModelCalls],
  steps: [step],
});
