import assert from 'node:assert/strict';
import { Api, InputFile } from 'grammy';
import { keepForSuite } from './cleanup.ts';
import { serve } from './gateway.ts';
import { refusalOf } from './telegram-chat.ts';
import { makeFolder, makePng, USERS } from './workspace.ts';

const EVERY_UPDATE =
  `message edited_message channel_post edited_channel_post inline_query chosen_inline_result
  callback_query shipping_query pre_checkout_query poll poll_answer my_chat_member chat_member chat_join_request
  chat_boost removed_chat_boost message_reaction message_reaction_count business_connection business_message
  edited_business_message deleted_business_messages purchased_paid_media subscription managed_bot guest_message
  stopped_message_generation`.split(/\s+/);

export const picture = (width, height = width) => new InputFile(makePng(width, height), 'picture.png');

/** Each case is a call that is yet to be made, and the words in which Telegram refuses it. */
export async function refuses(...cases) {
  for (const [call, reason] of cases) assert.equal(await refusalOf(call()), reason, String(call));
}

/** For a suite: one gateway, grammY's client as the bot, and for each test new accounts for Ada and Lin. */
export function useWorld(telegram = {}) {
  const world = {
    call: (operation, input) => world.gateway.call(operation, input),
    /** What has arrived since the last call. */
    async updates() {
      const updates = await world.api.getUpdates({ allowed_updates: EVERY_UPDATE });
      if (updates.length > 0) await world.api.getUpdates({ offset: updates.at(-1).update_id + 1 });
      return updates;
    },
    /** The newest update that an action brings. */
    async after(operation, input) {
      await world.call(operation, input);
      return (await world.updates()).at(-1);
    },
    async group(options) {
      const group = { title: 'Club', users: ['ada', 'lin'], botIsAdmin: true, ...options };
      const { threadId: id } = await world.call('createGroup', {
        bot: 'shop',
        platform: 'telegram',
        ...group,
      });
      await world.updates();
      return { id, chatId: Number((await world.gateway.page(id)).thread.account) };
    },
    newest: async (id) => (await world.gateway.page(id)).messages.at(-1),
    async connect(name = 'shop') {
      const { token, apiRoot } = (await world.gateway.bot(name)).telegram;
      return new Api(token, { apiRoot });
    },
    async download(fileId) {
      const { token, apiRoot } = (await world.gateway.bot()).telegram;
      const { file_path: path } = await world.api.getFile(fileId);
      return Buffer.from(await (await fetch(`${apiRoot}/file/bot${token}/${path}`)).arrayBuffer());
    },
  };
  keepForSuite(async () => {
    const bots = [
      { name: 'shop', platforms: ['telegram'], telegram },
      { name: 'other', platforms: ['telegram'] },
    ];
    world.gateway = await serve(makeFolder({ 'threadlab.json': { users: USERS, bots } }));
    world.api = await world.connect();
    await world.updates();
  });
  beforeEach(async () => {
    for (const user of ['ada', 'lin']) {
      const id = await world.gateway.mint(user);
      world[user] = { id, userId: (await world.after('sendMessage', { id, text: 'hi' })).message.from.id };
    }
  });
  return world;
}
