import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { isAdmin, isAllowed } from '../core/membership.ts';
import { rulesOf } from '../core/platform.ts';
import { isFromBot } from '../driver/chat-log.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { Acting, ByMessage, defineRoute, targetIn } from './route.ts';
import { ANY_MESSAGE, find, on } from './targets.ts';

const route = defineRoute({
  name: 'react',
  method: 'POST',
  path: '/threads/:id/messages/:messageId/react',
  summary: 'Sets the user’s reaction, or without an emoji takes it back',
  params: ByMessage,
  input: Acting.extend({ emoji: z.emoji('is not an emoji').max(32).optional() }),
  apply({ emoji, ...input }, { core }) {
    const { thread, user, message: target } = targetIn(core, input);
    const membership = core.speakers.requirePresent(thread, user);
    if (!isAdmin(membership) && !isAllowed(thread, membership, 'react_to_messages'))
      refuse(`${user} may not react here.`, 'Lift the restriction first.');
    const { reactions } = rulesOf(core.platforms, thread.platform);
    const to = reactions ? emoji?.replaceAll('\uFE0F', '') : emoji;
    if (to && reactions?.has(to) === false)
      refuse(`${thread.platform} has no reaction ${emoji}.`, 'Use one such as 👍, 🔥 or 🎉.');
    const from = target.reactions?.find((reaction) => reaction.user === user)?.emoji;
    if (from === to) return;
    const details = { user, messageId: target.id };
    const events = [{ kind: 'reaction', ...details, from, to } as const];
    core.threads.react(
      target,
      to,
      user,
      core.speakers.act(thread, { kind: 'react', ...details, emoji: to }, events),
    );
  },
});

export const react = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'react',
      main: 'emoji',
      fields: fields('A user reacts, by default to the bot’s last message, or else to their own.', {
        emoji: Text.optional().describe('Without it, the reaction is taken back.'),
        message,
        ...where,
      }),
      prompt: () => 'a reaction',
      describe: ({ emoji }, userName) =>
        `${userName} ${emoji ? `reacts with ${emoji}` : 'takes a reaction back'}`,
      async perform({ emoji, message: ref }, chat, { call, waiter }) {
        const hasAnswer = ref === undefined && [...chat.log.messages.values()].some(isFromBot);
        const usual = hasAnswer ? { ...ANY_MESSAGE, test: isFromBot } : ANY_MESSAGE;
        await call(route, { ...on(chat, await find(waiter, chat, ref, usual)), emoji });
      },
    }),
  ],
  export: {
    act(act, context) {
      const details = detailsOf(act, 'react', { messageId: z.int(), emoji: z.string().optional() });
      const target = details && context.message(details.messageId);
      if (!target) return undefined;
      const isUsual = isFromBot(target) && context.isNewest(target);
      return { do: 'react', emoji: details.emoji, message: isUsual ? undefined : context.refOf(target.id) };
    },
  },
});
