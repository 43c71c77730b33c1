import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { isViewOnce } from '../core/forms.ts';
import { senderOf } from '../core/membership.ts';
import { Message } from '../core/message.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { Acting, ByMessage, defineRoute, targetIn } from './route.ts';
import { find, on, ownMessage, refUnlessOwnLast } from './targets.ts';

const route = defineRoute({
  name: 'editMessage',
  method: 'POST',
  path: '/threads/:id/messages/:messageId/edit',
  summary: 'Edits the user’s own text or caption',
  params: ByMessage,
  input: Acting.extend({ text: z.string() }),
  output: Message,
  apply({ text, ...input }, { core }) {
    const { thread, user, message: target } = targetIn(core, input);
    const { id: messageId, role, service, media } = target;
    core.speakers.requireMayWrite(thread, user, 'send_messages');
    const isFinal = isViewOnce(target) || target.form === 'status';
    const hasText = !isFinal && (!media || media.file || media.url);
    if (role !== 'user' || senderOf(thread, target) !== user || service || target.postId || !hasText)
      refuse('That message cannot be edited.', 'Edit one of the user’s own texts or captions.');
    // An update that is still queued must show the message as it was.
    const { text: old, spans, isTextless, editedAt, revisions: earlier = [] } = target;
    const revisions = [...earlier, { text: old, spans, isTextless, editedAt }];
    const event = { kind: 'edit', messageId, revision: revisions.length } as const;
    const along = core.speakers.act(thread, { kind: 'edit', user, messageId }, [event]);
    core.threads.edit(target, { text, spans: [], revisions }, along);
    return target;
  },
});

export const edit = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'edit',
      main: 'text',
      fields: fields('A user edits a message, by default their last.', { text: Text, message, ...where }),
      prompt: () => 'an edit',
      describe: (_, userName) => `${userName} edits the message`,
      perform: async ({ text, message: ref }, chat, { call, waiter }) =>
        call(route, { ...on(chat, await find(waiter, chat, ref, ownMessage(chat))), text }),
    }),
  ],
  export: {
    act(act, context) {
      const target = act.kind === 'edit' && context.message(act.messageId ?? 0);
      if (!target) return undefined;
      const { text } = target.revisions?.[context.timesDone(act)] ?? target;
      return { do: 'edit', text, message: refUnlessOwnLast(act, context) };
    },
  },
});
