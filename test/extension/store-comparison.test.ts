import assert from 'node:assert/strict';
import { compare } from '../../extension/bot-store/comparison.ts';

const thread = { bot: 'shop', platform: 'telegram', user: 'ada', account: '71', messageCount: 4 };
const overview = {
  users: [{ key: 'ada', name: 'Ada' }],
  threads: [
    thread,
    { ...thread, account: '72', messageCount: 2 },
    { ...thread, bot: 'desk', messageCount: 100 },
    { ...thread, account: '-5', group: {}, messageCount: 100 },
  ],
};
const compared = (userKey, roles, unreadable = 0) =>
  compare({ userKey, unreadable, entries: roles.map((role) => ({ role })) }, 'shop', overview);

describe('a transcript in a bot’s store', () => {
  for (const [userKey, seen] of [
    ['ada', 6],
    ['71', 4],
    ['telegram:72', 2],
  ]) {
    it(`is set against the private chats behind the key ${userKey}`, () => {
      assert.deepEqual(compared(userKey, ['user', 'assistant', 'user']), {
        name: 'Ada',
        summary: `2 from the user, 1 from the bot · the gateway saw ${seen}`,
        isOneSided: false,
      });
    });
  }

  it('keeps a key that the gateway does not know, and is one-sided if it lacks either side', () => {
    assert.deepEqual(compared('crm-9', ['assistant', 'system'], 1), {
      name: 'crm-9',
      summary: '0 from the user, 1 from the bot · 1 unreadable entry',
      isOneSided: true,
    });
    assert.equal(compared('ada', ['user']).isOneSided, true);
    assert.equal(compared('ada', [], 3).isOneSided, false);
  });
});
