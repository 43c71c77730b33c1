import { z } from 'zod';
import { defineRoute } from '../../actions/route.ts';

const MAX_LISTED_FILES = 500;

export const COPY_ROUTES = [
  defineRoute({
    name: 'getCopy',
    method: 'GET',
    path: '/copy',
    summary: 'Where the bots’ copy of the project is, and what they have written in it',
    output: z.object({
      base: z
        .string()
        .optional()
        .describe('A path in the copy is this, followed by your own. It is absent if no bot runs in a copy.'),
      written: z.array(
        z.object({
          path: z.string().describe('Where you have the file, or would have it.'),
          copyPath: z.string(),
          change: z.enum(['created', 'changed', 'deleted']),
        }),
      ),
      hasMore: z.boolean().describe(`Whether they have written more than ${MAX_LISTED_FILES} files.`),
    }),
    apply: (_, { files }) => files.describe(MAX_LISTED_FILES),
  }),
  defineRoute({
    name: 'resetCopy',
    method: 'POST',
    path: '/copy/reset',
    summary:
      'Throws away what the bots have written. Answers once those that were running are connected again',
    async apply(_, { files, supervisor }) {
      const names = files.bots.map(({ name }) => name);
      const running = names.filter((name) => supervisor.bot(name).hasProcess);
      await Promise.all(names.map((name) => supervisor.stop(name, 'SIGTERM')));
      files.reset();
      await Promise.all(running.map((name) => supervisor.start(name)));
    },
  }),
];
