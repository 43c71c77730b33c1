import { z } from 'zod';
import { checkRule, HttpRuleFields } from '../config/rules.ts';
import { fail, refuse } from '../core/errors.ts';
import { describeRule } from '../services/describe.ts';
import { PastAnswer } from '../services/history.ts';
import { Rule, type NewRule } from '../services/rules.ts';
import { botStep, defineAction } from './action.ts';
import { fields } from './fields.ts';
import { defineRoute, NumericId, type Services } from './route.ts';

export const ForBot = z.object({
  bot: z.string().optional().describe('It can be left out if there is one bot.'),
});
export const optional = z.boolean().optional().describe('The scenario passes even if this answers no call.');

/** A step's fields without those that the control API does not know. */
export function ruleOf<Fields extends object>(step: Fields): Omit<Fields, 'optional'> {
  const { optional: _optional, do: _do, ...rule } = step as Fields & { optional?: boolean; do?: string };
  return rule as Omit<Fields, 'optional'>;
}

export function addRule({ bot, ...rule }: NewRule & { bot?: string }, { workspace, web }: Services): Rule {
  const [only, other] = workspace.config.bots.filter(({ name }) => !workspace.bot(name).runsIn);
  const name = bot ?? (other ? undefined : only?.name) ?? refuse('The rule names no bot.', 'Give it "bot".');
  // A bot that runs in another's process makes its calls through that one's proxy.
  return web.rules.add(workspace.bot(name).runsIn ?? name, rule);
}

const stubHttp = defineRoute({
  name: 'stubHttp',
  method: 'POST',
  path: '/http/rules',
  summary: 'Answers the bot’s calls to a URL',
  input: HttpRuleFields.extend(ForBot.shape).superRefine(checkRule),
  output: Rule,
  apply: (rule, services) => addRule({ ...rule, service: 'http' }, services),
});

const listRules = defineRoute({
  name: 'listRules',
  method: 'GET',
  path: '/rules',
  summary: 'The model’s rules and the stubs, in the order in which they are tried',
  output: z.object({ rules: z.array(Rule) }),
  apply: (_, { web }) => ({ rules: web.rules.list() }),
});

const listPastAnswers = defineRoute({
  name: 'listPastAnswers',
  method: 'GET',
  path: '/rules/history',
  summary:
    'How the model and the stubs answered a bot, each time as a rule that would do the same. Oldest first',
  input: z.strictObject({ bot: z.string() }),
  output: z.object({ answers: z.array(PastAnswer) }),
  apply: ({ bot }, { web }) => ({ answers: web.history.list(bot) }),
});

const clearRule = defineRoute({
  name: 'clearRule',
  method: 'DELETE',
  path: '/rules/:id',
  summary: 'Clears a rule, and lets the calls that it keeps waiting go on',
  params: z.object({ id: NumericId }),
  apply({ id }, { web }) {
    if (web.rules.clear((rule) => rule.id === id) === 0)
      fail('unknown_fault', `There is no rule ${id} to clear.`, 'It may be used up, or be the config’s.');
  },
});

const clearRules = defineRoute({
  name: 'clearRules',
  method: 'DELETE',
  path: '/rules',
  summary: 'Clears all rules but the config’s, or those of a bot or a service',
  input: z.strictObject({ bot: z.string().optional(), service: z.enum(['model', 'http']).optional() }),
  output: z.object({ cleared: z.int() }),
  apply({ bot, service }, { web, workspace }) {
    const name = bot && (workspace.bot(bot).runsIn ?? bot);
    const isWanted = (rule: Rule) =>
      rule.bot === (name ?? rule.bot) && rule.service === (service ?? rule.service);
    return { cleared: web.rules.clear(isWanted) };
  },
});

const http = botStep({
  name: 'http',
  aliases: ['stub'],
  main: 'url',
  fields: fields('Answers the bot’s calls to a URL.', { ...HttpRuleFields.shape, optional }).superRefine(
    checkRule,
  ),
  timing: 'aside',
  describe: (rule) => `stubs ${rule.url}: ${describeRule(rule)}`,
  perform: (rule, { call, bot }) => call(stubHttp, { bot, ...ruleOf(rule) }),
});

const clearModel = botStep({
  name: 'clear model',
  fields: fields('Clears the rules of all "model" steps. A call that hangs is answered.', {}),
  timing: 'aside',
  describe: () => 'clears the model’s rules',
  perform: (_, { call, bot }) => call(clearRules, { bot, service: 'model' }),
});

const clearHttp = botStep({
  name: 'clear http',
  fields: fields('Clears the stubs of all "http" steps. A call that hangs is answered.', {}),
  timing: 'aside',
  describe: () => 'clears the stubs',
  perform: (_, { call, bot }) => call(clearRules, { bot, service: 'http' }),
});

export const rules = defineAction({
  routes: [stubHttp, listRules, listPastAnswers, clearRule, clearRules],
  steps: [http, clearModel, clearHttp],
});
