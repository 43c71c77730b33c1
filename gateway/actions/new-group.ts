import { z } from 'zod';
import { misfitIn } from '../config/chats.ts';
import { Username } from '../config/names.ts';
import { refuse } from '../core/errors.ts';
import { Group } from '../core/group.ts';
import { Platform } from '../core/model.ts';
import { appsWith, PLATFORMS } from '../platforms/registry.ts';
import { botStep, defineAction } from './action.ts';
import { fields, Text } from './fields.ts';
import { defineRoute } from './route.ts';

const route = defineRoute({
  name: 'createGroup',
  method: 'POST',
  path: '/groups',
  summary: 'Opens a group or a channel with the bot in it. The first user is its creator',
  input: z.strictObject({
    bot: z.string(),
    platform: Platform,
    title: z.string().trim().min(1).max(128),
    users: z.tuple([z.string()], z.string()),
    kind: Group.shape.kind.default('supergroup'),
    isForum: z.boolean().default(false),
    botIsAdmin: z
      .boolean()
      .optional()
      .describe('By default, only in a Telegram channel, which it is otherwise not in.'),
    username: Username.optional(),
    needsApproval: z.boolean().optional(),
    discussion: z.string().optional().describe('For a channel, the thread of its discussion group.'),
  }),
  output: z.object({ threadId: z.string() }),
  apply({ bot, platform, botIsAdmin, needsApproval, discussion, ...group }, { core, workspace }) {
    const { groups, ledger } = core;
    const inbox = workspace.inbox(bot, platform);
    const { title, capabilities } = PLATFORMS[platform];
    for (const key of group.users) workspace.user(key);
    const misfit = misfitIn({ ...group, discussion });
    if (misfit) refuse(misfit[1], misfit[2]);
    if (group.kind === 'channel' && !capabilities.channels)
      refuse(`${title} has no channels.`, `Use a bot on ${appsWith('channels')}.`);
    if (group.username && groups.withUsername(inbox, group.username))
      refuse(`Another chat has the username ${group.username}.`, 'Choose another.');
    const linked = groups.all(inbox).find(({ id }) => id === discussion);
    if (
      discussion &&
      (!capabilities.senderChats || linked?.group.kind !== 'supergroup' || linked.group.topics)
    )
      refuse(
        'That chat cannot be a discussion group.',
        `Use a supergroup of this bot on ${appsWith('senderChats')} that is no forum.`,
      );

    const isAdminOrOut = group.kind === 'channel' && capabilities.channels === 'administrator';
    const otherwise = isAdminOrOut ? 'left' : 'member';
    const status = (botIsAdmin ?? isAdminOrOut) ? 'administrator' : otherwise;
    const thread = groups.create(inbox, { ...group, bot: { status } });
    if (needsApproval)
      ledger.commit({ type: 'amend-thread', id: thread.id, fields: { settings: { needsApproval } } });
    if (linked) groups.link(thread, linked);
    return { threadId: thread.id };
  },
});

export const newGroup = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'new group',
      main: 'title',
      fields: fields('Opens a group or a channel with the bot in it.', {
        title: Text,
        users: z
          .array(Text)
          .min(1, 'is empty')
          .optional()
          .describe('The first is its creator. By default, all the users.'),
        kind: Group.shape.kind.optional(),
        isForum: z.boolean().optional(),
        botIsAdmin: z.boolean().optional(),
        username: Username.optional().describe('Without the @. It makes the chat public.'),
        needsApproval: z.boolean().optional().describe('Whoever joins without a link must be let in.'),
        discussion: Text.optional().describe('For a channel, the title of its discussion group.'),
      }),
      timing: 'aside',
      async perform(step, { call, participants, bot, platform }) {
        const { title, users, kind, isForum, botIsAdmin, username, needsApproval } = step;
        const discussion = step.discussion && (await participants.chatOf({ in: step.discussion })).id;
        const [creator = '', ...others] = users ?? participants.keys;
        // Each has a private chat from here on, so that a "new chat" leaves it for a new account.
        for (const as of [creator, ...others]) await participants.chatOf({ as });
        const group = {
          bot,
          platform,
          title,
          kind,
          isForum,
          botIsAdmin,
          username,
          needsApproval,
          discussion,
        };
        const { threadId } = await call(route, { ...group, users: [creator, ...others] });
        participants.current = participants.addTitled(threadId, title, creator);
      },
    }),
  ],
});
