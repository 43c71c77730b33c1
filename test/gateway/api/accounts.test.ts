import assert from 'node:assert/strict';
import { serve } from '../../support/gateway.ts';
import { makeFolder, USERS } from '../../support/workspace.ts';

const MEMBERS = ['ada', 'lin', 'bob'];

describe('a user’s account', () => {
  let gateway;
  beforeEach(async () => {
    const bots = ['shop', 'other'].map((name) => ({ name, platforms: ['telegram'] }));
    const users = [...USERS, { key: 'bob', name: 'Bob' }];
    gateway = await serve(makeFolder({ 'threadlab.json': { users, bots } }));
  });
  const accountIn = async (id) => (await gateway.page(await id)).thread.account;
  const open = async (user, more) =>
    (await gateway.call('openThread', { bot: 'shop', platform: 'telegram', user, ...more })).threadId;
  async function newGroup(bot = 'shop') {
    const group = { bot, platform: 'telegram', title: 'Club', users: MEMBERS };
    const { thread } = await gateway.page((await gateway.call('createGroup', group)).threadId);
    return thread.group.members.map(({ account }) => account);
  }

  it('is the member’s own in the first private chat after a group, across a restart, and fresh in the next', async () => {
    const accounts = await newGroup();
    await gateway.kill();
    gateway = await serve(gateway.folder);
    const telegram = await gateway.telegram();
    for (const [index, user] of MEMBERS.entries()) {
      const id = await gateway.mint(user);
      const write = async () =>
        (await telegram('sendMessage', { chat_id: accounts[index], text: 'x' })).status;
      assert.deepEqual([await gateway.call('checkThread', { id }), await write()], [{ known: false }, 403]);
      assert.notEqual(await accountIn(gateway.mint(user)), accounts[index]);
      await gateway.say(id, '/start');
      assert.equal(await write(), 200);
    }
  });

  it('is that of the present chat in a later group, even if New chat left it empty', async () => {
    await gateway.say(await gateway.mint('ada'), 'before New chat');
    const ids = [await gateway.mint('ada'), await gateway.mint('lin'), await open('bob')];
    assert.deepEqual(await newGroup(), await Promise.all(ids.map(accountIn)));
  });

  it('stays while the chat is empty or cleared, until New chat or an erasure', async () => {
    const [account] = await newGroup();
    const id = await open('ada');
    assert.deepEqual([await open('ada'), await accountIn(id)], [id, account]);
    const fresh = await gateway.mint();
    assert.notEqual(await accountIn(fresh), account);
    await gateway.say(fresh, 'hi');
    await gateway.call('resetThread', { id: fresh, keepHistory: false });
    assert.deepEqual([await open('ada'), await open('ada', { preferredId: id })], [fresh, id]);
    assert.notEqual(await open('lin', { preferredId: id }), id);
    await gateway.call('eraseUser', { key: 'ada' });
    assert.notEqual(await accountIn(open('ada', { preferredId: id })), account);
  });

  it('is the same for two bots, and New chat with one leaves the other’s chat alone', async () => {
    const accounts = await newGroup();
    assert.equal(await accountIn(gateway.mint('ada', 'other')), accounts[0]);
    const fresh = await accountIn(gateway.mint('ada', 'other'));
    assert.deepEqual(await newGroup('other'), [fresh, ...accounts.slice(1)]);
    assert.equal(await accountIn(open('ada')), accounts[0]);
    assert.equal(await accountIn(gateway.mint('ada')), fresh);
  });
});
