import { z } from 'zod';
import { ByMessage, defineRoute } from '../../actions/route.ts';
import { refuse } from '../../core/errors.ts';
import { Rewind } from '../rewinds.ts';

export const REWIND_ROUTES = [
  defineRoute({
    name: 'rewind',
    method: 'POST',
    path: '/threads/:id/messages/:messageId/rewind',
    summary:
      'Starts the bot from clean files, and replays the chat in a new thread, up to and including a user’s message',
    params: ByMessage,
    input: z.strictObject({
      wait: z
        .boolean()
        .default(true)
        .describe('With false, it answers at once. Each change comes as a `rewind` event.'),
    }),
    output: Rewind,
    async apply({ id, messageId, wait }, { rewinds }) {
      if (!rewinds) refuse('This gateway is for one run, and cannot rewind.', 'Use "threadlab serve".');
      const { rewind, ended } = await rewinds.begin(id, messageId);
      if (wait) await ended;
      return rewind;
    },
  }),
  defineRoute({
    name: 'getRewind',
    method: 'GET',
    path: '/rewind',
    summary: 'The rewind that is running, or else the latest',
    output: z.object({ rewind: Rewind.optional() }),
    apply: (_, { rewinds }) => ({ rewind: rewinds?.latest }),
  }),
  defineRoute({
    name: 'endRewind',
    method: 'DELETE',
    path: '/rewind',
    summary: 'Stops the rewind that is running, or else forgets the latest',
    output: z.object({ rewind: Rewind.optional() }),
    async apply(_, { rewinds }) {
      await rewinds?.end();
      return { rewind: rewinds?.latest };
    },
  }),
];
