import assert from 'node:assert/strict';
import { makeBaileysWorkspace, startPuppet } from '../../support/baileys.ts';

/** The first sync ends by setting Baileys' 100 ms flush timer. Timers ring in order, so a longer one outlasts it. */
async function outlastFirstSync({ socket }) {
  while (!socket.authState.creds.accountSyncCounter)
    await new Promise((resolve) => socket.ev.on('creds.update', resolve));
  await new Promise((resolve) => setTimeout(resolve, 300));
}

describe('a held batch for a Baileys bot that has just paired', () => {
  it('reaches its handler, with no later event to flush it', async () => {
    const bot = await startPuppet(makeBaileysWorkspace());
    const { gateway } = bot;
    await bot.saw('open');
    await bot.run(outlastFirstSync);
    await gateway.call('addFault', { kind: 'hold', method: 'deliver' });
    const id = await gateway.mint('ada', 'shop', 'whatsapp');
    const said = [await gateway.say(id, 'one'), await gateway.say(id, 'two')];
    await gateway.call('clearFaults', {});
    for (const message of said) assert.equal((await bot.upsertOf(message)).type, 'append');
    const { lines } = await gateway.call('getBotOutput', { name: 'shop' });
    assert.doesNotMatch(lines.join('\n'), /Buffer timeout reached/);
  });
});
