import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DRILL_IDS } from '../../../gateway/config/drill-ids.ts';
import { check, CHECK_TIMEOUT_MS, makeCheckedBot } from '../../support/check.ts';
import { makeFolder, makeWorkspace } from '../../support/workspace.ts';

/** None of these bots has a model, an invoice or a list. */
const UNUSED = ['heavy-use', 'model-answer', 'model-down', 'payment', 'prompts'];

describe('threadlab check, on a sound bot', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  for (const [kind, platform, STYLE, skipped] of [
    ['grammy', 'telegram', 'streaming', ['identity', 'redelivery', 'self-echo']],
    ['baileys', 'whatsapp', 'fast', ['double-tap', 'start']],
    ['cloud', 'whatsapp-cloud', 'parts', ['double-tap', 'group', 'start']],
    ['handler', 'whatsapp', 'fast', ['double-tap', 'group', 'start', 'torn-save']],
  ]) {
    it(`passes every drill that can judge a ${kind} bot (${STYLE})`, async () => {
      const run = await check(
        await makeCheckedBot(kind, { env: { STYLE } }),
        '--platform',
        platform,
        '--budget',
        '4m',
      );
      assert.deepEqual(run.having('skipped').toSorted(), [...skipped, ...UNUSED].toSorted(), run.stderr);
      assert.deepEqual(run.having('pass', 'skipped').toSorted(), DRILL_IDS.toSorted(), run.stderr);
      assert.equal(run.code, 0);
    });
  }

  it('does not take one chance extra message for a second answer', async () => {
    const bot = `import { existsSync, writeFileSync } from 'node:fs';
      import { Bot } from 'grammy';
      const bot = new Bot('1:made-up');
      bot.on('message', async (context) => {
        await context.reply(crypto.randomUUID());
        if (Date.now() / 1000 - context.message.date < 4.9 || existsSync(process.env.TIPPED)) return;
        writeFileSync(process.env.TIPPED, '');
        await context.reply('By the way, try /help.');
      });
      await bot.start();`;
    const TIPPED = join(makeFolder(), 'tipped');
    const folder = makeWorkspace({ command: 'node bot.mjs', env: { TIPPED } }, { 'bot.mjs': bot });
    const run = await check(folder, '--only', 'offline-fresh');
    assert.deepEqual([run.having('pass'), existsSync(TIPPED)], [['offline-fresh'], true], run.stderr);
  });

  it('uses the only user that the bot answers, and skips what needs more of them', async () => {
    const folder = await makeCheckedBot('grammy', {
      users: [{ key: 'owner', telegramId: 4242 }],
      checkAs: ['owner'],
    });
    const run = await check(folder, '--only', 'restart,offline-fresh,burst,blocked,memory');
    assert.deepEqual(run.having('pass'), ['memory', 'restart', 'offline-fresh'], run.stderr);
    assert.equal(run.drill('burst').reason, 'It needs 3 users, and the bot answers only 1.');
    assert.equal(run.drill('blocked').verdict, 'skipped');
  });
});

describe('threadlab check, on a bot with one defect', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  it('charges a crash to the drill that caused it, and judges the others as usual', async () => {
    const folder = await makeCheckedBot('cloud', { env: { DEFECT: 'odd-updates' } });
    const run = await check(folder, '--only', 'burst,odd-updates,odd-text,restart');
    assert.deepEqual(
      [run.having('fail'), run.having('pass')],
      [['odd-updates'], ['burst', 'odd-text', 'restart']],
    );
  });

  for (const [kind, DEFECT, culprit, bystander] of [
    ['grammy', 'before-start', 'offline-fresh', 'restart'],
    ['baileys', 'offline-fresh', 'offline-fresh', 'reconnect'],
    ['grammy', 'seventh-turn', 'silence', 'odd-updates'],
  ]) {
    it(`charges "${DEFECT}" in a ${kind} bot to ${culprit}, and not to ${bystander}`, async () => {
      const folder = await makeCheckedBot(kind, { env: { DEFECT }, probe: '/start' });
      const run = await check(folder, '--only', `${culprit},${bystander}`);
      assert.deepEqual([run.having('fail'), run.having('pass')], [[culprit], [bystander]], run.stderr);
    });
  }

  it('judges no more once an update that the bot has stored brings it down at every start', async () => {
    const bot = `import { existsSync, writeFileSync } from 'node:fs';
      import { Bot } from 'grammy';
      const bot = new Bot('1:made-up');
      bot.on('message:sticker', () => writeFileSync('poison', ''));
      bot.on('message', (context) => (existsSync('poison') ? process.exit(1) : context.reply('Hi')));
      await bot.start();`;
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot });
    const run = await check(folder, '--only', 'odd-updates,restart');
    assert.deepEqual([run.having('fail'), run.having('skipped')], [['odd-updates'], ['restart']], run.stderr);
  });

  it('finds an answer that breaks off at a refused edit', async () => {
    const folder = await makeCheckedBot('grammy', { env: { DEFECT: 'odd-text', STYLE: 'streaming' } });
    const run = await check(folder, '--only', 'odd-text');
    assert.match(run.drill('odd-text').reason, /the answer broke off: an edit was refused/);
  });

  it('lets the config require a trade-off and accept a failure', async () => {
    const stale = { env: { DEFECT: 'offline-stale' }, expect: { 'offline-stale': 'required' } };
    const required = await check(await makeCheckedBot('grammy', stale), '--only', 'offline-stale');
    assert.deepEqual([required.code, required.having('fail')], [1, ['offline-stale']]);
    const blocked = { env: { DEFECT: 'blocked' }, expect: { blocked: 'accepted' } };
    const accepted = await check(await makeCheckedBot('grammy', blocked), '--only', 'blocked');
    assert.deepEqual([accepted.code, accepted.having('warn')], [0, ['blocked']]);
  });
});
