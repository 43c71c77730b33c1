import { z } from 'zod';
import { businessAddress, BusinessRight } from '../core/business.ts';
import type { Core } from '../core/core.ts';
import { refuse } from '../core/errors.ts';
import type { Group } from '../core/group.ts';
import { Platform, type Thread } from '../core/model.ts';
import { botStep, chatStep, defineAction, detailsOf } from './action.ts';
import { as, fields, Text } from './fields.ts';
import { ById, defineRoute, threadWith } from './route.ts';

const Rights = z.array(BusinessRight).optional().describe('By default, all of them, or those that it had.');

function connect(core: Core, id: string, isEnabled: boolean, given?: BusinessRight[]): Thread {
  const thread = threadWith(core, id, 'businessAccounts', 'business accounts');
  const { user, connection: old, group, bot } = thread;
  if (group) refuse('A group has no account to connect.', 'Use the owner’s private chat.');
  if (core.directory.hasHandler(bot))
    refuse(`${bot} is a handler, which has no such chats.`, 'Use a bot that has a command.');
  if (!old && !isEnabled) refuse(`${user} has not connected the bot.`, 'Connect it first.');
  const rights = given ?? old?.rights ?? BusinessRight.options;
  const connection = { isEnabled, rights, since: old?.since ?? core.clock.now() };
  core.ledger.commit(
    { type: 'amend-thread', id, fields: { connection } },
    ...core.speakers.act(thread, { kind: 'connection', user, isEnabled, rights }, [
      { kind: 'connection', user, connection },
    ]),
  );
  return thread;
}

const connectBusiness = defineRoute({
  name: 'connectBusiness',
  method: 'POST',
  path: '/threads/:id/business',
  summary: 'Connects the bot to the user’s own account, changes its rights there, or disconnects it',
  params: ById,
  input: z.strictObject({ isEnabled: z.boolean().default(true), rights: Rights }),
  apply: ({ id, isEnabled, rights }, { core }) => void connect(core, id, isEnabled, rights),
});

const openBusinessChat = defineRoute({
  name: 'openBusinessChat',
  method: 'POST',
  path: '/business-chats',
  summary:
    'The chat of a customer with an owner’s account. If the owner has never connected the bot, they do so',
  input: z.strictObject({
    bot: z.string(),
    platform: Platform,
    owner: z.string(),
    customer: z.string(),
    title: z.string().trim().min(1).max(128).optional(),
    rights: Rights,
  }),
  output: z.object({ threadId: z.string() }),
  apply({ bot, platform, owner, customer, title, rights }, { core, workspace }) {
    const { threads, ledger } = core;
    const inbox = workspace.inbox(bot, platform);
    const names = [customer, owner].map((key) => workspace.user(key).name);
    if (owner === customer) refuse('The owner and the customer are the same user.', 'Name two users.');
    const home = threads.present(inbox, owner);
    if (!home.connection || rights) connect(core, home.id, true, rights);
    const account = threads.accountFor(inbox, customer);
    const address = businessAddress(home.id, account);
    const group: Group = {
      title: title ?? `${names[0]} with ${names[1]}`,
      kind: 'group',
      members: [
        { user: customer, account, status: 'creator' },
        { user: owner, account: home.account, status: 'administrator' },
      ],
      bot: { status: 'member' },
      business: { ownerThreadId: home.id },
    };
    const thread =
      ledger.state.currentThread(inbox, address) ?? threads.mintGroup(inbox, customer, address, group);
    return { threadId: thread.id };
  },
});

export const business = defineAction({
  routes: [connectBusiness, openBusinessChat],
  steps: [
    chatStep({
      name: 'connect business',
      main: 'as',
      fields: fields('A user connects the bot to their own account, or changes its rights there.', {
        as,
        rights: Rights,
      }),
      prompt: () => 'a business connection',
      describe: (_, userName) => `${userName} connects the bot to their account`,
      perform: ({ rights }, { id }, { call }) => call(connectBusiness, { id, rights }),
    }),
    chatStep({
      name: 'disconnect business',
      main: 'as',
      fields: fields('A user disconnects the bot from their account.', { as }),
      describe: (_, userName) => `${userName} disconnects the bot from their account`,
      perform: (_, { id }, { call }) => call(connectBusiness, { id, isEnabled: false }),
    }),
    botStep({
      name: 'business chat',
      main: 'title',
      fields: fields('Opens a customer’s chat with an account that the bot answers for.', {
        title: Text.describe('For "in". There the customer speaks, unless "as" names the owner.'),
        owner: Text.optional().describe(
          'By default, the first user. They connect the bot, if they never have.',
        ),
        customer: Text.optional().describe('By default, the first other user.'),
        rights: Rights,
      }),
      timing: 'aside',
      async perform({ title, rights, ...named }, { call, participants, bot, platform }) {
        const owner = participants.user(named.owner).key;
        const customer = named.customer ?? participants.keys.find((key) => key !== owner) ?? owner;
        for (const key of [owner, customer]) await participants.chatOf({ as: key });
        const { threadId } = await call(openBusinessChat, { bot, platform, owner, customer, title, rights });
        participants.current = participants.addTitled(threadId, title, customer);
      },
    }),
  ],
  export: {
    act(act) {
      const details = detailsOf(act, 'connection', {
        isEnabled: z.boolean(),
        rights: z.array(BusinessRight),
      });
      if (!details) return undefined;
      const isAll = details.rights.length === BusinessRight.options.length;
      return details.isEnabled
        ? { do: 'connect business', rights: isAll ? undefined : details.rights }
        : { do: 'disconnect business' };
    },
  },
});
