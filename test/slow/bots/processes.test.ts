import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findRuntime } from '../../../gateway/bots/runtime.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { gone, isRunning, launch, TEST_ENV } from '../../support/processes.ts';
import { fixture, makeFolder, makeWorkspace, writeFiles } from '../../support/workspace.ts';

const ECHO = fixture('grammy-echo.mjs');
const SHOP = { name: 'shop' };

/** npm, a shell, the bot, a child that ignores SIGTERM, and one that has left the process group. */
async function serveTree(options) {
  const helpers = `
    import { spawn } from 'node:child_process';
    const code = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)';
    const children = [false, true].map((detached) => spawn(process.execPath, ['-e', code], { detached, stdio: 'ignore' }));
    console.log('tree', process.pid, ...children.map((child) => child.pid));`;
  const folder = makeWorkspace(
    { command: 'npm start', stopTimeout: '500ms' },
    { 'package.json': { scripts: { start: 'node bot.mjs' } }, 'bot.mjs': ECHO + helpers },
  );
  const gateway = await serve(folder, ['--no-start'], options);
  const { pid } = await gateway.call('startBot', SHOP);
  const [, pids] = await gateway.outputLine(/^tree (.*)/);
  const tree = [pid, ...pids.split(' ').map(Number)];
  assert.ok(tree.every(isRunning));
  return { gateway, tree };
}

describe('bot processes', () => {
  it('are reported with their error, not with the tail of its fields', async () => {
    const bot = `console.log('starting\\n'.repeat(30));
      throw Object.assign(new Error('the cause'), { fields: Array(50).fill('x'.repeat(80)) });`;
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot }));
    const { output } = await refusal(gateway.call('startBot', SHOP));
    assert.equal(output[0], 'Error: the cause');
  });

  it('can tell that they run under Threadlab', async () => {
    const bot = `${ECHO}; console.log('THREADLAB is', process.env.THREADLAB);`;
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot }));
    await gateway.call('startBot', SHOP);
    assert.equal((await gateway.outputLine(/^THREADLAB is (.*)/))[1], '1');
  });

  for (const signal of ['SIGTERM', 'SIGKILL']) {
    it(`a stop by ${signal} ends the whole tree`, async () => {
      const { gateway, tree } = await serveTree();
      const { state, pid } = await gateway.call('stopBot', { ...SHOP, signal });
      assert.deepEqual({ state, pid }, { state: 'stopped', pid: undefined });
      await gone(...tree);
      const { lines } = await gateway.call('getBotOutput', SHOP);
      assert.equal(lines.includes('stopped gracefully'), signal === 'SIGTERM');
    });

    it(`none outlives a gateway ended by ${signal}`, async () => {
      const { gateway, tree } = await serveTree();
      assert.equal(await gateway.kill(signal), signal === 'SIGTERM' ? 0 : null);
      await gone(...tree);
    });
  }

  it('none outlives a SIGKILL of the gateway’s whole process group', async () => {
    const { gateway, tree } = await serveTree({ detached: true });
    process.kill(-gateway.run.child.pid, 'SIGKILL');
    await gone(...tree);
  });

  it('a graceful stop signals the bot once, though its launcher forwards signals', async () => {
    const launcher = `const bot = require('node:child_process').fork('bot.mjs');
      process.on('SIGTERM', () => setTimeout(() => bot.kill('SIGTERM'), 20));`;
    const slowToSave = `${ECHO} process.once('SIGTERM', () => setTimeout(() => console.log('saved'), 200));`;
    const gateway = await serve(
      makeWorkspace({ command: 'node main.cjs' }, { 'main.cjs': launcher, 'bot.mjs': slowToSave }),
    );
    await gateway.call('startBot', SHOP);
    await gateway.call('stopBot', SHOP);
    assert.ok((await gateway.call('getBotOutput', SHOP)).lines.includes('saved'));
  });

  it('start and stop are idempotent, also at the same moment', async () => {
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': ECHO }));
    const thrice = (operation) => Promise.all([1, 2, 3].map(() => gateway.call(operation, SHOP)));
    const started = [...(await thrice('startBot')), await gateway.call('startBot', SHOP)];
    assert.equal(new Set(started.map(({ pid }) => pid)).size, 1);
    const stopped = [...(await thrice('stopBot')), await gateway.call('stopBot', SHOP)];
    assert.ok(stopped.every(({ state }) => state === 'stopped'));
    await gone(started[0].pid);
  });

  it('a stop overrules a restart that is under way', async () => {
    const slowToSave = `${ECHO} process.once('SIGTERM', () => setTimeout(() => {}, 500));`;
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': slowToSave }));
    await gateway.call('startBot', SHOP);
    const restart = refusal(gateway.call('restartBot', SHOP));
    await gateway.waitFor(({ state }) => state === 'stopping');
    assert.equal((await gateway.call('stopBot', SHOP)).state, 'stopped');
    assert.match((await restart).message, /stopped before it connected/);
  });

  it('reports a bot that dies under a file watcher, and starts it again', async () => {
    const gateway = await serve(makeWorkspace({ command: 'node --watch bot.mjs' }, { 'bot.mjs': ECHO }));
    await gateway.call('startBot', SHOP);
    const id = await gateway.mint();
    process.kill(Number((await gateway.outputLine(/polling as process (\d+)/))[1]), 'SIGKILL');
    assert.match(
      (await gateway.waitFor(({ state }) => state === 'failed')).problem.message,
      /command is still running/,
    );
    await gateway.call('startBot', SHOP);
    assert.equal(await gateway.ask(id, 'hi'), 'echo: hi');
  });

  it('reports a bot that exits at once, with its last lines and a next step', async () => {
    const gateway = await serve(
      makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': "import 'not-installed';" }),
    );
    const problem = await refusal(gateway.call('startBot', SHOP));
    assert.equal(problem.message, 'shop exited with code 1 before it connected.');
    assert.match(problem.output.join('\n'), /Cannot find package 'not-installed'/);
    assert.match(problem.fix, /Install the bot’s dependencies/);
    const { state, problem: listed } = await gateway.bot();
    assert.deepEqual([state, listed], ['failed', problem]);
  });

  it('reports a bot that dies in the middle of a chat, and marks the place', async () => {
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': ECHO }));
    await gateway.call('startBot', SHOP);
    const id = await gateway.mint();
    await gateway.say(id, '/crash');
    const { problem } = await gateway.waitFor(({ state }) => state === 'failed');
    assert.equal(problem.output.at(-1), 'Out of cheese');
    assert.equal((await gateway.page(id)).markers.at(-1).reason, 'exited with code 3');
    assert.equal((await gateway.bot()).queued, 1);
  });

  it('reports a bot that never connects, and can still stop it', async () => {
    const files = { 'bot.mjs': "console.log('waiting for the database'); setInterval(() => {}, 1000);" };
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs', startTimeout: '5s' }, files));
    const problem = await refusal(gateway.call('startBot', SHOP));
    assert.match(problem.message, /has not asked for updates in 5 seconds/);
    assert.deepEqual(problem.output, ['waiting for the database']);
    const { state, pid } = await gateway.bot();
    assert.equal(state, 'stalled');
    await gateway.call('stopBot', SHOP);
    await gone(pid);
  });

  it('points at the mistake that a bot which never connects has caught and printed', async () => {
    const files = {
      'bot.mjs': 'try { null.start(); } catch (e) { console.log(e); } setInterval(() => {}, 1000);',
    };
    const gateway = await serve(makeWorkspace({ command: 'node bot.mjs', startTimeout: '5s' }, files));
    assert.match((await refusal(gateway.call('startBot', SHOP))).fix, /^Fix the TypeError in its output/);
  });

  it('fills in the placeholders, and keeps Electron’s switch from the bot', async () => {
    const code = `const { API_ROOT, TOKEN, PORT, ELECTRON_RUN_AS_NODE } = process.env;
      console.log(JSON.stringify({ API_ROOT, PORT, ELECTRON_RUN_AS_NODE, isSet: TOKEN.length > 40 }));
      await fetch(API_ROOT + '/bot' + TOKEN + '/getUpdates?timeout=50');`;
    const env = { API_ROOT: '${telegram.apiRoot}', TOKEN: '${telegram.token}', PORT: 3000 };
    const folder = makeWorkspace({ command: 'node bot.mjs', cwd: 'my bot', env }, { 'my bot/bot.mjs': code });
    const gateway = await serve(folder, ['--no-start'], { env: { ...TEST_ENV, ELECTRON_RUN_AS_NODE: '1' } });
    await gateway.call('startBot', SHOP);
    const [printed] = await gateway.outputLine(/^\{.*/);
    assert.deepEqual(JSON.parse(printed), { API_ROOT: gateway.address.url, PORT: '3000', isSet: true });
  });

  it('starts the command that was just saved', async () => {
    // An unknown program would otherwise need a network namespace, which not every system has.
    const gateway = await serve(
      makeWorkspace({ command: 'no-such-program', network: 'open' }, { 'bot.mjs': ECHO }),
    );
    assert.match((await refusal(gateway.call('startBot', SHOP))).fix, /Correct "command"/);
    writeFiles(gateway.folder, {
      'threadlab.json': { bots: [{ ...SHOP, platforms: ['telegram'], command: 'node bot.mjs' }] },
    });
    assert.equal((await gateway.call('startBot', SHOP)).state, 'running');
  });

  it('serves a bot that is started by hand', async () => {
    const gateway = await serve(makeWorkspace());
    const { state, telegram } = await gateway.bot();
    assert.equal(state, 'waiting');
    assert.equal((await refusal(gateway.call('stopBot', SHOP))).code, 'bot_not_managed');
    const source = ECHO.replace(
      /new Bot\(.*\)/,
      `new Bot('${telegram.token}', { client: { apiRoot: '${telegram.apiRoot}' } })`,
    );
    writeFiles(gateway.folder, { 'bot.mjs': source });
    launch(process.execPath, ['bot.mjs'], { cwd: gateway.folder });
    assert.equal(await gateway.ask(await gateway.mint(), 'hi'), 'echo: hi');
    assert.equal((await gateway.bot()).state, 'running');
  });

  it('will not start another runtime that gets neither a namespace nor the API address', async () => {
    const tools = makeFolder();
    writeFileSync(join(tools, 'unshare'), '#!/bin/sh\necho "Operation not permitted" >&2; exit 1', {
      mode: 0o700,
    });
    const env = { ...TEST_ENV, PATH: tools + delimiter + process.env.PATH };
    const start = async (bot) =>
      refusal((await serve(makeWorkspace(bot), undefined, { env })).call('startBot', SHOP));

    for (const command of ['go run .', './bot', 'node build.js && make run', 'docker compose up']) {
      const { message, fix } = await start({ command });
      assert.match(message, /was not started: .* cannot keep it from the real Telegram/);
      assert.match(fix, /telegram\.apiRoot/);
    }
    for (const setting of [{ network: 'open' }, { env: { ROOT: '${telegram.apiRoot}' } }])
      assert.match((await start({ command: './bot', ...setting })).message, /exited with code 127/);

    const { message, fix } = await start({ command: 'NODE_OPTIONS= ./node bot.js', network: 'open' });
    assert.match(message, /was not started: .* drops Threadlab’s preload/);
    assert.match(fix, /^Set NODE_OPTIONS or PYTHONPATH only through "env"/);
  });

  it('sees where a command or a script drops the preload', () => {
    const scripts = {
      path: 'export PYTHONPATH=src && python bot.py',
      kept: 'PYTHONPATH=src:$PYTHONPATH python bot.py',
      crossed: 'cross-env PYTHONPATH=src python bot.py',
      watched: 'PYTHONPATH=. nodemon --exec python3 bot.py',
      preseeded: 'python -S seed.py',
      seeded: 'node bot.js',
    };
    const folder = makeFolder({ 'package.json': { scripts } });
    const commandsOn = {
      'an isolated Python': [
        'python -X dev -PE bot.py',
        'sh -c "python3 -I bot.py"',
        'python -I migrate.py && python bot.py',
        'node web.js & python -I bot.py',
        'env -i python bot.py',
        'env -u PYTHONPATH python bot.py',
        'npm run path',
        'npm run seeded',
      ],
      python: [
        'PYTHONPATH=src python bot.py',
        'python -m bot -I',
        'npm run kept',
        'npm run crossed',
        'npm run watched',
        'unset VIRTUAL_ENV && PYTHONPATH=src python bot.py',
      ],
      'an isolated Node': [
        'NODE_OPTIONS=--no-warnings /usr/bin/node bot.js',
        'unset NODE_OPTIONS; ./bin/node bot.js',
        'export NODE_OPTIONS=; PATH=/opt/bin:$PATH tsx bot.ts',
        'env -i node bot.js',
      ],
      node: [
        'NODE_OPTIONS=--no-warnings node bot.js',
        'env -i PATH="$PATH" node bot.js',
        'NODE_OPTIONS="--no-warnings $NODE_OPTIONS" /usr/bin/node bot.js',
        'NODE_OPTIONS=--no-warnings node build.js && /usr/bin/node bot.js',
      ],
    };
    for (const [runtime, commands] of Object.entries(commandsOn))
      for (const command of commands) assert.equal(findRuntime(command, folder), runtime, command);

    const { platform } = process;
    Object.defineProperty(process, 'platform', { value: 'win32' });
    try {
      const command = 'set "NODE_OPTIONS=--no-warnings" && node bot.js';
      assert.equal(findRuntime(command, folder), 'an isolated Node');
      assert.equal(findRuntime('cross-env NODE_OPTIONS=--no-warnings node bot.js', folder), 'node');
    } finally {
      Object.defineProperty(process, 'platform', { value: platform });
    }
  });

  it('tells other runtimes from Node', () => {
    const scripts = { start: 'npm run dev', dev: 'tsc && bun --watch bot.ts', loop: 'npm run loop' };
    const folder = makeFolder({
      'package.json': { scripts },
      'sub/package.json': { scripts: { start: 'ruby a.rb' } },
    });
    for (const [command, runtime] of Object.entries({
      'npm start': 'bun',
      'DEBUG=1 .venv/bin/python3.12 -m bot': 'python',
      'uvicorn app:app': 'python',
      'python -uI bot.py': 'an isolated Python',
      'python bot.py -I': 'python',
      'cd bot && go run . > log': 'go',
      'python build.py && nodemon bot.js': 'node',
      'node python': 'node',
      'cd sub && npm start': 'ruby',
      'npm --prefix=sub start': 'ruby',
      'nodemon --exec "python3 x.py" && echo done': 'python',
      'npx pm2 start bot.js': 'pm2',
      'npm run loop': undefined,
      'node build.js && ./bot': undefined,
      './bot --plugin a.js': undefined,
      'nodemon --exec ./bot': undefined,
      'nest start --watch': 'node',
      'PORT=1 ./bot.js': 'node',
    })) {
      assert.equal(findRuntime(command, folder), runtime, command);
    }
  });
});
