import assert from 'node:assert/strict';
import { check, makeCheckedBot } from '../support/check.ts';
import { fixture, makeWorkspace } from '../support/workspace.ts';
import { report, timed } from './measure.ts';

const TARGET_SECONDS = 30;

// A check is hundreds of actions, so one run of each says about as much as a median would.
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

  it('with 30 screens, and the same when it takes 0.8 s over each update', async function () {
    this.timeout(600_000);
    const rows = [];
    for (const [DELAY_MS, target] of [
      ['', TARGET_SECONDS],
      ['800', 2 * TARGET_SECONDS],
    ]) {
      const folder = makeWorkspace(
        { command: 'node bot.mjs', env: { DELAY_MS } },
        { 'bot.mjs': fixture('check/maze.mjs') },
      );
      let run;
      const ms = await timed(async () => (run = await check(folder)));
      const [{ screens, coverage }] = JSON.parse(run.stdout).maps;
      assert.deepEqual([run.code, screens.length >= 30], [0, true], run.stderr);
      const done = `${coverage.actions} actions and ${coverage.tries} tries${coverage.leftOut.length > 0 ? ', cut short' : ''}`;
      rows.push([`${DELAY_MS || 0} ms an update, ${done}`, ms / 1000, 's', target]);
    }
    report(rows);
  });
});
