import assert from 'node:assert/strict';
import { openLab } from '../../../dist/index.js';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { fixture, makeProject, USERS, writeFiles } from '../../support/workspace.ts';

const makeShop = () =>
  makeProject({
    'bot.mjs': fixture('grammy-publisher.mjs'),
    'threadlab.json': {
      users: [...USERS, { key: 'admin', telegramId: 777 }],
      chats: [
        { key: 'news', kind: 'channel', username: 'shopnews', members: ['lin'], discussion: 'staff' },
        { key: 'staff', id: -100777, title: 'The staff' },
      ],
      bots: [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs' }],
    },
  });

async function open(options) {
  const lab = await openLab({ folder: makeShop(), quiet: '150ms', ...options });
  onCleanup(lab.close);
  return lab;
}

/** Each ends with the expectation that the faulty bot fails. */
const TRAPS = {
  async 'bans the channel that spams'(lab, patience) {
    await lab.newGroup('Coins', { kind: 'channel', users: ['lin'], botIsAdmin: false });
    await lab.newGroup('Club', { botIsAdmin: true });
    await lab.say('free coins', { in: 'Club', as: 'lin', sendAs: 'Coins' });
    await lab.expectMember('kicked', { channel: 'Coins', ...patience });
  },
  async 'follows an upgrade'(lab, patience) {
    await lab.newGroup('Friends', { kind: 'group' });
    await lab.say('/home', { in: 'Friends' });
    await lab.upgrade({ in: 'Friends' });
    await lab.say('/tell hello');
    await lab.expect('hello', { in: 'Friends', ...patience });
  },
  async 'answers a reply in a forum’s general topic'(lab, patience) {
    await lab.newGroup('Desk', { isForum: true });
    await lab.say('/home', { in: 'Desk' });
    await lab.say('Why?', { in: 'Desk', replyTo: 'At home' });
    await lab.expect('Noted', patience);
  },
};

describe('people and places, with a grammY bot', () => {
  let lab, faulty;
  keepForSuite(async () => ([lab, faulty] = await Promise.all([open(), open({ env: { FAULTY: 1 } })])));

  for (const [title, play] of Object.entries(TRAPS)) {
    it(`passes only the bot that ${title}`, async () => {
      await play(lab);
      await assert.rejects(play(faulty, { timeout: '1s' }), { name: 'AssertionError' });
    });
  }

  it('opens a gate for whoever is in the channel', async () => {
    await lab.newUser('hans', { lastName: 'Vogel' });
    for (const [change, answer] of [
      [undefined, 'Join our channel'],
      ['join', 'Welcome, Vogel'],
      ['leave', 'Join our channel'],
    ]) {
      if (change) await lab[change]('news', { as: 'hans' });
      await lab.say('/start', { as: 'hans' });
      await lab.expect(answer);
    }
  });

  it('lets the bot write first to a pinned admin and a listed group, and comment on a post', async () => {
    await lab.say('/order');
    for (const where of [{ as: 'admin' }, { in: 'staff' }]) await lab.expect('New order', where);
    await lab.say('Out now', { in: 'news' });
    await lab.expect('Be kind', { in: 'The staff' });
  });

  it('joins by the link that the bot sent, and by no other', async () => {
    await lab.say('/vip');
    await assert.rejects(lab.join('staff', { as: 'lin', link: 'gone' }), /lin could not join/);
    await lab.join('staff', { link: 'sent' });
    await lab.expectMember('member', { user: 'ada' });
    await lab.expectMember('left', { user: 'lin' });
  });

  it('expects the answer to a raw update in the chat that it names', async () => {
    await lab.update({ message: { text: 'hi', chat: { id: 5, type: 'private' } } });
    await lab.expect('Noted');
  });
});

describe('exports of people and places', () => {
  it('replay a gate, an invitation, an upgrade, a discussion and a raw update', async () => {
    const gateway = await serve(makeShop(), []);
    const { call } = gateway;
    const listed = async (key) =>
      (await call('listThreads', {})).threads.find(({ group }) => group?.listing?.key === key).id;
    const group = async (title, more) =>
      (
        await call('createGroup', {
          bot: 'shop',
          platform: 'telegram',
          title,
          users: ['ada', 'lin'],
          botIsAdmin: true,
          ...more,
        })
      ).threadId;

    await call('createUser', { key: 'hans', lastName: 'Vogel' });
    const own = await gateway.mint('hans');
    await gateway.ask(own, '/start');
    await call('joinChat', { id: await listed('news'), user: 'hans' });
    await gateway.ask(own, '/vip');
    await call('joinChat', { id: await listed('staff'), user: 'hans', link: 'newest' });
    assert.equal(await gateway.ask(own, '/start'), 'Welcome, Vogel');

    const old = await group('Friends', { kind: 'group' });
    await gateway.ask(old, '/home');
    const { threadId: id } = await call('upgradeGroup', { id: old });
    await gateway.ask(id, '/tell moved');
    const blog = await group('Blog', { kind: 'channel', users: ['lin'], discussion: id });
    await gateway.replyAfter({ ...(await gateway.say(blog, 'A post')), threadId: id }, 'Be kind');
    await gateway.replyAfter(await call('sendMessage', { id, user: 'lin', text: 'Mine', senderChat: blog }));

    const raw = await call('sendUpdate', {
      id: await gateway.mint('lin'),
      payload: { message: { text: '007', chat: { id: 5, type: 'private' }, x: [null] } },
    });
    await gateway.replyAfter(raw);

    const [gate, friends, update] = await Promise.all(
      [own, id, raw.threadId].map((each) => exportThread(call, each)),
    );
    assert.match(gate, /lastName: Vogel[^]*join: news[^]*join: staff\n +link: sent[^]*Welcome, Vogel/);
    assert.match(friends, /At home[^]*upgrade: Friends[^]*discussion: Friends[^]*sendAs: Blog/);
    assert.match(friends, /equals: moved[^]*equals: Be kind/);
    assert.match(update, /update:\n +message:/);
    await call('stopBot', { name: 'shop' });
    writeFiles(gateway.folder, {
      'gate.chat.yaml': gate,
      'friends.chat.yaml': friends,
      'update.chat.yaml': update,
    });
    const { stdout } = await runCli(gateway.folder, 'test');
    assert.match(stdout, /3 passed$/m, stdout + gate + friends);
  });
});
