import assert from 'node:assert/strict';
import { serve } from '../../support/gateway.ts';
import { BOT_SECRET, BOT_TOKEN, makeWorkspace, readAll } from '../../support/workspace.ts';

const OTHER_SECRET = 'AAGanotherFalseSecret_'.padEnd(35, 'y');
const OTHER_TOKEN = `7000000001:${OTHER_SECRET}`;

const source = (ending) => `
  import { Bot } from 'grammy';
  function make(token, role) {
    const bot = new Bot(token);
    bot.on('message', (ctx) => ctx.reply(role + ' as ' + ctx.me.username));
    return bot;
  }
  const [sales, admin] = [make('${BOT_TOKEN}', 'sales'), make('${OTHER_TOKEN}', 'admin')];
  ${ending}
`;

async function start(folder, options) {
  const gateway = await serve(folder, undefined, options);
  await gateway.call('startBot', { name: 'shop' });
  return gateway;
}

const ask = async (gateway, bot) => gateway.ask(await gateway.mint('ada', bot), 'hi');

describe('two Telegram tokens in one process', () => {
  it('are two bots, which keep their places whichever calls first', async () => {
    const ending = `
      const [first, second] = process.env.SWAP ? [admin, sales] : [sales, admin];
      await first.init();
      await Promise.all([second.start(), first.start()]);`;
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': source(ending) });
    const gateway = await start(folder);
    await gateway.outputLine(/further token, which is the bot "shop-2"/);
    assert.equal(await ask(gateway, 'shop'), 'sales as shop_bot');
    assert.equal(await ask(gateway, 'shop-2'), 'admin as shop_2_bot');
    assert.deepEqual(
      gateway.events.filter(({ type }) => type === 'refusal'),
      [],
    );

    await gateway.call('stopBot', { name: 'shop-2' });
    assert.equal((await gateway.bot('shop')).state, 'stopped');
    const waiting = await gateway.say(await gateway.mint('lin', 'shop-2'), 'anyone there?');
    await gateway.kill('SIGTERM');
    const kept = JSON.stringify([readAll(`${folder}/.threadlab`), gateway.events, gateway.run.stderr]);
    assert.doesNotMatch(kept, new RegExp(`${BOT_SECRET}|${OTHER_SECRET}`));

    const next = await start(folder, { env: { ...process.env, SWAP: '1' } });
    await next.replyAfter(waiting, 'admin as shop_2_bot');
    assert.equal(await ask(next, 'shop'), 'sales as shop_bot');
  });

  it('gives the bot’s name to the token that takes updates', async () => {
    const bot = { command: 'node bot.mjs' };
    const folder = makeWorkspace(bot, { 'bot.mjs': source('await admin.init(); await sales.start();') });
    const gateway = await start(folder);
    assert.match(await ask(gateway, 'shop'), /^sales/);
    await gateway.call('restartBot', { name: 'shop' });
    assert.equal(await ask(gateway, 'shop'), 'sales as shop_bot');
  });

  it('still refuses a second poller with the same token', async () => {
    const ending = `await Promise.all([sales.start(), make('${BOT_TOKEN}', 'twin').start()]);`;
    const gateway = await start(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': source(ending) }));
    await gateway.waitFor(({ type, status }) => type === 'refusal' && status === 409);
  });
});
