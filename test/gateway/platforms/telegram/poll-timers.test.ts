import assert from 'node:assert/strict';
import { serve } from '../../../support/gateway.ts';
import { makeWorkspace } from '../../../support/workspace.ts';

describe('a poll with a closing time', () => {
  it('closes by waiting or by an advance, across a restart, and the bot is told nothing', async () => {
    let gateway = await serve(makeWorkspace());
    const id = await gateway.mint();
    await gateway.say(id, 'hi');
    let telegram = await gateway.telegram();
    const [{ update_id: seen, message }] = (await telegram('getUpdates')).result;
    const now = Math.floor(Date.now() / 1000);
    for (const time of [{ close_date: now + 1 }, { open_period: 60 }, { close_date: now + 600 }, {}])
      await telegram('sendPoll', {
        chat_id: message.chat.id,
        question: 'Tea?',
        options: ['a', 'b'],
        ...time,
      });
    const closed = async () => (await gateway.page(id)).messages.slice(1).map(({ poll }) => poll.isClosed);

    await gateway.waitFor((event) => event.type === 'message-changed' && event.message.poll?.isClosed);
    assert.deepEqual(await closed(), [true, false, false, false]);
    await gateway.call('advanceClock', { by: '1m' });
    assert.deepEqual(await closed(), [true, true, false, false]);
    await gateway.kill();
    gateway = await serve(gateway.folder);
    await gateway.call('advanceClock', { by: '10m' });
    assert.deepEqual(await closed(), [true, true, true, false]);
    telegram = await gateway.telegram();
    assert.deepEqual((await telegram('getUpdates', { offset: seen + 1 })).result, []);
  });
});
