import { z } from 'zod';
import { Platform } from '../core/model.ts';
import { botStep, defineAction } from './action.ts';
import { as, fields, Text } from './fields.ts';
import { defineRoute } from './route.ts';

export const Parties = z.strictObject({ bot: z.string(), platform: Platform, user: z.string() });
const Opened = z.object({ threadId: z.string() });

const mintThread = defineRoute({
  name: 'mintThread',
  method: 'POST',
  path: '/threads/mint',
  summary: 'New chat: a fresh account, unless the user’s is pinned or has had no private chat with the bot',
  input: Parties,
  output: Opened,
  apply: ({ bot, platform, user }, { core, workspace }) => ({
    threadId: core.threads.mint(workspace.inbox(bot, platform), workspace.user(user).key).id,
  }),
});

const openThread = defineRoute({
  name: 'openThread',
  method: 'POST',
  path: '/threads/open',
  summary: 'The user’s present chat with a bot, empty or not. It never changes their account',
  input: Parties.extend({
    preferredId: z.string().optional().describe('A thread of theirs to stay in, if it still exists.'),
  }),
  output: Opened,
  apply: ({ bot, platform, user, preferredId }, { core, workspace }) => ({
    threadId: core.threads.present(workspace.inbox(bot, platform), workspace.user(user).key, preferredId).id,
  }),
});

export const newChat = defineAction({
  routes: [mintThread, openThread],
  steps: [
    botStep({
      name: 'new chat',
      main: 'as',
      fields: fields('The user starts afresh, with a new account.', {
        as,
        platform: Platform.optional().describe('By default, the one that the scenario is running on.'),
        title: Text.optional().describe('For "in", to come back to it.'),
      }),
      timing: 'aside',
      async perform({ as: key, platform, title }, { call, participants, bot, ...context }) {
        const user = participants.user(key).key;
        const { threadId } = await call(mintThread, { bot, platform: platform ?? context.platform, user });
        participants.current = participants.addPrivate(threadId, user);
        if (title !== undefined) participants.addTitled(threadId, title, user);
      },
    }),
  ],
});
