import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { quote } from '../driver/wording.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { Acting, ByMessage, defineRoute, targetIn } from './route.ts';
import { failToFind, findNewest, on } from './targets.ts';

const route = defineRoute({
  name: 'vote',
  method: 'POST',
  path: '/threads/:id/messages/:messageId/vote',
  summary: 'Votes in a poll, or with no options takes the vote back',
  params: ByMessage,
  input: Acting.extend({ options: z.array(z.int()) }),
  apply({ options: chosen, ...input }, { core }) {
    const { thread, user, message: target } = targetIn(core, input);
    const { speakers, ledger, clock } = core;
    speakers.requirePresent(thread, user);
    const poll = target.poll ?? refuse('That message is not a poll.', 'Use the id of one.');
    const options = [...new Set(chosen)].toSorted((a, b) => a - b);
    if (poll.isClosed || (poll.closesAt ?? Infinity) <= clock.now())
      refuse('The poll is closed.', 'Ask the bot for another.');
    if (options.some((index) => !poll.options[index]))
      refuse('The poll has no such option.', 'Count its options from 0.');
    if (options.length > 1 && !poll.allowsMultiple)
      refuse('The poll takes one answer.', 'Choose one option.');
    if (!poll.allowsRevoting && poll.options.some(({ voters }) => voters.includes(user)))
      refuse('A vote in this poll cannot be changed.', 'Vote as another user.');
    const counted = poll.options.map(({ text, voters }, index) => ({
      text,
      voters: [...voters.filter((voter) => voter !== user), ...(options.includes(index) ? [user] : [])],
    }));
    const voted = { kind: 'vote', messageId: target.id, user, options } as const;
    ledger.commit(
      { type: 'amend-message', id: target.id, fields: { poll: { ...poll, options: counted } } },
      ...speakers.act(thread, voted, [{ kind: 'tally', messageId: target.id }, voted]),
    );
  },
});

export const vote = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'vote',
      main: 'options',
      fields: fields('A user votes, by default in the newest poll.', {
        options: z.array(Text),
        message,
        ...where,
      }),
      timing: 'follow-up',
      prompt: () => 'a vote',
      describe: ({ options }, userName) =>
        `${userName} votes for ${options.map((text) => quote(text)).join(', ')}`,
      async perform({ options: wanted, message: ref }, chat, { call, waiter }) {
        const target = await findNewest(waiter, chat, ref, {
          description: 'a poll',
          test: ({ poll }) => !!poll,
        });
        const offered = target.poll?.options.map(({ text }) => text) ?? [];
        const missing = wanted.find((option) => !offered.includes(option));
        const listed = offered.map((text) => quote(text)).join(', ');
        if (missing) failToFind(chat, `a poll with the option ${quote(missing)}`, `it has ${listed}`);
        await call(route, { ...on(chat, target), options: wanted.map((text) => offered.indexOf(text)) });
      },
    }),
  ],
  export: {
    act(act, context) {
      const details = detailsOf(act, 'vote', { messageId: z.int(), options: z.array(z.int()) });
      if (!details) return undefined;
      const offered = context.message(details.messageId)?.poll?.options;
      const options = details.options.flatMap((index) => offered?.[index]?.text ?? []);
      return { do: 'vote', options, message: context.refOf(details.messageId) };
    },
  },
});
