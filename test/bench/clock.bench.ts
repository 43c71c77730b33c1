import assert from 'node:assert/strict';
import { openClockLab } from '../support/clock.ts';
import { makePythonProject, PYTHON } from '../support/python.ts';
import { fixture, makeWorkspace } from '../support/workspace.ts';
import { median, report, timed } from './measure.ts';

const DAY_TARGET_MS = 10_000;
const SILENCE_TARGET_MS = 200;
const SECONDS_IN_A_DAY = 86_400;

const node = () =>
  openClockLab(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': fixture('clock/evaluator.mjs') }));
const python = (env) => () =>
  openClockLab(
    makePythonProject({ command: `${PYTHON} bot.py`, env }, { 'bot.py': fixture('clock/evaluator.py') }),
    { ok: 'say("ok")' },
  );
const ticking = (head, sleep) => [
  'import time',
  'ticks = 0',
  `${head} tick():`,
  '  global ticks',
  `  while True: ${sleep}(1); ticks += 1`,
  'start(tick)',
];

async function silenceRow(lab, talk) {
  const silences = [];
  for (let round = 0; round < 15; round++) {
    await talk();
    silences.push(await timed(() => lab.expectSilence()));
  }
  return ['expect silence, when idle', median(silences), 'ms', SILENCE_TARGET_MS];
}

describe('the bot’s clock', () => {
  for (const [name, open, lines, isPython] of [
    ['Node, setInterval', node, ['globalThis.ticks = 0; setInterval(() => ticks++, 1000);']],
    ['Python, time.sleep', python(), ticking('def', 'time.sleep'), true],
    ['Python, asyncio', python(), ticking('async def', 'await asyncio.sleep'), true],
    ['Python, uvloop', python({ UVLOOP: '1' }), ticking('async def', 'await asyncio.sleep'), true],
  ]) {
    (isPython && !PYTHON ? it.skip : it)(name, async () => {
      const lab = await open();
      const silence = await silenceRow(lab, lab.run);
      await lab.run(...lines);
      const dayMs = await timed(() => lab.advance('1d'));
      await lab.say('say(ticks)');
      const ticks = Number((await lab.expect(/^\d+$/))[0].text);
      // A loop that sleeps drifts, as it does in real time.
      assert.ok(Math.abs(ticks / SECONDS_IN_A_DAY - 1) < 0.002, `${ticks} ticks`);
      report([silence, ['a day of one-second ticks', dayMs, 'ms', DAY_TARGET_MS]]);
    });
  }

  for (const file of ['ptb_jobs.py', 'aiogram_jobs.py', 'telebot_jobs.py', 'flask_jobs.py']) {
    (PYTHON ? it : it.skip)(file, async () => {
      const files = { 'bot.py': fixture(`clock/${file}`) };
      const lab = await openClockLab(makePythonProject({ command: `${PYTHON} bot.py` }, files));
      report([await silenceRow(lab, () => lab.say('/plan').then(() => lab.expect('planned')))]);
    });
  }
});
