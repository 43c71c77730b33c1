import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { isGroup } from '../core/groups.ts';
import { appsWith, PLATFORMS } from '../platforms/registry.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute } from './route.ts';

const route = defineRoute({
  name: 'upgradeGroup',
  method: 'POST',
  path: '/threads/:id/upgrade',
  summary: 'Makes a basic group a supergroup, which is a new thread with another address',
  params: ById,
  input: Acting,
  output: z.object({ threadId: z.string() }),
  apply(input, { core }) {
    const { thread, user } = actorIn(core, input);
    const { title, capabilities } = PLATFORMS[thread.platform];
    if (!capabilities.groupUpgrades)
      refuse(`${title} has no supergroups.`, `Use a group on ${appsWith('groupUpgrades')}.`);
    if (!isGroup(thread) || thread.group.kind !== 'group' || thread.group.business)
      refuse('Only a basic group can be upgraded.', 'Create one with the kind "group".');
    if (core.speakers.requirePresent(thread, user).status !== 'creator')
      refuse(`${user} did not create the group, and so cannot upgrade it.`, `Act as ${thread.user}.`);
    return { threadId: core.groups.upgrade(thread, user).id };
  },
});

export const upgrade = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'upgrade',
      main: 'in',
      fields: fields('A basic group becomes a supergroup, with another id. "in" then names that.', where),
      prompt: () => 'the group’s upgrade',
      describe: (_, userName) => `${userName} upgrades the group to a supergroup`,
      async perform(_, { id, user, name }, { call, participants }) {
        const { threadId } = await call(route, { id, user });
        participants.current = participants.addTitled(threadId, name, user);
      },
    }),
  ],
  export: { act: ({ kind }) => (kind === 'upgrade' ? { do: 'upgrade' } : undefined) },
});
