import { z } from 'zod';
import { Message } from '../core/message.ts';
import { quote } from '../driver/wording.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, Text, where } from './fields.ts';
import { ById, defineRoute, threadWith } from './route.ts';

const TemplateButton = {
  button: Text.describe('Its label.'),
  payload: Text.max(1000)
    .optional()
    .describe('By default, that of the chat’s newest button with this label, or else the label.'),
};

const route = defineRoute({
  name: 'pressTemplateButton',
  method: 'POST',
  path: '/threads/:id/template-button',
  summary: 'Presses a template’s quick reply, which then reaches the bot with no `context`',
  params: ById,
  input: z.strictObject(TemplateButton),
  output: Message,
  apply({ id, button, payload }, { core }) {
    const thread = threadWith(core, id, 'templates', 'templates');
    const shown = core.ledger.state.history(id).flatMap(({ buttons = [] }) => buttons.flat());
    const pressed = payload ?? shown.findLast(({ text }) => text === button)?.data ?? button;
    return { ...core.speakers.say(thread, thread.user, { text: button, pressed }) };
  },
});

export const pressTemplate = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'press template',
      main: 'button',
      fields: fields(
        'A user presses a template’s quick reply, and the bot is not told under which message. It need not have sent one.',
        { ...TemplateButton, ...where },
      ),
      prompt: ({ button }) => `a press of ${quote(button)}`,
      perform: ({ button, payload }, { id }, { call }) => call(route, { id, button, payload }),
    }),
  ],
  export: {
    message: ({ pressed, replyTo, text }) =>
      pressed === undefined || replyTo !== undefined
        ? undefined
        : { do: 'press template', button: text, payload: pressed },
  },
});
