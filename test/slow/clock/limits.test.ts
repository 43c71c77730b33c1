import assert from 'node:assert/strict';
import { HOUR, openClockLab } from '../../support/clock.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { fixture, makeWorkspace, writeFiles } from '../../support/workspace.ts';

const evaluator = (bot, files) =>
  makeWorkspace({ command: 'node bot.mjs', ...bot }, { 'bot.mjs': fixture('clock/evaluator.mjs'), ...files });

describe('what an advance does not move', () => {
  it('is a bot whose clock is set to real, and the scenario says so', async () => {
    const steps = [
      { say: `setTimeout(say, ${HOUR}, 'fired')` },
      { advance: '2h' },
      { say: 'await say(Math.abs(Date.now() / 1000 - ctx.message.date) < 5)' },
      { expect: 'true', count: 1, not: 'fired', early: true },
    ];
    const scenario = steps.map((step) => `- ${JSON.stringify(step)}`).join('\n');
    const { code, stdout } = await runCli(evaluator({ clock: 'real' }, { 'a.chat.yaml': scenario }), 'test');
    assert.equal(code, 0, stdout);
    assert.match(
      stdout,
      /a\.chat\.yaml:2: shop’s own clock and timers did not move, because .*"clock" to "real"/,
    );
  });

  it('is a database’s own time, and the lead outlasts the gateway', async () => {
    const folder = evaluator({}, { 'due.mjs': `export const DUE = 'SELECT * FROM notes WHERE at < now()';` });
    const first = await serve(folder);
    await first.call('startBot', { name: 'shop' });
    const { notes } = await first.call('advanceClock', { by: '5h' });
    assert.deepEqual(notes, [
      { bot: 'shop', text: 'shop’s clock moved, but a database’s own now() keeps real time.' },
    ]);
    await first.call('advanceClock', { by: '2h', botClock: false });
    await first.kill('SIGTERM');

    const second = await serve(folder);
    await second.call('startBot', { name: 'shop' });
    const times = await second.ask(await second.mint(), 'await say([Date.now(), ctx.message.date * 1000])');
    assert.deepEqual(
      times.split(',').map((time) => Math.round((time - Date.now()) / HOUR)),
      [5, 5],
    );
  });

  it('is what lies past a million timers, and the bot goes on', async () => {
    const lab = await openClockLab(evaluator());
    await lab.run('globalThis.timer = setInterval(() => {}, 50)');
    await assert.rejects(
      lab.advance('30d'),
      /fires at most 1,000,000 timers, so the bot’s clock moved by only 1[34]h/,
    );
    await lab.run('clearInterval(timer)');
  });
});

describe('a chat in which a timer fired', () => {
  it('is exported as a scenario that passes', async () => {
    const gateway = await serve(evaluator());
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint();
    await gateway.ask(id, `setTimeout(say, ${HOUR}, 'due'); await say('planned')`);
    await gateway.call('advanceClock', { by: '3h', botClock: false });
    await gateway.call('advanceClock', { by: '2h' });
    await gateway.ask(id, `await say('after')`);
    const { stdout } = await runCli(gateway.folder, 'export');
    assert.match(stdout, /equals: planned[^]*botClock: false[^]*advance: 2h\s+- expect:\s+equals: due/);
    await gateway.kill('SIGTERM');
    writeFiles(gateway.folder, { 'a.chat.yaml': stdout });
    const run = await runCli(gateway.folder, 'test');
    assert.equal(run.code, 0, run.stdout);
  });
});

describe('the clocks of a bot’s processes', () => {
  it('move together, and a new one starts with the lead', async () => {
    const worker = `const startedAt = Date.now();
      for (const hours of [1, 3]) setTimeout(() => process.send(hours + 'h'), hours * ${HOUR});
      process.send(startedAt);`;
    const lab = await openClockLab(evaluator({}, { 'worker.cjs': worker }));
    await lab.advance('1d');
    await lab.say(`setTimeout(say, 2 * ${HOUR}, '2h');
      require('node:child_process').fork('worker.cjs').on('message', (told) => say(Math.abs(told - Date.now()) < 60_000 || told));`);
    await lab.expect('true');
    await lab.advance('4h');
    for (const text of ['1h', '2h', '3h']) await lab.expect(text);
  });
});
