import assert from 'node:assert/strict';
import { makeBaileysWorkspace, startPuppet } from '../../support/baileys.ts';

describe('a Baileys backlog', () => {
  it('reaches the handler though the bot is restarted as soon as it has confirmed it', async () => {
    const puppet = await startPuppet(makeBaileysWorkspace());
    const { gateway } = puppet;
    const { id } = await puppet.chat();
    await gateway.call('stopBot', { name: 'shop' });
    const backlog = [await gateway.say(id, 'a'), await gateway.say(id, 'b'), await gateway.say(id, 'c')];
    await gateway.call('startBot', { name: 'shop' });
    await gateway.waitFor(({ message }) => message?.id === backlog[0].id && message.delivery !== 'queued');
    await gateway.call('restartBot', { name: 'shop' });
    const upserts = await Promise.all(backlog.map((message) => puppet.upsertOf(message)));
    assert.deepEqual(
      upserts.map(({ key }) => key.id),
      backlog.map(({ platformId }) => platformId),
    );
  });
});
