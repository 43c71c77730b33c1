import { z } from 'zod';
import { botStep, defineAction } from './action.ts';
import { fields } from './fields.ts';
import { ByName, defineRoute } from './route.ts';

const route = defineRoute({
  name: 'purgeQueue',
  method: 'DELETE',
  path: '/bots/:name/queue',
  summary: 'Drops every event that a bot has not confirmed',
  params: ByName,
  output: z.object({ dropped: z.int() }),
  apply({ name }, { core: { deliveries }, workspace }) {
    const { platforms } = workspace.bot(name);
    const dropped = deliveries.total(name);
    for (const platform of platforms) deliveries.dropAllButNewest({ bot: name, platform }, 0);
    return { dropped: dropped - deliveries.total(name) };
  },
});

export const purge = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'purge',
      fields: fields('Drops every event that the bot has not confirmed.', {}),
      timing: 'interruption',
      describe: () => 'empties the bot’s queue',
      perform: (_, { call, bot }) => call(route, { name: bot }),
    }),
  ],
});
