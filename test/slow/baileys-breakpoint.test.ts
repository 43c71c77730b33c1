import assert from 'node:assert/strict';
import { makeBaileysWorkspace, startPuppet } from '../support/baileys.ts';

/** Longer than the keep-alive's period and its 5 s of grace. Its timer is then overdue, as after a breakpoint. */
async function standStill() {
  await new Promise((resolve) => setImmediate(resolve));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5500);
  await new Promise((resolve) => setTimeout(resolve, 1));
}

describe('a Baileys bot that stands still', () => {
  it('keeps its socket while it is being debugged, and only then', async () => {
    const env = { SOCKET_OPTIONS: JSON.stringify({ keepAliveIntervalMs: 300 }) };
    const bot = await startPuppet(makeBaileysWorkspace({ env }));
    await bot.chat();
    await bot.run(standStill);
    await bot.saw('close', ({ code }) => code === 408);

    await bot.gateway.call('restartBot', { name: 'shop', debug: { env: {} } });
    await bot.chat();
    const closes = bot.all('close').length;
    await bot.run(standStill);
    await bot.chat();
    assert.equal(bot.all('close').length, closes);
  });
});
