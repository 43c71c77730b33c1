import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SCREEN_DRILL_IDS } from '../../../gateway/config/drill-ids.ts';
import { assertProven, check, CHECK_TIMEOUT_MS, findingsOf } from '../../support/check.ts';
import { runCli } from '../../support/processes.ts';
import { fixture, makeProject, writeFiles } from '../../support/workspace.ts';

const ALL = ['--only', [...SCREEN_DRILL_IDS, 'memory'].join(), '--budget', '3m'];

const configOf = (settings, users) => ({
  users,
  bots: [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs', ...settings }],
});
const makeFlorist = (DEFECT = '', settings = {}, files = {}) =>
  makeProject({
    'threadlab.json': configOf({ env: { DEFECT }, ...settings }),
    'bot.mjs': fixture('check/florist.mjs'),
    'brain.mjs': fixture('check/brain.mjs'),
    ...files,
  });
const makeBot = (body, users) =>
  makeProject({
    'threadlab.json': configOf({}, users),
    'bot.mjs': `import { Bot } from 'grammy';\nconst bot = new Bot('1:made-up');\n${body}\nawait bot.start();`,
  });
const listed = (run) => findingsOf(run).map(({ verdict, id }) => `${verdict} ${id}`);
const textsOf = ({ stdout }) => JSON.parse(stdout).maps[0].screens.map(({ text }) => text);

const makeSound = (files) => makeFlorist('', {}, files);

describe('threadlab check, exploring', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  it('maps a sound bot, finds nothing, and saves its paths as a suite that a broken one fails', async () => {
    const folder = makeFlorist();
    const run = await check(folder, ...ALL, '--save-paths', 'paths');
    assert.deepEqual([listed(run), run.code], [[], 0], run.stderr);
    for (const id of [
      'start',
      'actions',
      'payment',
      'wrong-input',
      'two-users',
      'group',
      'model-down',
      'model-answer',
      'memory',
    ])
      assert.equal(run.drill(id).verdict, 'pass', run.stderr);
    for (const text of [
      'Nine to five.',
      'What shall the card say?',
      'Here is your voucher.',
      'Write /tip <topic> for advice.',
    ])
      assert.ok(textsOf(run).includes(text), text);
    assert.equal(textsOf(run).includes('The back room.'), false);
    assert.match(run.stderr, /It found \d+ screens.*\n {2}Nothing that it saw was left out/);

    const replay = await runCli(folder, 'test', 'paths', '--workers', '2');
    assert.equal(replay.code, 0, replay.stdout);
    const paths = readdirSync(join(folder, 'paths')).map((name) => [
      name,
      readFileSync(join(folder, 'paths', name), 'utf8'),
    ]);
    const hours = paths.filter(([name]) => name.includes('hours'));
    assert.equal((await runCli(makeFlorist('crash', {}, Object.fromEntries(hours)), 'test')).code, 1);
  });

  it('reports each cause once, worst first, with its line and a scenario', async () => {
    const folder = makeFlorist('crash,markup,no-checkout');
    const run = await check(folder, '--only', 'actions,payment,wrong-input,odd-text', '--budget', '3m');
    assert.deepEqual(
      [listed(run), run.code],
      [['fail actions', 'fail payment', 'fail wrong-input'], 1],
      run.stderr,
    );
    const { reason, location, reach } = run.drill('actions');
    const line =
      fixture('check/florist.mjs')
        .split('\n')
        .findIndex((text) => text.includes('hours.today')) + 1;
    assert.match(reason, /^After "hours", shop exited with code 1/);
    assert.deepEqual([location, reach], [{ file: 'bot.mjs', line }, 'everyone']);
    await assertProven(run, folder, makeSound);
  });

  it('finds a dead button, a model that is trusted, and a dialogue that a restart forgets', async () => {
    const folder = makeFlorist('dead-button,trusts-model,forgets');
    const run = await check(folder, '--only', 'actions,model-down,model-answer,memory', '--budget', '3m');
    assert.deepEqual(
      listed(run),
      ['fail actions', 'fail model-down', 'fail model-answer', 'fail model-answer', 'warn memory'],
      run.stderr,
    );
    await assertProven(run, folder, makeSound);
  });

  it('finds a form that all users share', async () => {
    const folder = makeFlorist('shared-form');
    const run = await check(folder, '--only', 'two-users', '--budget', '3m');
    assert.deepEqual(listed(run), ['fail two-users'], run.stderr);
    await assertProven(run, folder, makeSound);
  });

  it('says what the config adds, keeps off what it names, and follows scenarios', async () => {
    const explore = { say: ['open sesame'], avoid: ['HOURS'] };
    const guided = await check(makeFlorist('crash', { explore }), '--only', 'actions');
    assert.deepEqual([listed(guided), textsOf(guided).includes('The back room.')], [[], true], guided.stderr);
    assert.match(guided.stderr, /The config kept it from "hours"/);

    const scenario = { 'back.chat.yaml': '- say: open sesame\n- expect: back room\n' };
    assert.ok(
      textsOf(await check(makeFlorist('', {}, scenario), '--only', 'actions')).includes('The back room.'),
    );
  });

  it('fails only on findings that are not accepted', async () => {
    const folder = makeFlorist('crash');
    assert.equal((await check(folder, '--only', 'actions', '--accept')).code, 0);
    writeFiles(folder, {
      'bot.mjs': `\n\n${fixture('check/florist.mjs')}`,
      'threadlab.json': configOf({ env: { DEFECT: 'crash,dead-button' } }),
    });
    const run = await check(folder, '--only', 'actions');
    assert.deepEqual(
      findingsOf(run).map(({ verdict, accepted }) => [verdict, accepted]),
      [
        ['warn', true],
        ['fail', undefined],
      ],
      run.stderr,
    );
    assert.equal(run.code, 1);
  });

  it('has a finding for a bot that dies of /start, and finds another probe', async () => {
    const folder = makeBot(
      `bot.command('start', () => process.exit(1));\nbot.hears('.ping', (c) => c.reply('pong'));`,
    );
    const run = await check(folder, '--only', 'start,burst');
    assert.deepEqual([listed(run), run.having('pass'), run.code], [['fail start'], ['burst'], 1], run.stderr);
    assert.match(run.stderr, /"\.ping" is answered/);
  });

  it('takes a bot that answers only one fixed chat for a leak, even if that is pinned', async () => {
    const folder = makeBot(`bot.on('message', (c) => bot.api.sendMessage(777, 'Hi'));`, [
      { key: 'admin', telegramId: 777 },
    ]);
    const run = await check(folder, '--only', 'start');
    assert.match(findingsOf(run)[0].reason, /sends to one other chat instead/);
    assert.equal(run.code, 1);
  });

  it('never writes as a pinned admin, unless strangers are turned away', async () => {
    const users = [{ key: 'admin', telegramId: 777 }];
    const open = makeBot(
      `bot.on('message', (c) => (c.from.id === 777 ? process.exit(1) : c.reply('Hi')));`,
      users,
    );
    assert.deepEqual((await check(open, '--only', 'burst')).having('pass'), ['burst']);
    const closed = makeBot(
      `bot.on('message', (c) => c.reply(c.from.id === 777 ? 'Your notes.' : 'Access denied.'));`,
      users,
    );
    assert.deepEqual(textsOf(await check(closed, '--only', 'actions')), ['Your notes.']);
    writeFiles(closed, { 'threadlab.json': configOf({}) });
    const shutOut = await check(closed, '--only', 'actions');
    assert.deepEqual(
      [shutOut.code, /turned every user away/.test(shutOut.stderr)],
      [2, true],
      shutOut.stderr,
    );
  });

  it('stops an endless bot at the budget, and says so', async () => {
    const folder = makeBot(`const word = () => crypto.randomUUID().replace(/[^a-f]/g, '');
      const doors = () => ({ reply_markup: { inline_keyboard: [[1, 2, 3].map((n) => ({ text: 'Door ' + 'ABC'[n - 1], callback_data: word() }))] } });
      bot.on('callback_query', (c, next) => c.answerCallbackQuery().then(next));
      bot.use((c) => c.reply('Room ' + (c.callbackQuery?.data ?? 'hall'), doors()));`);
    const run = await check(folder, '--only', 'actions', '--budget', '4s');
    assert.match(run.stderr, /The budget ran out with \d+ actions/);
    assert.equal(run.code, 0, run.stderr);
  });

  it('does not exit with 0 when it has judged nothing', async () => {
    const run = await check(makeFlorist(), '--only', 'redelivery');
    assert.deepEqual([run.having('skipped'), run.code], [['redelivery'], 2]);
  });
});
