import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DRILL_IDS } from '../../../gateway/config/drill-ids.ts';
import { loadConfig } from '../../../gateway/config/load.ts';
import { checkBot } from '../../../gateway/runners/check/check.ts';
import { check, CHECK_TIMEOUT_MS } from '../../support/check.ts';
import { runCli } from '../../support/processes.ts';
import { makeWorkspace, ROOT } from '../../support/workspace.ts';

/** Every subscriber gets a price every so often, also after a restart. With `isSulky`, a sticker ends their answers. */
const makeTicker = (periodMs, isSulky = false) =>
  makeWorkspace(
    { command: 'node bot.mjs' },
    {
      'bot.mjs': `import { appendFileSync, readFileSync } from 'node:fs';
      import { Bot } from 'grammy';
      const bot = new Bot('1:made-up');
      const [subscribers, ignored] = [new Set(readFileSync('subscribers', 'utf8').match(/\\d+/g)), new Set()];
      setInterval(() => subscribers.forEach((id) => bot.api.sendMessage(id, 'price ' + Math.random()).catch(() => {})), ${periodMs});
      bot.on('message:sticker', (c) => ${isSulky} && ignored.add(c.chat.id));
      bot.on('message:text', async (c) => {
        if (ignored.has(c.chat.id)) return;
        if (!subscribers.has(String(c.chat.id))) appendFileSync('subscribers', c.chat.id + ' ');
        subscribers.add(String(c.chat.id));
        await c.reply('Subscribed');
      });
      bot.catch(() => {});
      await bot.start();`,
      subscribers: '',
    },
  );

describe('threadlab check, on a bot that sends on a schedule', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  for (const periodMs of [2000, 5000]) {
    it(`ends, and takes no tick every ${periodMs} ms for a second answer`, async () => {
      const drills = ['burst', 'odd-updates', 'isolation', 'reconnect', 'restart', 'offline-fresh'];
      const run = await check(makeTicker(periodMs), '--only', drills.join());
      assert.deepEqual([run.having('pass'), run.code], [drills, 0], run.stderr);
    });
  }

  it('takes no tick for an answer, and nor does the saved finding', async () => {
    const folder = makeTicker(600, true);
    const run = await check(folder, '--only', 'odd-updates', '--save', 'found');
    assert.match(run.drill('odd-updates').reason, /After a sticker, Tester A got no more answers/);
    assert.equal((await runCli(folder, 'test', 'found')).code, 1);
  });

  const LIMITED = {
    'in its drills': () => makeTicker(5000),
    'while the bot starts': () => makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': 'for (;;);' }),
  };
  for (const [when, make] of Object.entries(LIMITED))
    it(`stops a check that would go on too long ${when}`, async () => {
      const workspaceFolder = make();
      const config = loadConfig(join(workspaceFolder, 'threadlab.json'));
      const events = [];
      await checkBot({
        workspaceFolder,
        assetFolder: join(ROOT, 'dist'),
        config,
        bot: config.bots[0],
        reference: 'shop',
        platform: 'telegram',
        only: DRILL_IDS,
        timeoutMs: 30_000,
        limitMs: 3000,
        signal: new AbortController().signal,
        log: assert.fail,
        report: (event) => events.push(event),
      });
      assert.match(events.at(-1).problem.message, /was stopped after 3 seconds, with drills left to run/);
    });
});
