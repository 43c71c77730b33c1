import assert from 'node:assert/strict';
import { keepForSuite } from '../../../../support/cleanup.ts';
import { serve } from '../../../../support/gateway.ts';
import { makeProject, USERS } from '../../../../support/workspace.ts';

const UPDATE_TYPES = `message edited_message my_chat_member chat_member channel_post edited_channel_post
  chat_join_request message_reaction_count`.split(/\s+/);

/** One gateway for a suite, with a bot named shop in privacy mode and one named open outside it. */
export function useStage() {
  const stage = new Stage();
  keepForSuite(async () => {
    const bots = [
      { name: 'shop', platforms: ['telegram'] },
      {
        name: 'open',
        platforms: ['telegram'],
        telegram: { privacyMode: false, inlineMode: false, joinRequestQueries: true },
      },
    ];
    const users = [
      ...USERS,
      { key: 'max', name: 'Max', lastName: 'Mohr', username: 'max_m', language: 'de', premium: true },
    ];
    stage.gateway = await serve(makeProject({ 'threadlab.json': { users, bots } }));
  });
  return stage;
}

class Stage {
  /** By default a supergroup of Ada, its creator, and Lin, with the bot as an administrator. */
  async group({ bot = 'shop', ...options } = {}) {
    const group = { title: 'Club', users: ['ada', 'lin'], botIsAdmin: true, ...options };
    const { threadId } = await this.gateway.call('createGroup', { bot, platform: 'telegram', ...group });
    return this.enter(threadId, bot);
  }

  async privateChat(user = 'ada', bot = 'shop') {
    const id = await this.gateway.mint(user, bot);
    await this.gateway.say(id, 'hi');
    return this.enter(id, bot);
  }

  async enter(id, bot = 'shop') {
    const chat = new Chat(
      this.gateway,
      await this.gateway.telegram(bot),
      (await this.gateway.page(id)).thread,
    );
    chat.botId = (await chat.ok('getMe')).id;
    await chat.updates();
    return chat;
  }
}

/** A chat from both sides. Calls of the Bot API get its `chat_id`, and those of the control API its `id`. */
class Chat {
  constructor(gateway, telegram, { id, account, group }) {
    const ids = Object.fromEntries(
      (group?.members ?? []).map((member) => [member.user, Number(member.account)]),
    );
    Object.assign(this, { gateway, telegram, id, chatId: Number(account), ids });
  }

  bot(method, params) {
    return this.telegram(method, { chat_id: this.chatId, ...params });
  }

  async ok(method, params) {
    const { result, description } = await this.bot(method, params);
    assert.equal(description, undefined, method);
    return result;
  }

  async refuses(cases) {
    for (const [method, params, reason] of cases) {
      const { status, description } = await this.bot(method, params);
      assert.deepEqual([method, status, description], [method, 400, `Bad Request: ${reason}`]);
    }
  }

  act(operation, input) {
    return this.gateway.call(operation, { id: this.id, ...input });
  }

  say(user, text, more) {
    return this.act('sendMessage', { user, text, ...more });
  }

  member(user) {
    return this.ok('getChatMember', { user_id: this.ids[user] });
  }

  /** Takes all that is queued for the bot. */
  async updates() {
    const updates = await this.ok('getUpdates', { allowed_updates: UPDATE_TYPES });
    if (updates.length > 0) await this.ok('getUpdates', { offset: updates.at(-1).update_id + 1 });
    return updates;
  }

  /** The same, with a line for each. */
  async heard() {
    return (await this.updates()).map(({ message, my_chat_member: own, chat_member: change = own }) => {
      if (message) return message.text ?? Object.keys(message).at(-1);
      const { from, old_chat_member: before, new_chat_member: after } = change;
      return `${own ? 'me' : after.user.first_name}: ${before.status} > ${after.status} by ${from.first_name}`;
    });
  }
}
