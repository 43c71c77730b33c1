import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Config } from '../../../../gateway/config/schema.ts';
import { openThrowaway } from '../../../../gateway/driver/throwaway.ts';
import { withCleanup, onCleanup } from '../../../support/cleanup.ts';
import { serve } from '../../../support/gateway.ts';
import { makeFolder, ROOT } from '../../../support/workspace.ts';

const CONFIG = {
  users: [
    { key: 'ada', name: 'Ada' },
    { key: 'admin', name: 'Admin', telegramId: 777 },
  ],
  bots: [{ name: 'shop', platforms: ['telegram'] }],
};

/** Says something so many times, and gives the ids that the bot sees. */
async function idsOf(client, count, user = 'ada') {
  const { threadId: id } = await client('openThread', { bot: 'shop', platform: 'telegram', user });
  for (let sent = 0; sent < count; sent++) await client('sendMessage', { id, text: 'hi' });
  const { apiRoot, token } = (await client('listBots', {})).bots[0].telegram;
  const { result } = await (await fetch(`${apiRoot}/bot${token}/getUpdates?offset=-${count}`)).json();
  return result.map(({ update_id: update, message }) => ({ update, message: message.message_id }));
}

describe('the ids that a Telegram bot may save', () => {
  let folder;
  beforeEach(() => (folder = makeFolder({ 'threadlab.json': CONFIG })));
  const inThrowaway = (count, user) =>
    withCleanup(async () => {
      const options = { workspaceFolder: folder, assetFolder: join(ROOT, 'dist'), log: assert.fail };
      const { client, close } = await openThrowaway({ ...options, config: Config.parse(CONFIG) });
      onCleanup(close);
      return idsOf(client, count, user);
    });

  it('rise from run to run, however close together, and fit 32 bits', async () => {
    const gateway = await serve(folder);
    const seen = [
      ...(await idsOf(gateway.call, 2)),
      ...(await inThrowaway(50)),
      ...(await inThrowaway(2)),
      ...(await idsOf(gateway.call, 2)),
    ];
    assert.equal(seen.length, 56);
    for (const [index, { update, message }] of seen.entries()) {
      const before = seen[index - 1] ?? { update: 1_400_000_000, message: 0 };
      assert.ok(update > before.update && message > before.message, JSON.stringify([before, seen[index]]));
    }
    assert.ok(seen.at(-1).update < 2 ** 31);
    assert.equal(seen[51].update - seen[2].update, 49, 'A run leaves no gaps');
  });

  it('give a topic the id of its opening line, also where they jump after another run', async () => {
    const gateway = await serve(folder);
    const forum = {
      bot: 'shop',
      platform: 'telegram',
      title: 'Club',
      users: ['ada'],
      botIsAdmin: true,
      isForum: true,
    };
    const { threadId } = await gateway.call('createGroup', forum);
    const { thread } = await gateway.page(threadId);
    await inThrowaway(1);
    const telegram = await gateway.telegram();
    const { result } = await telegram('createForumTopic', { chat_id: thread.account, name: 'Tea' });
    assert.equal(result.message_thread_id, (await gateway.page(threadId)).messages.at(-1).id);
  });

  it('are above the real ones for the messages of a pinned user, whose chat the real bot may know', async () => {
    const [{ message }] = await inThrowaway(1, 'admin');
    assert.ok(message > 1_400_000_000 && message < 2 ** 31);
  });
});
