import { z } from 'zod';
import { clearThread } from '../core/erasure.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, where } from './fields.ts';
import { ById, defineRoute } from './route.ts';

const route = defineRoute({
  name: 'resetThread',
  method: 'POST',
  path: '/threads/:id/reset',
  summary: 'Ends the session. Only `keepHistory: false` also clears the thread',
  params: ById,
  input: z.strictObject({ keepHistory: z.boolean().default(true) }),
  apply({ id, keepHistory }, { core: { threads, speakers, ledger }, workspace }) {
    const thread = threads.get(id);
    const text = workspace.resetCommandOf(thread.bot);
    if (text !== undefined) speakers.requireMayWrite(thread, thread.user, 'send_messages');
    if (!keepHistory) clearThread(ledger, thread);
    threads.reset(thread, text !== undefined || workspace.findBot(thread.bot)?.handler !== undefined);
    if (text !== undefined) speakers.say(thread, thread.user, { text });
  },
});

export const reset = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'reset',
      main: 'as',
      fields: fields('Ends the session.', { keepHistory: z.boolean().optional(), ...where }),
      prompt: () => 'a reset',
      describe: (_, userName) => `${userName} resets the session`,
      perform: ({ keepHistory }, { id }, { call }) => call(route, { id, keepHistory }),
    }),
  ],
  export: { marker: ({ kind }) => (kind === 'reset' ? { do: 'reset' } : undefined) },
});
