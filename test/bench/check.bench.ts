import assert from 'node:assert/strict';
import { check, makeCheckedBot } from '../support/check.ts';

describe('a whole check of a bot that answers at once (target: 30 s)', () => {
  it('on each platform', async function () {
    this.timeout(600_000);
    const rows = {};
    for (const [kind, platform] of [
      ['grammy', 'telegram'],
      ['baileys', 'whatsapp'],
      ['cloud', 'whatsapp-cloud'],
      ['handler', 'telegram'],
    ]) {
      const folder = await makeCheckedBot(kind);
      const start = performance.now();
      const run = await check(folder, '--platform', platform);
      rows[kind] = {
        seconds: Number(((performance.now() - start) / 1000).toFixed(1)),
        judged: run.having('pass').length,
      };
      assert.equal(run.code, 0, run.stderr);
    }
    console.table(rows);
  });
});
