import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { Group } from '../core/group.ts';
import { Platform } from '../core/model.ts';
import { botStep, defineAction } from './action.ts';
import { fields, Text } from './fields.ts';
import { defineRoute } from './route.ts';

const route = defineRoute({
  name: 'createGroup',
  method: 'POST',
  path: '/groups',
  summary: 'Opens a group with the bot in it. The first user is its creator',
  input: z.strictObject({
    bot: z.string(),
    platform: Platform,
    title: z.string().trim().min(1).max(128),
    users: z.tuple([z.string()], z.string()),
    kind: Group.shape.kind.default('supergroup'),
    isForum: z.boolean().default(false),
    botIsAdmin: z.boolean().default(false),
  }),
  output: z.object({ threadId: z.string() }),
  apply({ bot, platform, botIsAdmin, ...group }, { core, workspace }) {
    for (const key of group.users) workspace.user(key);
    if (group.isForum && group.kind !== 'supergroup')
      refuse('Only a supergroup can be a forum.', 'Leave out "kind".');
    const membership = { status: botIsAdmin ? 'administrator' : 'member' } as const;
    return { threadId: core.groups.create(workspace.inbox(bot, platform), { ...group, bot: membership }).id };
  },
});

export const newGroup = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'new group',
      main: 'title',
      fields: fields('Opens a group with the bot in it.', {
        title: Text,
        users: z
          .array(Text)
          .min(1, 'is empty')
          .optional()
          .describe('The first is its creator. By default, all the users.'),
        kind: Group.shape.kind.optional(),
        isForum: z.boolean().optional(),
        botIsAdmin: z.boolean().optional(),
      }),
      timing: 'aside',
      async perform({ title, users, kind, isForum, botIsAdmin }, { call, participants, bot, platform }) {
        const [creator = '', ...others] = users ?? participants.keys;
        // Each has a private chat from here on, so that a "new chat" leaves it for a new account.
        for (const as of [creator, ...others]) await participants.chatOf({ as });
        const group = { bot, platform, title, kind, isForum, botIsAdmin };
        const { threadId } = await call(route, { ...group, users: [creator, ...others] });
        participants.current = participants.addTitled(threadId, title, creator);
      },
    }),
  ],
});
