import { requireCount, type Subject } from '../driver/matching.ts';
import { defineAction, expectation } from './action.ts';
import { fields, patience, Text, where } from './fields.ts';

const step = expectation({
  name: 'expect typing',
  main: 'action',
  fields: fields('Since the last action, the bot has shown that it is at work.', {
    action: Text.optional().describe('Such as typing, record_voice or upload_photo. By default, any.'),
    ...where,
    ...patience,
  }),
  async perform(expected, { participants, waiter }) {
    const { log, name } = await participants.observe(expected);
    const { action } = expected;
    const noun = action ? `sign of ${action}` : 'typing indicator';
    const subject: Subject<string> = {
      noun: [noun, noun],
      place: `to ${name}`,
      read: () => log.typing,
      readVersions: () => log.typing,
      missed: () => [],
      passes: (shown) => shown === (action ?? shown),
      textsOf: (shown) => [shown],
      show: (shown) => shown,
      explain: (all) => `It showed ${[...new Set(all)].join(' and ')}.`,
    };
    await requireCount(waiter, expected, subject);
  },
});

export const expectTyping = defineAction({ steps: [step] });
