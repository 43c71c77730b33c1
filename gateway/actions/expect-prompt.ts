import { z } from 'zod';
import { ModelCallKind } from '../config/rules.ts';
import { textTester } from '../driver/patterns.ts';
import { Unmet } from '../driver/waiter.ts';
import { quote } from '../driver/wording.ts';
import type { ModelCall } from '../services/model/log.ts';
import { Turn } from '../services/model/prompt.ts';
import { defineAction, expectation } from './action.ts';
import { fields, Part, patience } from './fields.ts';
import { listModelCalls } from './model.ts';

const SHOWN_TURNS = 20;
const SHOWN_LENGTH = 300;

const Parts = z.union([Part, z.array(Part).min(1, 'is empty')]).optional();

const show = ({ prompt }: ModelCall) =>
  [
    ...(prompt.length > SHOWN_TURNS ? [`(${prompt.length - SHOWN_TURNS} earlier turns)`] : []),
    ...prompt.slice(-SHOWN_TURNS).map(({ role, text }) => `${role}: ${quote(text, SHOWN_LENGTH)}`),
  ].join('\n');

const step = expectation({
  name: 'expect prompt',
  aliases: ['expect model'],
  main: 'text',
  fields: fields('Since the last action, the bot has called its model with such a prompt.', {
    text: Parts.describe('Texts, or /patterns/, that one prompt holds.'),
    not: Parts.describe('Texts, or /patterns/, that no prompt holds. This waits until the bot has finished.'),
    role: Turn.shape.role.optional().describe('Looks only at the turns of this role.'),
    call: ModelCallKind.optional().describe('The kind of call. The default is "chat".'),
    ...patience,
  }),
  async perform(given, { call, waiter, bot, causedAt }) {
    const { role, call: kind = 'chat' } = given;
    const testsOf = (parts: string | string[] = []) =>
      [parts].flat().map((text) => {
        const test = textTester({ text });
        const isIn = ({ prompt }: ModelCall) =>
          prompt.some((turn) => turn.role === (role ?? turn.role) && test(turn.text));
        return { text, isIn };
      });
    const [wanted, unwanted] = [testsOf(given.text), testsOf(given.not)];
    const calls: ModelCall[] = [];
    let after = 0;
    async function look(): Promise<void> {
      for (;;) {
        const { calls: latest } = await call(listModelCalls, { bot, after, since: causedAt, masked: false });
        if (latest.length === 0) return;
        after = latest.at(-1)!.id;
        calls.push(...latest.filter(({ method }) => method === kind));
      }
    }
    const isMet = () => calls.some((each) => wanted.every(({ isIn }) => isIn(each)));
    const breach = () => unwanted.find(({ isIn }) => calls.some(isIn));
    const where = role ? ` in a turn of the ${role}` : '';
    const unmet = (expected: string, but: string, shown?: ModelCall) => {
      const prompt = shown ? show(shown) : '(nothing)';
      const listing = shown ? ` It was:\n${prompt.replace(/^/gm, '  ')}` : '';
      return new Unmet(`Expected ${expected}${where}, but ${but}.${listing}`, expected, prompt);
    };

    let ending = await waiter.forOutput(async () => (await look(), isMet() || breach()), given);
    if (ending === 'met' && unwanted.length > 0 && !breach())
      ending = await waiter.forEnd(async () => (await look(), breach()), given);
    const found = breach();
    if (found) throw unmet(`no prompt with ${quote(found.text)}`, 'one had it', calls.find(found.isIn));
    if (isMet()) {
      if (ending === 'met' || ending === 'finished') return;
      throw unmet('no more prompts', waiter.explainUnfinished(ending, given));
    }
    const last = calls.at(-1);
    const lacked = wanted.filter(({ isIn }) => !last || !isIn(last)).map(({ text }) => quote(text));
    const expected = lacked.length > 0 ? `a prompt with ${lacked.join(' and ')}` : 'a call to the model';
    throw unmet(expected, last ? 'the last prompt lacked that' : waiter.explain(ending, given), last);
  },
});

export const expectPrompt = defineAction({ steps: [step] });
