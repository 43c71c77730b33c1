import assert from 'node:assert/strict';
import { check, makeCheckedBot } from '../support/check.ts';
import { report, timed } from './measure.ts';

const TARGET_SECONDS = 30;

// Nearly all of a check is waits of fixed length, so one run of each says as much as a median would.
describe('a whole check of a bot that answers at once', () => {
  it('on each platform', async function () {
    this.timeout(600_000);
    const rows = [];
    for (const [kind, platform] of [
      ['grammy', 'telegram'],
      ['baileys', 'whatsapp'],
      ['cloud', 'whatsapp-cloud'],
      ['handler', 'telegram'],
    ]) {
      const folder = await makeCheckedBot(kind);
      let run;
      const ms = await timed(async () => (run = await check(folder, '--platform', platform)));
      assert.equal(run.code, 0, run.stderr);
      rows.push([
        `${kind} on ${platform}, ${run.having('pass').length} drills`,
        ms / 1000,
        's',
        TARGET_SECONDS,
      ]);
    }
    report(rows);
  });
});
