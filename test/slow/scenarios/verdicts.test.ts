import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { openLab } from '../../../dist/index.js';
import { makeCheckedBot } from '../../support/check.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { runCli } from '../../support/processes.ts';
import { fixture, makeHandlerWorkspace, makeWorkspace, writeFiles } from '../../support/workspace.ts';

async function open(options) {
  const lab = await openLab(options);
  onCleanup(lab.close);
  return lab;
}
const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });
const yaml = (...steps) => steps.map((step) => `- ${step}`).join('\n');
const grammyBot = (body) => `import { Bot } from 'grammy';
const bot = new Bot('1:made-up');
${body}
bot.catch((error) => console.error(error.message));
await bot.start();`;

async function listening(server) {
  onCleanup(() => server.close());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

describe('a negative expectation, on a Node bot that is still at work', () => {
  /** Three times the `quiet` after which this bot would otherwise count as finished. */
  const PAUSE_MS = 1500;
  let lab;
  keepForSuite(async () => {
    const later = (work) => setTimeout(work, PAUSE_MS);
    const env = {
      PAUSE_MS,
      WEB: await listening(
        createHttpServer((request, response) => request.url === '/' && later(() => response.end())),
      ),
      DATABASE: await listening(
        createServer((socket) => socket.once('data', () => later(() => socket.end('row')))),
      ),
    };
    const folder = makeWorkspace(
      {
        command: 'npm start',
        env,
        network: { allow: [`localhost:${env.WEB}`, `localhost:${env.DATABASE}`] },
      },
      {
        'bot.mjs': fixture('late-editor.mjs'),
        'package.json': { scripts: { start: 'node bot.mjs' } },
      },
    );
    lab = await open({ folder, quiet: '500ms' });
  });

  for (const work of ['timer', 'unref', 'promise', 'fetch', 'http', 'query', 'child', 'compute']) {
    it(`waits for: ${work}`, async () => {
      await lab.say(work);
      await unmet(lab.expect({ not: 'SECRET' }), /there was "SECRET"/);
      await lab.expect('SECRET');
    });
  }

  it('does not wait for what is planned for much later', async () => {
    await lab.say('reminder');
    const startedAt = Date.now();
    await lab.expect({ not: 'SECRET', count: 1 });
    assert.ok(Date.now() - startedAt < 9000);
  });

  it('fails if a call is still open when the time is up, and names it', async () => {
    await lab.say('hang');
    await unmet(
      lab.expect({ not: 'SECRET', timeout: '1s' }),
      /was still waiting for a call to 127\.0\.0\.1:\d+/,
    );
  });
});

describe('a scenario’s verdict', () => {
  it('waits long enough for a bot that has an interval running', async () => {
    const settings = { command: 'node bot.mjs', env: { PAUSE_MS: 4000 } };
    const lab = await open({ folder: makeWorkspace(settings, { 'bot.mjs': fixture('late-editor.mjs') }) });
    await lab.say('interval');
    await unmet(lab.expect({ not: 'SECRET' }), /there was "SECRET"/);
  });

  it('waits long enough for a bot whose work is done by a child that it started with', async () => {
    const bot = grammyBot(`import { spawn } from 'node:child_process';
      const model = spawn('sh', ['-c', 'read id; sleep 4; echo $id; read id']);
      model.stdout.on('data', (id) => bot.api.sendMessage(Number(id), 'SECRET'));
      bot.on('message', (c) => c.reply('…').then(() => void model.stdin.write(c.chat.id + '\\n')));`);
    const lab = await open({ folder: makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot }) });
    await lab.say('hi');
    await unmet(lab.expect({ not: 'SECRET' }), /there was "SECRET"/);
  });

  it('waits long enough for a bot that cannot be seen into', async function () {
    const python = process.env.PYTHON_WITH_TELEGRAM ?? this.skip();
    const env = { API: '${telegram.apiRoot}/bot${telegram.token}' };
    const folder = makeWorkspace(
      { command: `${python} bot.py`, env },
      { 'bot.py': fixture('late-editor.py') },
    );
    const lab = await open({ folder });
    await lab.say('hi');
    await unmet(lab.expect({ not: 'SECRET' }), /there was "SECRET"/);
  });

  it('sees a message to a pinned user who has not spoken, in whichever chat of theirs', async () => {
    const bot = grammyBot(
      `bot.on('message', (c) => c.api.sendMessage(777, 'New ' + c.msg.text).then(() => c.reply('ok')));`,
    );
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot });
    const lab = await open({ folder, users: [{ key: 'ada' }, { key: 'admin', telegramId: 777 }] });
    for (const text of ['order', 'refund']) {
      await lab.say(text);
      await lab.expect('ok');
      await unmet(lab.expectSilence({ as: 'admin' }), new RegExp(`there was "New ${text}"`));
      await lab.expect(`New ${text}`, { as: 'admin' });
      await lab.newChat('admin');
    }
  });

  const CRASHES = grammyBot(`bot.hears('crash', () => void setTimeout(() => process.exit(1), 100));
    bot.on('message', (c) => c.reply('ok'));`);
  for (const command of ['node --watch bot.mjs', 'tsx watch bot.mjs', 'while true; do node bot.mjs; done']) {
    it(`sees a crash under "${command}"`, async () => {
      const lab = await open({ folder: makeWorkspace({ command }, { 'bot.mjs': CRASHES }) });
      await lab.say('hi');
      await lab.expectRunning();
      await lab.say('crash');
      await unmet(lab.expectRunning(), /shop exited, though its command is still running/);
    });
  }

  it('fails a poller that is stuck on an update', async () => {
    const bot = `import { Api } from 'grammy';
      const api = new Api('1:made-up');
      for (let offset = 0; ; )
        for (const { update_id, message } of await api.getUpdates({ offset, timeout: 30 })) {
          if (message?.text === '/poison') break;
          offset = update_id + 1;
        }`;
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot });
    const lab = await open({ folder, quiet: '100ms' });
    await lab.newGroup('Club');
    await lab.say('/poison');
    await unmet(lab.expectRunning({ timeout: '300ms' }), /shop had \d left to handle/);
    await unmet(lab.expectMember('member', { in: 'Club', timeout: '300ms' }), /had \d left to handle/);
  });

  it('sees a crash as a lab is closed', async () => {
    const lab = await open({ folder: makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': CRASHES }) });
    await lab.say('crash');
    await unmet(lab.close(), /shop exited/);
  });

  it('sees a crash under a watcher, however short the timeout', async () => {
    const output = new EventEmitter();
    const lab = await open({
      folder: makeWorkspace({ command: 'node --watch bot.mjs' }, { 'bot.mjs': CRASHES }),
      timeout: '100ms',
      onOutput: (line) => line.includes('Failed running') && output.emit('crash'),
    });
    await Promise.all([once(output, 'crash'), lab.say('crash')]);
    await unmet(lab.restart(), /shop exited, though its command is still running/);
  });

  it('sees a crash that follows the last step', async () => {
    const bot = grammyBot(`bot.on('message', async (c) => {
      await c.reply('ok');
      if (Number(c.msg.text)) setTimeout(() => process.exit(1), Number(c.msg.text));
    });`);
    const folder = makeWorkspace(
      { command: 'node bot.mjs' },
      {
        'bot.mjs': bot,
        'answered.chat.yaml': yaml('say: 150', 'expect: ok'),
        'unanswered.chat.yaml': yaml('say: hi', 'expect: ok', 'say: 1500'),
      },
    );
    const { stdout } = await runCli(folder, 'test');
    assert.match(stdout, /\banswered\.chat\.yaml:2: shop exited[^]*unanswered\.chat\.yaml:3: shop exited/);
  });

  it('sees a webhook bot crash under a watcher before its first call', async () => {
    const folder = await makeCheckedBot('cloud', { command: 'node --watch cloud.mjs' });
    writeFiles(folder, {
      'cloud.mjs': fixture('check/cloud.mjs').replace('const from =', 'process.exit(1); const from ='),
    });
    const lab = await open({ folder });
    await lab.say('hi');
    await unmet(lab.expectRunning(), /shop exited, though its command is still running/);
  });

  it('acts on the poll and the link that the bot is about to send, and not on older ones', async () => {
    const bot = grammyBot(`const later = (work) => void setTimeout(work, 200);
      bot.command('poll', (c) => later(() => c.replyWithPoll('Tea?', [c.match, 'no'])));
      bot.command('link', (c) => later(() => c.reply('https://t.me/' + c.me.username + '?start=' + c.match)));
      bot.command('start', (c) => c.reply('came by ' + c.match));`);
    const lab = await open({ folder: makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot }) });
    for (const word of ['old', 'new']) {
      await lab.say(`/poll ${word}`);
      await lab.vote([word]);
      await lab.say(`/link ${word}`);
      await lab.openLink();
      await lab.expect(`came by ${word}`);
    }
  });

  it('leaves out what it is told to ignore', async () => {
    const bot = grammyBot(`bot.on('message', (c) => c.reply('price 1').then(() => c.reply('ok')));`);
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot });
    const lab = await open({ folder, ignore: ['/^price \\d/'] });
    await lab.say('hi');
    assert.deepEqual(await lab.expect({ count: 1 }), [{ text: 'ok', buttons: [], media: undefined }]);
  });

  it('lists the calls that got 501 under a pass', async () => {
    const bot = grammyBot(`bot.on('message', (c) => c.reply('ok').then(() => c.api.getManagedBotToken(1)));`);
    const files = { 'bot.mjs': bot, 'a.chat.yaml': yaml('new chat', 'say: hi', 'expect: ok') };
    const folder = makeWorkspace({ command: 'node bot.mjs' }, files);
    const { code, stdout } = await runCli(folder, 'test', '--junit', 'r.xml');
    assert.equal(code, 0, stdout);
    for (const report of [stdout, readFileSync(join(folder, 'r.xml'), 'utf8')])
      assert.match(report, /a\.chat\.yaml:2: getManagedBotToken got 501/);
    const checked = await runCli(folder, 'check', '--only', 'burst', '--json');
    assert.deepEqual(
      JSON.parse(checked.stdout).notSimulated.map(({ method }) => method),
      ['getManagedBotToken'],
    );
    assert.match(checked.stderr, /getManagedBotToken got 501/);
  });
});

describe('a fault that hits nothing', () => {
  const ECHO = `export default (turn) => turn.reply('echo')`;
  const talk = ['say: hi', 'expect: echo'];
  const makeBot = (files) => makeHandlerWorkspace(ECHO, { platforms: ['telegram'] }, files);

  it('fails the scenario at its own line, unless it need not hit', async () => {
    const { code, stdout } = await runCli(
      makeBot({
        'cleared.chat.yaml': yaml('fault: {kind: cut, method: react}', ...talk, 'clear faults', ...talk),
        'left.chat.yaml': yaml(...talk, 'fault: hold'),
        'waited.chat.yaml': yaml(...talk, 'wait until hit: {timeout: 50ms}'),
        'z.chat.yaml': yaml(
          'fault: {kind: cut, method: react, optional: true}',
          'fault: flood-limits',
          'wait until hit: {timeout: 50ms, optional: true}',
          'fault: {kind: delay, by: 1ms, method: send, count: 1}',
          'say: hi',
          'wait until hit',
          'expect: echo',
          'clear faults',
        ),
      }),
      'test',
    );
    assert.match(
      stdout,
      /cleared\.chat\.yaml:1: This fault hit no call[^]*left\.chat\.yaml:3: This fault hit no call/,
    );
    assert.match(
      stdout,
      /waited\.chat\.yaml:3: Expected a fault to hit a call[^]*✓ z [^]*1 passed, 3 failed/,
    );
    assert.equal(code, 1);
  });

  it('is no ground for "expect hits", which counts a fault that is used up or cleared', async () => {
    const lab = await open({ folder: makeBot() });
    const hits = (atMost) => lab.expectHits({ atMost, within: '1ms' });
    await assert.rejects(hits(0), /No fault has been set/);
    await lab.fault('delay', { by: '1ms', method: 'send' });
    await lab.fault('refuse', { status: 429, method: 'send', count: 2 });
    await lab.say('hi');
    await lab.expect('echo');
    await lab.clearFaults();
    await unmet(hits(2), /at most 2 calls, but it hit 3/);

    await lab.fault('refuse', { status: 429, method: 'send', count: 2 });
    await lab.say('hi');
    await lab.expect('echo');
    await hits(2);
    await unmet(hits(1), /at most 1 call, but it hit 2/);
  });

  it('fails a lab when it is closed', async () => {
    const lab = await open({ folder: makeBot() });
    await lab.fault('cut', { method: 'react' });
    await lab.say('hi');
    await lab.expect('echo');
    await unmet(lab.close(), /This fault hit no call/);
  });
});
