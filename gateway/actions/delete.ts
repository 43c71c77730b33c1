import { refuse } from '../core/errors.ts';
import { hasRight, senderOf } from '../core/membership.ts';
import { rulesOf } from '../core/platform.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, message, where } from './fields.ts';
import { Acting, ByMessage, defineRoute, targetIn } from './route.ts';
import { find, on, ownMessage, refUnlessOwnLast } from './targets.ts';

const route = defineRoute({
  name: 'deleteMessage',
  method: 'DELETE',
  path: '/threads/:id/messages/:messageId',
  summary: 'Deletes a message on the platform. The record keeps it',
  params: ByMessage,
  input: Acting,
  apply(input, { core }) {
    const { thread, user, message: target } = targetIn(core, input);
    const { speakers, threads, platforms } = core;
    const isOwn = target.role === 'user' && senderOf(thread, target) === user;
    if (thread.group && !isOwn && !hasRight(speakers.requirePresent(thread, user), 'delete_messages')) {
      refuse(
        'Only an administrator can delete someone else’s message.',
        'Act as one who has the right delete_messages.',
      );
    }
    // Deleting the bot's message in a private chat only hides it, so the bot is never told of that.
    const isTold =
      rulesOf(platforms, thread.platform).tellsOfDeletions && (isOwn || thread.group) && !target.service;
    const details = { user, messageId: target.id };
    const events = isTold ? [{ kind: 'deletion', ...details } as const] : [];
    threads.amend(target, { isDeleted: true }, speakers.act(thread, { kind: 'delete', ...details }, events));
  },
});

export const remove = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'delete',
      main: 'message',
      fields: fields('A user deletes a message, by default their last.', { message, ...where }),
      prompt: () => 'a deletion',
      describe: (_, userName) => `${userName} deletes the message`,
      perform: async ({ message: ref }, chat, { call, waiter }) =>
        call(route, on(chat, await find(waiter, chat, ref, ownMessage(chat)))),
    }),
  ],
  export: {
    act: (act, context) =>
      act.kind === 'delete' ? { do: 'delete', message: refUnlessOwnLast(act, context) } : undefined,
  },
});
