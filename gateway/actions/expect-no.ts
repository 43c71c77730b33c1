import { z } from 'zod';
import { fail } from '../core/errors.ts';
import { describeSymptom, SYMPTOMS } from '../driver/symptoms.ts';
import { Unmet } from '../driver/waiter.ts';
import { defineAction, expectation } from './action.ts';
import { fields, patience, where } from './fields.ts';

const none = expectation({
  name: 'expect no',
  main: 'symptom',
  fields: fields('The bot finishes, and the last action in the chat has not gone wrong in this way.', {
    symptom: z.enum(SYMPTOMS),
    ...where,
    ...patience,
  }),
  async perform({ symptom, ...step }, { participants, exchanges, waiter, requestOf }) {
    const chat = await participants.observe(step);
    const exchange =
      exchanges.latestIn(chat) ??
      fail(
        'scenario_invalid',
        `${chat.userName} has done nothing yet.`,
        'Put a "say" or a "press" before this step.',
      );
    const describe = () => describeSymptom(symptom, exchange, requestOf);
    // A webhook that fails is posted again for days, so the bot would never finish.
    const ending = await waiter.forEnd(symptom === 'webhook-error' ? describe : undefined, step);
    const found = ending === 'crashed' ? waiter.explain(ending) : await describe();
    const why = found ?? (ending === 'timed-out' ? waiter.explainUnfinished(ending, step) : undefined);
    if (why) throw new Unmet(`Expected no ${symptom}, but ${why}.`, `no ${symptom}`, why);
    chat.log.onJudged();
  },
});

export const expectNo = defineAction({ steps: [none] });
