import assert from 'node:assert/strict';
import { check, makeCheckedBot } from '../support/check.ts';
import { launch } from '../support/processes.ts';

const RUNS = Number(process.env.RUNS ?? 20);

// The first bot also ticks. The bots spend most of a check waiting, so the styles run side by side. That and two spinning processes are the load.
describe('threadlab check raises no false alarm', () => {
  const BOTS = [
    ['grammy', 'fast', '7000'],
    ['grammy', 'streaming'],
    ['grammy-webhook', 'slow'],
    ['baileys', 'varying'],
    ['cloud', 'parts'],
  ];

  it(`in ${RUNS} runs in a row for each style of bot, on a loaded machine`, async function () {
    this.timeout(RUNS * 300_000);
    for (let count = 0; count < Number(process.env.SPINNERS ?? 2); count++)
      launch(process.execPath, ['-e', 'for (;;);']);
    const alarms = [];
    await Promise.all(
      BOTS.map(async ([kind, STYLE, TICK_MS = '']) => {
        for (let round = 1; round <= RUNS; round++) {
          const run = await check(await makeCheckedBot(kind, { env: { STYLE, TICK_MS } }));
          console.log(`${kind}, ${STYLE}, run ${round}: ${run.stderr.trim().split('\n').at(-1)}`);
          const failed = run.drills.filter(({ verdict }) => verdict === 'fail');
          if (run.code === 0) continue;
          alarms.push({ kind, STYLE, round, failed, notJudged: run.notJudged });
          console.log(JSON.stringify(alarms.at(-1)));
        }
      }),
    );
    assert.deepEqual(alarms, []);
  });
});
