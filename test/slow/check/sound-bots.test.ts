import assert from 'node:assert/strict';
import { DRILL_IDS } from '../../../gateway/config/drill-ids.ts';
import { check, makeCheckedBot } from '../../support/check.ts';

describe('threadlab check, on a sound bot', () => {
  for (const [kind, platform, STYLE, skipped] of [
    ['grammy', 'telegram', 'streaming', ['identity', 'redelivery', 'self-echo']],
    ['baileys', 'whatsapp', 'fast', []],
    ['cloud', 'whatsapp-cloud', 'parts', []],
    ['handler', 'whatsapp', 'fast', ['silence']],
  ]) {
    it(`passes every drill that can judge a ${kind} bot (${STYLE})`, async () => {
      const run = await check(await makeCheckedBot(kind, { env: { STYLE } }), '--platform', platform);
      assert.deepEqual(run.having('skipped').toSorted(), skipped, run.stderr);
      assert.deepEqual(run.having('pass', 'skipped').toSorted(), DRILL_IDS.toSorted(), run.stderr);
      assert.equal(run.code, 0);
    });
  }

  it('uses a pinned user, and skips what needs more of them', async () => {
    const folder = await makeCheckedBot('grammy', { users: [{ key: 'owner', telegramId: 4242 }] });
    const run = await check(folder, '--only', 'restart,offline-fresh,burst,blocked,memory');
    assert.deepEqual(run.having('pass'), ['memory', 'restart', 'offline-fresh'], run.stderr);
    assert.equal(run.drill('burst').reason, 'It needs 3 users, and the config pins only 1.');
    assert.equal(run.drill('blocked').verdict, 'skipped');
  });
});

describe('threadlab check, on a bot with one defect', () => {
  it('charges a crash to the drill that caused it, and judges the others as usual', async () => {
    const folder = await makeCheckedBot('cloud', { env: { DEFECT: 'odd-updates' } });
    const run = await check(folder, '--only', 'burst,odd-updates,odd-text,restart');
    assert.deepEqual(
      [run.having('fail'), run.having('pass')],
      [['odd-updates'], ['burst', 'odd-text', 'restart']],
    );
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
