import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { quote } from '../driver/wording.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { Acting, ByMessage, defineRoute, targetIn } from './route.ts';
import { findNewest, on } from './targets.ts';

const route = defineRoute({
  name: 'tickTask',
  method: 'POST',
  path: '/threads/:id/messages/:messageId/tick',
  summary: 'Marks a task of a checklist as done, or as not done',
  params: ByMessage,
  input: Acting.extend({ taskId: z.int(), isDone: z.boolean().default(true) }),
  apply({ taskId, isDone, ...input }, { core }) {
    const { thread, user, message: target } = targetIn(core, input);
    const { speakers, threads, clock, directory } = core;
    speakers.requirePresent(thread, user);
    const checklist = target.checklist ?? refuse('That message is not a checklist.', 'Use the id of one.');
    const task =
      checklist.tasks.find(({ id }) => id === taskId) ??
      refuse('The checklist has no such task.', 'Use the id of one.');
    if (user === thread.user && !checklist.othersCanTick)
      refuse(
        'Only the account’s owner may mark these tasks.',
        'Have the bot set others_can_mark_tasks_as_done.',
      );
    if (task.done.length > 0 === isDone) return;
    const done = isDone ? [{ user, at: clock.now() }] : [];
    const tasks = checklist.tasks.map((other) => (other === task ? { ...task, done } : other));
    const act = { kind: 'tick', user, messageId: target.id, task: task.text, isDone };
    threads.amend(target, { checklist: { ...checklist, tasks } }, speakers.act(thread, act));
    const text = `${directory.nameOf(user)} marked “${task.text}” as ${isDone ? 'done' : 'not done'}`;
    threads.recordService(
      thread,
      { text, service: { kind: 'other' }, replyTo: target.id, ticked: { taskId, isDone } },
      user,
    );
  },
});

export const tick = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'tick',
      main: 'task',
      fields: fields('A user marks a task, by default in the newest checklist that has it.', {
        task: Text,
        isDone: z.boolean().optional().describe('With false, the mark is taken back.'),
        message,
        ...where,
      }),
      timing: 'follow-up',
      prompt: ({ task }) => `a mark on ${quote(task)}`,
      async perform({ task, isDone, message: ref }, chat, { call, waiter }) {
        const isIt = ({ text }: { text: string }) => text === task;
        const target = await findNewest(waiter, chat, ref, {
          description: `a checklist with the task ${quote(task)}`,
          test: ({ checklist }) => checklist?.tasks.some(isIt) ?? false,
        });
        await call(route, {
          ...on(chat, target),
          taskId: target.checklist?.tasks.find(isIt)?.id ?? 0,
          isDone,
        });
      },
    }),
  ],
  export: {
    act(act, context) {
      const details = detailsOf(act, 'tick', { messageId: z.int(), task: z.string(), isDone: z.boolean() });
      if (!details) return undefined;
      const { task, isDone, messageId } = details;
      return { do: 'tick', task, isDone: isDone ? undefined : false, message: context.refOf(messageId) };
    },
  },
});
