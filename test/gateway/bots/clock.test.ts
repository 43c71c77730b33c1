import assert from 'node:assert/strict';
import { keepForSuite } from '../../support/cleanup.ts';
import { assertTimersKeepOrder, HOUR, openClockLab, timed, unmet } from '../../support/clock.ts';
import { fixture, makeHandlerWorkspace, makeWorkspace } from '../../support/workspace.ts';

const evaluator = (bot) =>
  makeWorkspace({ command: 'node bot.mjs', ...bot }, { 'bot.mjs': fixture('clock/evaluator.mjs') });

describe('a Node bot’s clock', () => {
  let lab;
  keepForSuite(async () => (lab = await openClockLab(evaluator())));
  afterEach(() => assert.doesNotMatch(lab.output.join('\n'), /failed/));

  it('fires each kind of timer in order, once, and none early', async () => {
    await lab.run(`
      const timers = require('node:timers/promises');
      timers.setTimeout(3 * ${HOUR}, 'promise').then(say);
      setTimeout(say, ${HOUR}, 'timeout');
      clearTimeout(setTimeout(say, ${HOUR}, 'cleared'));
      const interval = setInterval(() => (say('interval'), clearInterval(interval)), 2 * ${HOUR});
      require('node:util').promisify(setTimeout)(4 * ${HOUR}, 'promisified').then(say);
      timers.scheduler.wait(5 * ${HOUR}).then(() => say('scheduler'));
      (async () => { for await (const tick of timers.setInterval(6 * ${HOUR}, 'ticks')) return say(tick); })();`);
    await lab.advance('59m');
    await lab.expectSilence();
    await lab.advance('2d');
    const expected = ['timeout', 'interval', 'promise', 'promisified', 'scheduler', 'ticks'];
    assert.deepEqual(await lab.texts(6), expected);
  });

  it('keeps Node’s ways: refresh, abort, this, and the async context', async () => {
    await lab.run(`
      const timers = require('node:timers/promises');
      const storage = new (require('node:async_hooks').AsyncLocalStorage)();
      let count = 0;
      storage.run('kept', () => setTimeout(function () {
        say(storage.getStore());
        if (++count < 2) this.refresh();
      }, ${HOUR}));
      const aborting = new AbortController();
      timers.setTimeout(9 * ${HOUR}, 'late', aborting).then(say, (error) => say(error.code));
      setTimeout(() => aborting.abort(), 3 * ${HOUR});`);
    await lab.advance('10h');
    assert.deepEqual(await lab.texts(3), ['kept', 'kept', 'ABORT_ERR']);
  });

  it('shows a timer its own time, on every clock and on the wire', async () => {
    await lab.run(`
      const read = () => [Date.now(), +new Date(), performance.now(), process.uptime() * 1e3, process.hrtime()[0] * 1e3];
      const before = [...read(), Date.now()];
      setTimeout(async () => {
        const after = [...read(), (await say('now')).date * 1000];
        await say(after.map((time, index) => Math.round((time - before[index]) / 60_000)));
        await say(require('node:fs').statSync('.').mtime instanceof Date && new Date().constructor === Date);
      }, ${HOUR});`);
    await lab.advance('5h');
    assert.deepEqual(await lab.texts(3), ['now', '60,60,60,60,60,60', 'true']);
  });

  it('lets a timer’s work finish before the next fires', async () => {
    await lab.run(`
      const { promisify } = require('node:util');
      setTimeout(async () => {
        await require('node:fs/promises').readFile('bot.mjs');
        await promisify(require('node:crypto').pbkdf2)('a', 'b', 100_000, 32, 'sha256');
        // Random bytes do not shrink, so they take many jobs in the thread pool.
        await promisify(require('node:zlib').gzip)(require('node:crypto').randomBytes(1e7));
        await promisify(require('node:child_process').exec)('exit 0');
        await say('first');
      }, ${HOUR});
      setTimeout(say, ${HOUR} + 60_000, 'second');`);
    await lab.advance('2h');
    assert.deepEqual(await lab.texts(2), ['first', 'second']);
  });

  it('keeps the order of any timers', () =>
    assertTimersKeepOrder(lab, {
      kindCount: 2,
      numRuns: 10,
      start: (timers) =>
        lab.run(`
          globalThis.round?.abort();
          const { signal } = (globalThis.round = new AbortController());
          const [fired, startedAt] = [(globalThis.fired = []), Date.now()];
          const note = (id) => fired.push([id, (Date.now() - startedAt) / ${HOUR}]);
          require('node:events').setMaxListeners(0, signal);
          ${JSON.stringify(timers)}.forEach(async ([kind, hours, isRepeated, followUp], id) => {
            const fire = () => (note('' + id), followUp && setTimeout(note, followUp * ${HOUR}, id + '+'));
            if (kind === 0) {
              const timer = (isRepeated ? setInterval : setTimeout)(fire, hours * ${HOUR});
              return signal.addEventListener('abort', () => clearTimeout(timer));
            }
            do fire(await require('node:timers/promises').setTimeout(hours * ${HOUR}));
            while (isRepeated && !signal.aborted);
          });`),
      async read() {
        await lab.say('await say(JSON.stringify(fired))');
        return JSON.parse((await lab.expect('['))[0].text);
      },
    }).finally(() => lab.run('round.abort()')));

  it('lets no call time out that a fault holds', async () => {
    await lab.run(`setTimeout(say, ${HOUR}, 'delayed')`);
    await lab.fault('delay', { method: 'sendMessage', by: '2h', count: 1 });
    await lab.advance('2h');
    await lab.advance('2h');
    await lab.expect('delayed', { notBefore: '59m' });
  });

  it('stays as it is for a step that says so, and messages still look fresh', async () => {
    await lab.run(`globalThis.timer = setTimeout(say, ${HOUR}, 'fired')`);
    await lab.advance('8h', { botClock: false });
    await lab.expectSilence();
    await lab.say('clearTimeout(timer); await say(Math.abs(Date.now() / 1000 - ctx.message.date) < 5)');
    await lab.expect('true');
  });

  it('catches a late reply without waiting for it', async () => {
    await lab.run(`setTimeout(() => setTimeout(say, 9000, 'late'), 9000)`);
    assert.ok((await timed(() => unmet(lab.expectSilence(), /there was "late"/))) < 5000);
  });

  it('measures a timeout and notBefore on the bot’s clock', async () => {
    await lab.say(`setTimeout(() => setTimeout(say, 4000, 'slow'), 4000)`);
    await unmet(lab.expect('slow', { timeout: '4100ms' }), /none came within 4.1s/);
    await lab.expect('slow', { notBefore: '8s' });
    await lab.say(`setTimeout(say, 4000, 'soon')`);
    await unmet(lab.expect('soon', { notBefore: '8s' }), /but it came after [4-7]/);
  });

  it('waits out a 429 in no real time', async () => {
    await lab.fault('refuse', { status: 429, retryAfter: 30, method: 'sendMessage', count: 1 });
    await lab.say(`await say('hi').catch(async ({ parameters }) => {
      await new Promise((resolve) => setTimeout(resolve, parameters.retry_after * 1000));
      await say('hi again');
    })`);
    assert.ok((await timed(() => lab.expect('hi again', { notBefore: '30s', timeout: '40s' }))) < 5000);
  });

  it('keeps its lead across a restart, which loses a timer, and a backlog looks as old as it is', async () => {
    await lab.run(
      `require('node:fs').writeFileSync('then', '' + Date.now()); setTimeout(say, 3 * ${HOUR}, 'lost')`,
    );
    await lab.advance('1h');
    await lab.stop('SIGKILL');
    await lab.say(`const hoursSince = (time) => Math.round((Date.now() - time) / ${HOUR});
      await say([require('node:fs').readFileSync('then', 'utf8'), ctx.message.date * 1000].map(hoursSince))`);
    await lab.advance('8h');
    await lab.start();
    assert.deepEqual(await lab.texts(1), ['9,8']);
  });
});

describe('a handler’s clock', () => {
  it('moves, and a turn’s sleep is skipped', async () => {
    const folder = makeHandlerWorkspace(
      `
      const startedAt = Date.now();
      export default async ({ message, reply }) => {
        await new Promise((resolve) => setTimeout(resolve, Number(message.text)));
        const minutes = [startedAt, message.timestamp].map((time) => Math.floor((Date.now() - time) / 60_000));
        await reply(minutes.join());
      };`,
      { turnTimeout: '3h' },
    );
    const lab = await openClockLab(folder, { platform: 'telegram', timeout: '500ms' });
    await lab.say(`${HOUR}`);
    await lab.advance('5h');
    assert.deepEqual(await lab.texts(1), ['60,60']);
    await lab.say('9000');
    assert.ok((await timed(() => lab.expect('300,0', { notBefore: '9s', timeout: '20s' }))) < 5000);
  });
});
