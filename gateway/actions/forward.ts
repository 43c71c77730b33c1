import { z } from 'zod';
import type { Core } from '../core/core.ts';
import { fail, refuse } from '../core/errors.ts';
import { isViewOnce } from '../core/forms.ts';
import { senderOf } from '../core/membership.ts';
import { Message } from '../core/message.ts';
import { rulesOf } from '../core/platform.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute } from './route.ts';
import { find } from './targets.ts';

/** A forward on a platform that has no rules of its own for one. */
function plainForward({ threads }: Core, original: Message) {
  const { text, isTextless, media, location, contact, role, author, forwardedFrom = author } = original;
  const hasNoContent = media && !(media.file ?? location ?? contact);
  if (isViewOnce(original)) return undefined;
  if (original.service || original.poll || original.unsupported || original.flow || hasNoContent)
    return undefined;
  const sender = role === 'user' ? senderOf(threads.get(original.threadId), original) : undefined;
  const originUser = original.originUser ?? sender;
  return { text: isTextless ? '' : text, media, location, contact, forwardedFrom, originUser };
}

const route = defineRoute({
  name: 'forwardMessage',
  method: 'POST',
  path: '/threads/:id/forwards',
  summary: 'Forwards to this thread a message from any chat that the user is in',
  params: ById,
  input: Acting.extend({ messageId: z.int(), topicId: z.int().optional() }),
  output: Message,
  apply({ messageId, topicId, ...input }, { core }) {
    const { thread, user } = actorIn(core, input);
    const original = core.ledger.state.findMessage(messageId);
    if (!original || original.isDeleted)
      return fail('unknown_message', `There is no message ${messageId}.`, 'Use an id from a history.');
    const source = core.threads.get(original.threadId);
    if (source.platform !== thread.platform)
      refuse('That message is on another platform.', 'Forward one from the same platform.');
    core.speakers.requirePresent(source, user);
    const { forwardOf = () => plainForward(core, original) } = rulesOf(core.platforms, thread.platform);
    const draft =
      forwardOf(original) ??
      refuse('That message cannot be forwarded.', 'Choose an ordinary one that is not protected.');
    return { ...core.speakers.say(thread, user, { ...draft, topicId, forwardOf: messageId }) };
  },
});

export const forward = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'forward',
      main: 'message',
      fields: fields('A user forwards a message, by default the newest, to the chat that the step is in.', {
        message,
        from: Text.optional().describe(
          'The title of the chat that has it, or the key of the user for theirs.',
        ),
        ...where,
      }),
      timing: 'follow-up',
      prompt: () => 'a forward',
      async perform({ message: ref, from }, chat, { call, waiter, participants }) {
        const isUser = from !== undefined && participants.keys.includes(from);
        const source = from ? await participants.chatOf(isUser ? { as: from } : { in: from }) : chat;
        const usual = { description: 'a message', test: ({ service }: Message) => !service };
        const { id: messageId } = await find(waiter, source, ref, usual);
        await call(route, { id: chat.id, user: chat.user, messageId });
      },
    }),
  ],
  export: {
    // One from another chat is left to `say`, which holds its content.
    message: ({ forwardOf = 0, threadId }, context) =>
      context.message(forwardOf)?.threadId === threadId
        ? { do: 'forward', message: context.refOf(forwardOf) }
        : undefined,
  },
});
