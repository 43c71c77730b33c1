import assert from 'node:assert/strict';
import { check, CHECK_TIMEOUT_MS, findingsOf } from '../../support/check.ts';
import { makeWorkspace } from '../../support/workspace.ts';

const ADMIN = 123_456_789;
const FETCH = `fetch('https://quotes.example.invalid')`;

/** `/start` offers `/boom`, whose handler is given. */
const checkWith = ({ before = '', boom = 'context.nope.x' }, only = 'actions') =>
  check(
    makeWorkspace(
      { command: 'node bot.mjs' },
      {
        'bot.mjs': `import { Bot } from 'grammy';
          const bot = new Bot('1:made-up');
          bot.catch(({ error }) => console.error(error));
          ${before}
          bot.command('start', (context) => context.reply('Try /boom'));
          bot.command('boom', async (context) => ${boom});
          await bot.start();`,
      },
    ),
    '--only',
    only,
  );

describe('what the lab lacks', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  for (const [habit, before] of Object.entries({
    'forwards its errors to an admin': `bot.catch(({ error }) => {
      console.error(error);
      bot.api.sendMessage(${ADMIN}, String(error)).catch(() => {});
    });`,
    'did without a web host in an earlier turn': `bot.command('start', (_, next) => ${FETCH}.catch(() => {}).then(next));`,
    'logs its errors as JSON': `bot.catch(({ error: { message, stack } }) => console.log(JSON.stringify({ err: { message, stack } })));`,
  }))
    it(`hides no error of a bot that ${habit}`, async () => {
      const run = await checkWith({ before });
      const [{ verdict, reason, location }] = findingsOf(run);
      assert.match(reason, /"\/boom".*TypeError: Cannot read properties of undefined \(reading 'x'\)"\.$/);
      assert.deepEqual([run.code, verdict, location.file], [1, 'fail', 'bot.mjs']);
    });

  it('hides no exit at a blocked user, of a bot that pings a web host', async () => {
    const before = `bot.catch(({ error }) => { throw error; });
      bot.use((_, next) => ${FETCH}.catch(() => {}).then(next));`;
    const run = await checkWith({ before }, 'blocked');
    assert.deepEqual([run.code, run.having('fail')], [1, ['blocked']], run.stderr);
  });

  for (const [need, boom] of Object.entries({
    'an admin’s chat': `(await bot.api.sendMessage(${ADMIN}, 'An order'), context.reply('Sent'))`,
    'the message to an admin': `context.reply('No. ' + (await bot.api.sendMessage(${ADMIN}, 'An order').catch(() => {})).message_id)`,
    'an admin’s chat, though it is wrapped': `bot.api.sendMessage(${ADMIN}, 'An order').catch((cause) => Promise.reject(new Error('No manager', { cause })))`,
    'a web host': `context.reply((await ${FETCH}.catch(() => {})).statusText)`,
  }))
    it(`excuses an error for want of ${need}`, async () => {
      const run = await checkWith({ boom });
      assert.deepEqual([findingsOf(run), run.having('skipped')], [[], ['actions']], run.stderr);
    });

  it('excuses an exit that the refusal of a host at the start brings about later', async () => {
    const before = `const quote = await ${FETCH}.catch((error) => error);
      bot.catch(({ error }) => { throw quote; });`;
    const run = await checkWith({ before });
    assert.deepEqual([run.code, findingsOf(run)], [2, []], run.stderr);
    assert.match(run.notJudged[0].problem.message, /--allow quotes\.example\.invalid/);
  });

  const gate = (onError) => `bot.use(async (context, next) => {
    const member = await bot.api.getChatMember('@shopnews', context.from.id).catch(() => ${onError});
    return member ? next() : context.reply('Join @shopnews first');
  });`;

  it('leaves a bot judged whose gate stands open when its channel is missing', async () => {
    const run = await checkWith({ before: gate(true), boom: `context.reply('Boom')` });
    assert.deepEqual([run.code, run.having('pass')], [0, ['actions']], run.stderr);
  });

  it('leaves a bot unjudged that keeps everyone at the gate of its channel', async () => {
    const { code, notJudged } = await checkWith({ before: gate(false) });
    assert.equal(code, 2);
    assert.match(notJudged[0].problem.fix, /"chats"/);
  });
});
