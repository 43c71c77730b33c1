import { z } from 'zod';
import { Message } from '../core/message.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, where } from './fields.ts';
import { ById, defineRoute, threadWith } from './route.ts';

const Type = z
  .string()
  .regex(/^[a-z_]{1,40}$/, 'must be a word in lower case, such as poll')
  .describe('What the user sent. By default, a poll.');

const route = defineRoute({
  name: 'sendUnsupported',
  method: 'POST',
  path: '/threads/:id/unsupported',
  summary: 'Sends something that reaches the bot only as an `unsupported` message',
  params: ById,
  input: z.strictObject({ type: Type.default('poll') }),
  output: Message,
  apply({ id, type }, { core }) {
    const thread = threadWith(core, id, 'unsupportedMessages', 'unsupported messages');
    const text = `[${type.replaceAll('_', ' ')}]`;
    return { ...core.speakers.say(thread, thread.user, { text, unsupported: type }) };
  },
});

export const sayUnsupported = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'say unsupported',
      main: 'type',
      fields: fields('A user sends something that the platform passes on without its content.', {
        type: Type.optional(),
        ...where,
      }),
      prompt: () => 'an unsupported message',
      perform: ({ type }, { id }, { call }) => call(route, { id, type }),
    }),
  ],
  export: {
    message: ({ unsupported, poll }) =>
      unsupported && !poll ? { do: 'say unsupported', type: unsupported } : undefined,
  },
});
