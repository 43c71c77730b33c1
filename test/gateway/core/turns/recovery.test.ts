import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { NOTICES } from '../../../../gateway/core/turns/commands.ts';
import { stopCutOffTurn } from '../../../../gateway/core/turns/ending.ts';
import { isTransient } from '../../../../gateway/core/turns/failures.ts';
import { BRIEF_ATTEMPT_MS, RETRY_PAUSE_MS } from '../../../../gateway/core/turns/recovery.ts';
import { INBOX } from '../../../support/core.ts';
import { echo, makeBot, MINUTE, never } from '../../../support/turns.ts';

const failure = (fields) => Object.assign(new Error('secret internals'), fields);
const attemptsOf = (bot) => bot.turns.map(({ attempt }) => attempt);

async function askThroughRetry(bot) {
  const message = bot.send('hi');
  await bot.advance(RETRY_PAUSE_MS);
  return bot.ended(message);
}

describe('turn recovery', () => {
  it('retries a transient failure once, without repeating what was sent', async () => {
    const bot = makeBot(async (turn) => {
      await turn.reply('One moment');
      if (turn.attempt === 1) throw failure({ status: 429 });
      await turn.reply('Done');
      await turn.reply('One moment');
    }).start();
    assert.equal((await askThroughRetry(bot)).turn, 'done');
    assert.deepEqual(bot.texts(), ['hi', 'One moment', 'Done', 'One moment']);
    assert.deepEqual(
      bot.turns[1].context.map(({ text }) => text),
      ['hi'],
    );
  });

  it('apologises after a second transient failure', async () => {
    const bot = makeBot(() => Promise.reject(failure({ status: 503 }))).start();
    await askThroughRetry(bot);
    assert.deepEqual(
      [attemptsOf(bot), bot.texts()],
      [
        [1, 2],
        ['hi', NOTICES.failure],
      ],
    );
  });

  it('does not retry after a long attempt', async () => {
    const bot = makeBot(() => {
      bot.realTime.now += BRIEF_ATTEMPT_MS + 1;
      throw failure({ status: 503 });
    }).start();
    await bot.ask('hi');
    assert.deepEqual([attemptsOf(bot), bot.texts()], [[1], ['hi', NOTICES.failure]]);
  });

  it('tells transient failures from the rest, as libraries report them', () => {
    for (const fields of [
      { statusCode: 500 },
      { error_code: 429 },
      { response: { status: 502 } },
      { cause: { cause: { code: 'ECONNRESET' } } },
    ]) {
      assert.ok(isTransient(failure(fields)), JSON.stringify(fields));
    }
    const loop = failure();
    loop.cause = loop;
    for (const error of [failure({ status: 401 }), failure({ code: 'ENOENT' }), loop, 'text', null])
      assert.ok(!isTransient(error));
  });

  it('keeps any other failure out of the chat, and gives the developer its stack', async () => {
    const bot = makeBot(() => Promise.reject(failure())).start();
    assert.equal((await bot.ask('hi')).turn, 'failed');
    assert.deepEqual([attemptsOf(bot), bot.texts()], [[1], ['hi', NOTICES.failure]]);
    assert.match(bot.logs[0], new RegExp(`${bot.thread.id}.*secret internals\n +at .*recovery\\.test`));
  });

  it('ends a hung turn, refuses its late reply, and goes on', async () => {
    const bot = makeBot((turn) => (turn.message.text === 'hang' ? never() : echo(turn))).start();
    bot.send('hang');
    const next = bot.send('next');
    await bot.advance(MINUTE);
    await bot.ended(next);
    assert.ok(bot.turns[0].signal.aborted);
    await assert.rejects(bot.turns[0].reply('late'), /turn is over/);
    assert.deepEqual(bot.texts(), ['hang', 'next', NOTICES.failure, 'echo: next']);
  });

  it('lets no turn end in silence, unless the handler means it', async () => {
    const bot = makeBot((turn) =>
      ({ quiet: turn.staySilent, like: () => turn.react('👍') })[turn.message.text]?.(),
    ).start();
    for (const text of ['quiet', 'like', 'forgot']) await bot.ask(text);
    assert.deepEqual(bot.texts(), ['quiet', 'like', 'forgot', NOTICES.failure]);
  });

  for (const [how, stop, typed] of [
    ['the button', (bot) => assert.ok(bot.runner.stopTurn(bot.thread.id)), []],
    ['/stop', (bot) => bot.send('/stop'), ['/stop']],
  ]) {
    it(`ends a turn silently on ${how}`, async () => {
      const bot = makeBot((turn) => (turn.message.text === 'think' ? never() : echo(turn))).start();
      const message = bot.send('think');
      await bot.settle();
      stop(bot);
      await bot.ask('next');
      assert.deepEqual([message.turn, bot.turns[0].signal.aborted, bot.logs], ['stopped', true, []]);
      assert.deepEqual(bot.texts(), ['think', ...typed, 'next', 'echo: next']);
    });
  }

  it('takes up a turn that a crash cut off, however late, and apologises after a second crash', async () => {
    const bot = makeBot((turn) => turn.reply('Looking').then(never)).start();
    const message = bot.send('hi');
    for (let crashes = 0; crashes < 2; crashes++) {
      await bot.settle();
      bot.crash();
      await bot.advance(600 * MINUTE);
      bot.start();
    }
    await bot.ended(message);
    assert.deepEqual(
      [attemptsOf(bot), bot.texts()],
      [
        [1, 2],
        ['hi', 'Looking', NOTICES.failure],
      ],
    );
  });

  it('loses no turn to graceful restarts, and none is taken up that was stopped meanwhile', async () => {
    const bot = makeBot(never).start();
    const message = bot.send('hi');
    for (let restarts = 0; restarts < 3; restarts++) {
      await bot.settle();
      bot.runner.close(true);
      bot.start();
    }
    await bot.settle();
    bot.crash();
    assert.ok(stopCutOffTurn(bot, bot.thread));
    await bot.start().settle();
    assert.deepEqual([attemptsOf(bot), message.turn, bot.texts()], [[1, 2, 2, 2], 'stopped', ['hi']]);
  });

  it('sends a different photo on a retry, and tells the handler what it already sent', async () => {
    const bot = makeBot(async ({ reply, attempt }) => {
      await reply('', { media: { kind: 'photo', url: `https://example.com/${attempt}.png` } });
      if (attempt === 1) throw failure({ status: 500 });
    }).start();
    await askThroughRetry(bot);
    assert.deepEqual(
      [bot.texts(), bot.turns.map(({ sent }) => sent.length)],
      [
        ['hi', '[photo]', '[photo]'],
        [0, 1],
      ],
    );
  });

  it('runs a thread’s turns one at a time, and threads side by side', async () => {
    let release;
    const bot = makeBot(async (turn) => {
      if (turn.message.text === 'slow') await new Promise((resolve) => (release = resolve));
      await echo(turn);
    }).start();
    bot.send('slow');
    const second = bot.send('second');
    await bot.ask('elsewhere', bot.mint('ada', 'whatsapp'));
    assert.deepEqual(
      bot.turns.map(({ message }) => message.text),
      ['slow', 'elsewhere'],
    );
    release();
    await bot.ended(second);
    assert.deepEqual(bot.texts(), ['slow', 'second', 'echo: slow', 'echo: second']);
    assert.deepEqual(
      bot.turns[2].context.map(({ text }) => text),
      ['slow', 'echo: slow', 'second'],
    );
  });

  it('answers every message exactly once, wherever crashes fall', async () => {
    const step = fc.oneof(fc.constantFrom('send', 'send elsewhere', 'crash'), fc.nat(25));
    const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
      const bot = makeBot().start();
      const other = bot.mint('lin');
      const sent = [];
      for (const what of steps) {
        if (what === 'crash') [bot.crash, bot.start].forEach((run) => run());
        else if (typeof what === 'string')
          sent.push(bot.send(`m${sent.length}`, what === 'send' ? bot.thread : other));
        else for (let hop = 0; hop < what; hop++) await undefined;
      }
      await Promise.all(sent.map(bot.ended));
      const all = [...bot.state.allMessages()];
      for (const { id, text, turn } of sent) {
        const answers = all.filter(({ turnOf }) => turnOf === id).map((answer) => answer.text);
        assert.equal(new Set(answers).size, answers.length);
        assert.equal(answers.at(-1), turn === 'done' ? `echo: ${text}` : NOTICES.failure);
      }
      assert.equal(
        bot.transcripts.count({ userKey: 'ada' }) + bot.transcripts.count({ userKey: 'lin' }),
        all.length,
      );
      assert.equal(bot.deliveries.size(INBOX), 0);
    });
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });
});
