import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { FlowAnswers } from '../core/flow-answers.ts';
import type { Message } from '../core/message.ts';
import { fold } from '../driver/patterns.ts';
import { Unmet } from '../driver/waiter.ts';
import { quote } from '../driver/wording.ts';
import { FlowMove, FlowProgress } from '../platforms/shared/flow-screens.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { ByMessage, defineRoute, type Services } from './route.ts';
import { findNewest, refUnlessNewest } from './targets.ts';

function flowAt({ id, messageId }: z.infer<typeof ByMessage>, { core: { threads }, wires }: Services) {
  const thread = threads.get(id);
  return (
    wires[thread.platform].flowOf?.(thread, threads.message(thread, messageId)) ??
    refuse(`There are no flows on ${thread.platform}.`, 'Choose a message that has a flow’s button.')
  );
}

const ON_FLOW = { method: 'POST', params: ByMessage, output: FlowProgress } as const;

const openFlow = defineRoute({
  ...ON_FLOW,
  name: 'openFlow',
  path: '/threads/:id/messages/:messageId/flow/open',
  summary: 'Opens the flow that a message offers, and gives its first screen',
  apply: (input, services) => flowAt(input, services).open(),
});

const moveInFlow = defineRoute({
  ...ON_FLOW,
  name: 'moveInFlow',
  path: '/threads/:id/messages/:messageId/flow/move',
  summary: 'Answers fields on a flow’s screen, and presses something on it',
  input: FlowMove,
  apply: (input, services) => flowAt(input, services).move(input),
});

const submitFlow = defineRoute({
  ...ON_FLOW,
  name: 'submitFlow',
  path: '/threads/:id/messages/:messageId/flow/submit',
  summary: 'Opens a flow, and goes through its screens to the end',
  input: FlowAnswers.strict(),
  apply: ({ answers, links, ...input }, services) => flowAt(input, services).submit({ answers, links }),
});

const WITH_FLOW = {
  description: 'a message with a flow',
  test: ({ buttons = [] }: Message) => buttons.flat().some(({ asks }) => asks === 'flow'),
};

function linesOf({ screen, error }: FlowProgress): string {
  const items = (screen?.items ?? []).flatMap((item) =>
    item.kind === 'field'
      ? [item.label, item.hint, item.value, item.error, ...(item.options ?? []).map(({ title }) => title)]
      : item.label,
  );
  return [screen?.title, ...items, error].filter(Boolean).join('\n') || '(nothing)';
}

function miss(expected: string, why: string, progress: FlowProgress): never {
  throw new Unmet(`Expected ${expected}, but ${why}`, expected, linesOf(progress));
}

const open = chatStep({
  name: 'open flow',
  main: 'shows',
  fields: fields('A user opens a flow, by default the newest, and leaves it unsent.', {
    shows: Text.optional().describe('A text that its first screen must hold.'),
    message,
    ...where,
  }),
  timing: 'follow-up',
  describe: (_, userName) => `${userName} opens a flow`,
  async perform({ shows, message: ref }, chat, { call, waiter }) {
    const { id: messageId } = await findNewest(waiter, chat, ref, WITH_FLOW);
    const progress = await call(openFlow, { id: chat.id, messageId });
    if (progress.error) miss('the flow to open', `it stopped: ${progress.error}`, progress);
    if (shows === undefined || (progress.screen && fold(linesOf(progress)).includes(fold(shows)))) return;
    const why = progress.screen ? 'it does not.' : 'it has no screens. List it in "flows" in threadlab.json.';
    miss(`the flow to show ${quote(shows)}`, why, progress);
  },
});

const submit = chatStep({
  name: 'submit flow',
  fields: fields('A user fills in a flow, by default the newest, and sends it.', {
    ...FlowAnswers.shape,
    error: Text.optional().describe('The flow must stop with an error that holds this text.'),
    message,
    ...where,
  }),
  timing: 'follow-up',
  prompt: ({ error }) => (error ? undefined : 'a flow’s response'),
  async perform({ answers, links, error: wanted, message: ref }, chat, { call, waiter }) {
    const { id: messageId } = await findNewest(waiter, chat, ref, WITH_FLOW);
    const progress = await call(submitFlow, { id: chat.id, messageId, answers, links });
    const { error } = progress;
    if (wanted === undefined ? progress.sent : error && fold(error).includes(fold(wanted))) return;
    const expected = wanted === undefined ? 'the flow to be sent' : `the flow to stop with ${quote(wanted)}`;
    miss(expected, error ? `it stopped: ${error}` : 'it was sent.', progress);
  },
});

export const flow = defineAction({
  routes: [openFlow, moveInFlow, submitFlow],
  steps: [open, submit],
  export: {
    message({ flow: given, replyTo = 0 }, context) {
      return given && { do: 'submit flow', ...given, message: refUnlessNewest(replyTo, context) };
    },
  },
});
