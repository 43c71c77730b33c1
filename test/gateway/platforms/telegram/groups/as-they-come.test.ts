import assert from 'node:assert/strict';
import { dataFolderOf } from '../../../../../gateway/store/endpoint.ts';
import { refusal, serve } from '../../../../support/gateway.ts';
import { makeWorkspace, readAll } from '../../../../support/workspace.ts';
import { useStage } from './stage.ts';

describe('Telegram’s updates as they really come', () => {
  const stage = useStage();

  it('gives a user only the fields that they have', async () => {
    await stage.gateway.call('createUser', { key: 'bare', language: 'none' });
    const seen = async (user) => {
      const chat = await stage.privateChat(user);
      await chat.say(user, 'again');
      const [{ message }] = await chat.updates();
      return [message.from, message.chat].map(({ id: _id, ...fields }) => fields);
    };
    const names = { first_name: 'Max', last_name: 'Mohr', username: 'max_m' };
    assert.deepEqual(await seen('max'), [
      { is_bot: false, ...names, language_code: 'de', is_premium: true },
      { ...names, type: 'private' },
    ]);
    assert.deepEqual((await seen('ada'))[0], { is_bot: false, first_name: 'Ada', language_code: 'en' });
    assert.deepEqual((await seen('bare'))[0], { is_bot: false, first_name: 'bare' });
    const taken = await refusal(stage.gateway.call('createUser', { key: 'other', username: 'MAX_M' }));
    assert.match(taken.message, /Two users have the username/);
  });

  it('offers the commands of the user’s language', async () => {
    const chat = await stage.privateChat('max');
    for (const language_code of ['de', ''])
      await chat.ok('setMyCommands', {
        commands: [{ command: 'go', description: `in ${language_code}` }],
        language_code,
      });
    assert.deepEqual((await chat.act('listCommands')).commands, [{ command: 'go', description: 'in de' }]);
  });

  it('names a supergroup’s thread of replies by its first message, which is no topic', async () => {
    for (const options of [{}, { isForum: true }, { kind: 'group' }]) {
      const chat = await stage.group(options);
      const first = await chat.say('ada', 'first');
      const second = await chat.say('lin', 'second', { replyTo: first.id });
      await chat.say('ada', 'third', { replyTo: second.id });
      const id = options.kind ? undefined : first.id;
      assert.deepEqual(
        (await chat.updates()).map(({ message }) => [message.message_thread_id, message.is_topic_message]),
        [
          [undefined, undefined],
          [id, undefined],
          [id, undefined],
        ],
      );
      const { description } = await chat.bot('sendMessage', { text: 'x', message_thread_id: first.id });
      assert.equal(description, options.isForum && 'Bad Request: message thread not found');
    }
  });

  it('upgrades a group: both lines, then a refusal that holds the new id', async () => {
    const old = await stage.group({ kind: 'group' });
    await old.ok('setChatDescription', { description: 'Ours' });
    assert.match((await refusal(old.act('upgradeGroup', { user: 'lin' }))).message, /did not create/);
    await old.say('lin', 'before');
    const { threadId } = await old.act('upgradeGroup');
    const [before, { my_chat_member: added }, { message: from }, { message: to }] = await old.updates();
    const chat = await stage.enter(threadId);
    assert.deepEqual([before.message.chat.id, before.message.chat.type], [old.chatId, 'group']);
    assert.deepEqual([added.chat.id, added.new_chat_member.status], [chat.chatId, 'administrator']);
    assert.deepEqual(
      [from.chat.type, from.migrate_from_chat_id, from.sender_chat.id, from.from.username],
      ['supergroup', old.chatId, chat.chatId, 'GroupAnonymousBot'],
    );
    assert.deepEqual([to.chat.id, to.migrate_to_chat_id, to.from.id], [old.chatId, chat.chatId, old.ids.ada]);

    for (const method of ['sendMessage', 'getChatAdministrators']) {
      const { status, description, parameters } = await old.bot(method, { text: 'x' });
      assert.deepEqual(
        [status, description, parameters],
        [
          400,
          'Bad Request: group chat was upgraded to a supergroup chat',
          { migrate_to_chat_id: chat.chatId },
        ],
      );
    }
    assert.equal((await old.ok('getChat')).type, 'group');
    assert.deepEqual([chat.ids, (await chat.ok('getChat')).description], [old.ids, 'Ours']);
    assert.match((await refusal(old.say('lin', 'late'))).message, /has become a supergroup/);
    assert.match((await refusal(chat.act('upgradeGroup'))).message, /Only a basic group/);
  });

  it('delivers a raw update as given, and opens the chat that it names', async () => {
    const chat = await stage.privateChat();
    const message = { text: 'hi', chat: { id: 5, type: 'private' }, novelty: [1, null] };
    const { threadId } = await chat.act('sendUpdate', { payload: { update_id: 1, message } });
    const [{ update_id: id, ...update }] = await chat.updates();
    assert.deepEqual([update, id > 1], [{ message }, true]);
    await chat.ok('sendMessage', { chat_id: 5, text: 'hello' });
    assert.deepEqual((await stage.gateway.texts(threadId)).slice(1), ['hello']);

    const unwanted = await chat.act('sendUpdate', { payload: { chat_boost: {} } });
    assert.deepEqual([unwanted.threadId, unwanted.delivery], [chat.id, 'withheld']);
    const bare = await refusal(chat.act('sendUpdate', { payload: { text: 'hi' } }));
    assert.match(bare.message, /not a Telegram update/);
  });
});

describe('a user who came through the control API', () => {
  it('outlasts a kill, and is erased with their raw updates', async () => {
    const folder = makeWorkspace();
    const first = await serve(folder);
    await first.call('createUser', { key: 'hans', lastName: 'Vogelsang' });
    await first.call('sendUpdate', {
      id: await first.mint('hans'),
      payload: { message: { text: 'Geheimnis' } },
    });
    await first.kill();
    const gateway = await serve(folder);
    const hans = async () => (await gateway.call('listUsers', {})).users.find(({ key }) => key === 'hans');
    assert.equal((await hans()).lastName, 'Vogelsang');
    await gateway.call('eraseUser', { key: 'hans' });
    assert.equal(await hans(), undefined);
    assert.doesNotMatch(JSON.stringify(readAll(dataFolderOf(folder))), /Vogelsang|Geheimnis/);
  });
});
