import assert from 'node:assert/strict';
import { parseConfig } from '../../../gateway/config/load.ts';
import { keepForSuite } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { makeProject, USERS, writeFiles } from '../../support/workspace.ts';

const NEWS = { key: 'news', kind: 'channel', id: -1001234567890, username: 'shopnews', members: ['lin'] };
const STAFF = { key: 'staff', id: -100777, admins: ['ada'], bots: { other: 'member' } };
const configWith = (...chats) => ({
  users: USERS,
  chats,
  bots: ['shop', 'other'].map((name) => ({ name, platforms: ['telegram', 'whatsapp'] })),
});

describe('the chats of the config', () => {
  let gateway, telegram;
  const threadOf = async (key, platform = 'telegram') =>
    (await gateway.call('listThreads', { bot: 'shop', platform })).threads.find(
      ({ group }) => group?.listing?.key === key,
    );
  const statusIn = async (chat_id, thread) =>
    (await telegram('getChatMember', { chat_id, user_id: (await gateway.page(thread)).thread.account }))
      .result.status;
  keepForSuite(async () => {
    const family = { key: 'family', id: '120363012345678901@g.us' };
    gateway = await serve(makeProject({ 'threadlab.json': configWith(NEWS, STAFF, family) }));
    telegram = await gateway.telegram('shop');
  });

  it('are there from the start, each on its own platform, with no update about them', async () => {
    assert.equal(
      (await telegram('sendMessage', { chat_id: STAFF.id, text: 'Up' })).result.chat.title,
      'staff',
    );
    assert.deepEqual((await telegram('getUpdates')).result, []);
    const other = await gateway.telegram('other');
    const admins = (await other('getChatAdministrators', { chat_id: STAFF.id })).result;
    assert.deepEqual(
      admins.map(({ user, status }) => `${user.first_name} ${status}`),
      ['owner creator', 'Ada administrator'],
    );
    assert.equal((await threadOf('family', 'whatsapp')).account, '120363012345678901');
    assert.deepEqual([await threadOf('family'), await threadOf('news', 'whatsapp')], [undefined, undefined]);
  });

  it('tell a subscriber from a stranger, also after New Chat', async () => {
    const [ada, lin] = [await gateway.mint('ada'), await gateway.mint('lin')];
    assert.deepEqual([await statusIn('@shopnews', ada), await statusIn(NEWS.id, lin)], ['left', 'member']);
    await gateway.call('joinChat', { id: (await threadOf('news')).id, user: 'ada' });
    await gateway.say(ada, 'hi');
    assert.equal(await statusIn('@shopnews', await gateway.mint('ada')), 'member');
  });

  it('are what a call to a missing chat points to, in the bot’s output alone', async () => {
    for (const [chat_id, advice] of [
      [-100555, /"id": -100555 } in "chats"/],
      ['@missing', /"username": "missing" } in "chats"/],
      [777, /"telegramId": 777 } in "users"/],
      ['undefined', /"undefined" is neither an id nor a @username/],
    ]) {
      assert.equal(
        (await telegram('sendMessage', { chat_id, text: 'x' })).description,
        'Bad Request: chat not found',
      );
      await gateway.outputLine(advice);
    }
  });

  it('follow an edit, and keep what happened in those that were not edited', async () => {
    const { id } = await threadOf('news');
    await gateway.call('setMember', { id, member: 'lin', status: 'kicked' });
    writeFiles(gateway.folder, {
      'threadlab.json': configWith(NEWS, { ...STAFF, id: -100888, title: 'Crew' }),
    });
    await gateway.waitFor(({ thread }) => thread?.bot === 'other' && thread.account === '-100888');
    assert.equal((await telegram('getChat', { chat_id: -100888 })).result.title, 'Crew');
    assert.equal((await gateway.call('readMember', { id, member: 'lin' })).status, 'kicked');
  });

  it('are refused with the cause of a mistake', () => {
    for (const [chat, cause] of [
      [{ id: 777 }, /not the id of a group or a channel.*belongs in "users"/],
      [{ members: ['adaa'] }, /no such user. Did you mean "ada"/],
      [{ bots: { shpo: 'left' } }, /no such bot/],
      [{ username: 'ShopNews' }, /Two chats have the username/],
      [{ username: '@x' }, /no @ before/],
      [{ kind: 'channel', discussion: 'news' }, /no such supergroup/],
      [{ kind: 'group', isForum: true }, /Only a supergroup/],
    ])
      assert.throws(() => parseConfig(JSON.stringify(configWith(NEWS, { key: 'x', ...chat }))), cause);
  });
});
