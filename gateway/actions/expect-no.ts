import { z } from 'zod';
import { fail } from '../core/errors.ts';
import { describeSymptom, SYMPTOMS } from '../driver/symptoms.ts';
import { Unmet } from '../driver/waiter.ts';
import { quote } from '../driver/wording.ts';
import { defineAction, expectation } from './action.ts';
import { fields, patience, where } from './fields.ts';

const none = expectation({
  name: 'expect no',
  main: 'symptom',
  fields: fields('The bot finishes, and the last action in the chat has not gone wrong in this way.', {
    symptom: z.enum(SYMPTOMS),
    early: z.boolean().optional().describe('Nor has any earlier action, in any chat.'),
    ...where,
    ...patience,
  }),
  async perform({ symptom, early, ...step }, { participants, exchanges, waiter, requestOf }) {
    const chat = await participants.observe(step);
    const exchange =
      exchanges.latestIn(chat) ??
      fail(
        'scenario_invalid',
        `${chat.userName} has done nothing yet.`,
        'Put a "say" or a "press" before this step.',
      );
    async function describe(): Promise<string | undefined> {
      for (const each of early ? exchanges.all : [exchange]) {
        const found = await describeSymptom(symptom, each, requestOf);
        if (found) return early ? `after ${quote(each.text)} ${found}` : found;
      }
      return undefined;
    }
    // An update that fails may be delivered again for days, so the bot would never finish.
    const mayRepeat = symptom === 'webhook-error' || symptom === 'thrown-error';
    const ending = await waiter.forEnd(mayRepeat ? describe : undefined, step);
    const found = ending === 'crashed' ? waiter.explain(ending) : await describe();
    // A bot that sends on a schedule never finishes, and the whole run is no less known for that.
    const why =
      found ?? (ending === 'timed-out' && !early ? waiter.explainUnfinished(ending, step) : undefined);
    if (why) throw new Unmet(`Expected no ${symptom}, but ${why}.`, `no ${symptom}`, why);
    chat.log.onJudged();
  },
});

export const expectNo = defineAction({ steps: [none] });
