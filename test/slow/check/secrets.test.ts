import assert from 'node:assert/strict';
import { join } from 'node:path';
import { serve } from '../../support/gateway.ts';
import { CLI, printed, runCli, runNode, TEST_ENV } from '../../support/processes.ts';
import { freePort } from '../../support/webhook.ts';
import { makeProject, makeWorkspace, readAll, writeFiles } from '../../support/workspace.ts';

const [GIVEN, INHERITED, IN_FILE, PASSWORD] = ['zulu-given', 'zulu"inherited', 'zulu in file', 'zulu/pw'];
const DB = `postgres://bot:${encodeURIComponent(PASSWORD)}@db.invalid/shop`;
const LEAK = /zulu/;

/** It prints and says all that it has, and dies of a refused send. */
const BOT = `import { Bot } from 'grammy';
  process.loadEnvFile();
  const { GIVEN, INHERITED, IN_FILE } = process.env;
  const all = [GIVEN, INHERITED, IN_FILE, decodeURIComponent(new URL(process.argv[2]).password)];
  if (all.includes(undefined)) process.exit(3);
  console.error('Error: ' + JSON.stringify(all), process.env, process.argv);
  const bot = new Bot('1:a');
  bot.hears(IN_FILE, (c) => c.reply('Welcome, admin'));
  bot.on('message', (c) => c.reply('.'.repeat(53) + all.join(' and ') + ' ' + encodeURIComponent(IN_FILE)));
  await bot.start();`;
const FILES = { 'bot.mjs': BOT, '.env': `IN_FILE="${IN_FILE}"\n` };

const runWith = (variables, cwd, ...args) =>
  runNode([CLI, ...args], { cwd, env: { ...TEST_ENV, ...variables } });

describe('a bot’s secrets', () => {
  it('are in no report of a check, and its finding runs again once they are set', async () => {
    const folder = makeProject(FILES);
    const options = ['--platform=telegram', '--only=blocked', `--env=GIVEN=${GIVEN}`, '--env=PORT=3000'];
    const reports = ['--save=out', '--junit=out/check.xml', '--json'];
    const run = await runWith(
      { INHERITED },
      folder,
      'check',
      ...options,
      ...reports,
      '--',
      'node',
      'bot.mjs',
      DB,
    );
    assert.equal(JSON.parse(run.stdout).drills[0].verdict, 'fail');
    assert.match(run.stderr, /set these variables:\n {2}GIVEN: .*\n {2}THREADLAB_ARGUMENT: /);
    assert.match(JSON.parse(run.stdout).drills[0].scenario, /GIVEN: \$\{env.GIVEN\}\n +PORT: "3000"/);

    const without = await runCli(folder, 'test', 'out');
    assert.equal(without.code, 2);
    assert.match(without.stdout, /needs THREADLAB_ARGUMENT, GIVEN from the environment/);
    const variables = { INHERITED, GIVEN, THREADLAB_ARGUMENT: DB };
    const replay = await runWith(variables, folder, 'test', 'out', '--junit=out/test.xml');
    assert.equal(replay.code, 1);
    assert.match(replay.stdout, /exited with code 1/);
    assert.doesNotMatch(JSON.stringify([run, replay, readAll(join(folder, 'out'))]), LEAK);
  });

  it('of a webhook are saved by name too', async () => {
    const [folder, port] = [makeProject({}), await freePort()];
    const secrets = { THREADLAB_VERIFY_TOKEN: 'zulu-verify', THREADLAB_APP_SECRET: 'zulu-signs' };
    writeFiles(folder, {
      'bot.mjs': `import { createServer } from 'node:http';
        import { json } from 'node:stream/consumers';
        createServer(async (request, response) => {
          const query = new URL(request.url, 'http://a').searchParams;
          if (request.method === 'GET') return response.end(query.get(query.get('hub.verify_token') === 'zulu-verify' && 'hub.challenge'));
          const { messages: [message] = [], metadata } = (await json(request)).entry[0].changes[0].value;
          response.end();
          if (!message) return;
          const sent = await fetch('https://graph.facebook.com/v21.0/' + metadata.phone_number_id + '/messages', {
            method: 'POST',
            headers: { authorization: 'Bearer a', 'content-type': 'application/json' },
            body: JSON.stringify({ messaging_product: 'whatsapp', to: message.from, text: { body: 'Hi' } }),
          });
          if (!sent.ok) throw new Error('zulu-signs');
        }).listen(${port});`,
    });
    const options = [
      '--platform=whatsapp-cloud',
      '--only=rate-limit',
      '--save=out',
      `--webhook=http://127.0.0.1:${port}/zulu9x/hook`,
    ];
    const given = ['--verify-token=zulu-verify', '--app-secret=zulu-signs'];
    const run = await runCli(folder, 'check', ...options, ...given, '--', 'node', 'bot.mjs');
    const replay = await runWith(
      { ...secrets, THREADLAB_WEBHOOK_PATH: 'zulu9x/hook' },
      folder,
      'test',
      'out',
    );
    assert.deepEqual([run.code, replay.code], [1, 1]);
    assert.doesNotMatch(JSON.stringify([run, replay, readAll(join(folder, 'out'))]), LEAK);
  });

  it('are in no log or export of a chat, and change no verdict', async () => {
    const folder = makeWorkspace({ command: `node bot.mjs ${DB}`, env: { GIVEN } }, FILES);
    const gateway = await serve(folder, [], { env: { ...TEST_ENV, INHERITED } });
    const id = await gateway.mint();
    assert.match(await gateway.ask(id, 'hi'), /zulu-given/);
    assert.equal(await gateway.ask(id, IN_FILE), 'Welcome, admin');
    await gateway.drained();
    const { calls } = await gateway.call('listCalls', {});
    const shown = [
      await Promise.all(calls.map((call) => gateway.call('readCall', { id: call.id }))),
      await gateway.call('getBotOutput', { name: 'shop' }),
      await gateway.call('readTranscript', { key: 'ada' }),
      await runCli(folder, 'export', '-o', 'out/saved.chat.yaml'),
    ];
    await printed(gateway.run, /GIVEN: '\*+'/);
    await gateway.kill('SIGTERM');
    assert.doesNotMatch(JSON.stringify([shown, gateway.run.stderr, readAll(join(folder, 'out'))]), LEAK);

    writeFiles(folder, {
      'out/literal.chat.yaml': `steps:\n  - say: hi\n  - expect: ${GIVEN}\n`,
      'out/wrong.chat.yaml': 'steps:\n  - say: hi\n  - expect: "**********"\n',
    });
    const run = await runWith({ INHERITED }, folder, 'test', 'out');
    assert.match(run.stdout, /✗ wrong[^]*2 passed, 1 failed/);
    assert.doesNotMatch(run.stdout, LEAK);
  });

  it('are not stored with a chat if they are keys or passwords, though the chat shows them', async () => {
    const bot = `import { Bot, InlineKeyboard } from 'grammy';
      const { API_KEY, DB, SHOP } = process.env;
      const reply_markup = new InlineKeyboard().url('Map', 'https://map.invalid/?key=' + encodeURIComponent(API_KEY));
      const bot = new Bot('1:a');
      bot.on('message', (c) => c.reply([SHOP, API_KEY, DB].join(' '), { reply_markup }));
      await bot.start();`;
    const env = { API_KEY: 'zulu/key', DB, SHOP: 'Rosebud' };
    const folder = makeWorkspace({ command: 'node bot.mjs', env }, { 'bot.mjs': bot });
    const stored = () => JSON.stringify(readAll(join(folder, '.threadlab')));
    const gateway = await serve(folder, []);
    const id = await gateway.mint();
    assert.equal(await gateway.ask(id, 'hi'), `Rosebud zulu/key ${DB}`);
    assert.doesNotMatch(stored(), LEAK);
    await gateway.kill('SIGTERM');
    assert.doesNotMatch(stored(), LEAK);
    assert.equal(
      (await (await serve(folder)).texts(id))[1],
      'Rosebud ******** postgres://bot:*********@db.invalid/shop',
    );
  });

  it('leave buttons, numbers and file ids whole across a restart', async () => {
    const bot = `import { Bot, InlineKeyboard } from 'grammy';
      const { API_KEY } = process.env;
      const bot = new Bot('1:a');
      bot.hears('photo', async (c) => {
        const { photo } = await c.replyWithPhoto('https://map.invalid/a.png?key=' + API_KEY);
        await c.reply(photo[0].file_id);
      });
      bot.hears('order', (c) => c.reply('Order 1234567', { reply_markup: new InlineKeyboard().text('Pay', API_KEY) }));
      bot.on('message', (c) => c.replyWithPhoto(c.msg.text).then(() => 'Sent', () => 'Refused').then((text) => c.reply(text)));
      await bot.start();`;
    const env = { API_KEY: 'zulu-key-7', DB_PASSWORD: '123456' };
    const folder = makeWorkspace({ command: 'node bot.mjs', env }, { 'bot.mjs': bot });
    const first = await serve(folder, []);
    const id = await first.mint();
    await first.ask(id, 'photo');
    await first.drained();
    const fileId = (await first.texts(id)).at(-1);
    await first.ask(id, 'order');
    await first.drained();
    await first.kill('SIGTERM');

    const second = await serve(folder, []);
    const { text, buttons } = (await second.call('readMessages', { id })).messages.at(-1);
    assert.deepEqual([text, buttons[0][0].data], ['Order 1234567', 'zulu-key-7']);
    await second.ask(id, fileId);
    await second.drained();
    assert.equal((await second.texts(id)).at(-1), 'Sent');
  });

  it('are masked after an edit to .env, which a file watcher would load', async () => {
    const bot = `import { readFileSync } from 'node:fs';
      setInterval(() => console.log(readFileSync('.env', 'utf8')), 100);`;
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot, '.env': 'A=1' });
    const gateway = await serve(folder, []);
    await gateway.outputLine(/A=1/);
    writeFiles(folder, { '.env': 'B=zulu-edited' });
    assert.equal((await gateway.outputLine(/B=.*/))[0], 'B=***********');
  });
});
