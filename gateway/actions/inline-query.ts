import { z } from 'zod';
import { Message } from '../core/message.ts';
import { defineAction } from './action.ts';
import { Acting, actorIn, ById, defineRoute } from './route.ts';

const askInline = defineRoute({
  name: 'askInline',
  method: 'POST',
  path: '/threads/:id/inline',
  summary: 'Types an inline query. The bot’s answer comes as an `inline-results` event',
  params: ById,
  input: Acting.extend({ query: z.string().max(256) }),
  output: z.object({ queryId: z.string() }),
  apply({ query, ...input }, { core }) {
    const { thread, user } = actorIn(core, input);
    return { queryId: core.inlineQueries.ask(thread, user, query) };
  },
});

const chooseInline = defineRoute({
  name: 'chooseInline',
  method: 'POST',
  path: '/threads/:id/inline/:queryId',
  summary: 'Sends one of an inline query’s results',
  params: ById.extend({ queryId: z.string() }),
  input: z.strictObject({ resultId: z.string() }),
  output: Message,
  apply: ({ id, queryId, resultId }, { core }) =>
    core.inlineQueries.choose(core.threads.get(id), queryId, resultId),
});

export const inlineQuery = defineAction({ routes: [askInline, chooseInline] });
