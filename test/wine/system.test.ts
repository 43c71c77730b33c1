import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { keepForSuite, onCleanup } from '../support/cleanup.ts';
import { attach, refusal } from '../support/gateway.ts';
import { listening } from '../support/processes.ts';
import { fixture, makeFolder, ROOT, USERS, writeFiles } from '../support/workspace.ts';
import { inside, install, IS_WINDOWS, IS_WINE, outside, PYTHON } from './system.ts';

const SHOP = { name: 'shop' };

/** Wine cannot make a junction, so there the library is a file of the project's, and not a package to link. */
function nodeFiles() {
  const options = { bundle: true, platform: 'node', keepNames: true, write: false, absWorkingDir: ROOT };
  const [{ text }] = buildSync({
    ...options,
    stdin: { contents: "module.exports = require('grammy')", resolveDir: ROOT },
  }).outputFiles;
  const library = `${text}\nexports.Bot = module.exports.Bot;`;
  const bot = fixture('system/bot.mjs');
  return IS_WINE
    ? { 'bot.mjs': bot.replace("'grammy'", "'./grammy.cjs'"), 'grammy.cjs': library }
    : { 'bot.mjs': bot, 'node_modules/grammy/index.js': library };
}

function makeShop(bots, files) {
  const folder = makeFolder(files, 'threadlab мой бот ');
  const listed = bots(folder).map((bot) => ({ platforms: ['telegram'], startTimeout: '1m', ...bot }));
  writeFiles(folder, { 'threadlab.json': { users: USERS, bots: listed } });
  return folder;
}

describe(`on ${IS_WINE ? 'Windows’ Node under Wine' : process.platform}`, () => {
  let system;
  keepForSuite(async () => (system = await install()));

  /** No event tells of the end of someone else's child. Under Wine, only a Windows program knows its id. */
  async function isRunning(pid, waitMs = 0) {
    const code = `const end = Date.now() + ${waitMs};
      (function look() { process.kill(${pid}, 0); if (Date.now() < end) setTimeout(look, 50); })()`;
    const { code: exit, stderr } = await system.run('node', ['-e', code]);
    if (exit !== 0) assert.match(stderr, /ESRCH/);
    return exit === 0;
  }

  async function serve(folder) {
    const gateway = await attach(folder, system.serve(folder));
    // Windows does not let a folder go while a bot runs in it.
    onCleanup(async () => {
      const { bots } = await gateway.call('listBots', {}).catch(() => ({ bots: [] }));
      for (const { name } of bots) await gateway.call('stopBot', { name, signal: 'SIGKILL' });
    });
    return gateway;
  }

  describe('serve, with a Node bot', () => {
    let gateway, id, folder;
    const lastMarker = async () => (await gateway.page(id)).markers.at(-1);
    keepForSuite(async () => {
      const files = {
        ...nodeFiles(),
        'package.json': { scripts: { start: 'node bot.mjs' } },
        'sub/menu.txt': 'чай',
      };
      const env = (root) => ({ DATA: inside(join(root, 'data.txt')).replaceAll('\\', '/') });
      folder = makeShop(
        (root) => [{ ...SHOP, command: 'npm start', env: env(root), stopTimeout: '5s' }],
        files,
      );
      gateway = await serve(folder);
      id = await gateway.mint();
    });
    async function spin() {
      const pid = await gateway.ask(id, '/spin');
      const since = gateway.events.findLastIndex(({ state }) => state === 'starting');
      // Windows may give the next bot the same id.
      await gateway.waitFor(
        (event) => event.line === `spinning as ${pid}` && gateway.events.lastIndexOf(event) > since,
      );
      return pid;
    }
    beforeEach(() => gateway.call('startBot', SHOP));

    it('lets the bot save on a graceful stop', async () => {
      assert.equal(await gateway.ask(id, 'молоко'), 'Noted молоко');
      await gateway.call('restartBot', SHOP);
      assert.equal((await lastMarker()).signal, 'SIGTERM');
      assert.equal(await gateway.ask(id, '/notes'), 'Notes: молоко');
    });

    it('keeps the bot in its copy, which takes edits and can be reset', async () => {
      for (const file of ['own.txt', 'DATA'])
        assert.equal(await gateway.ask(id, `/write ${file}`), 'written');
      const owners = inside(join(folder, 'sub/menu.txt'));
      for (const path of IS_WINDOWS ? [owners, owners.toUpperCase().replaceAll('\\', '/')] : [owners])
        assert.equal(await gateway.ask(id, `/write ${path}`), 'EACCES');
      assert.equal(readFileSync(join(folder, 'sub/menu.txt'), 'utf8'), 'чай');
      assert.deepEqual(
        ['own.txt', 'data.txt'].filter((name) => existsSync(join(folder, name))),
        [],
      );

      writeFiles(folder, { 'sub/menu.txt': 'кофе' });
      for (let tries = 0; (await gateway.ask(id, '/read sub/menu.txt')) !== 'кофе'; await delay(100))
        assert.ok(++tries < 200, 'The edit did not arrive');

      const { written } = await gateway.call('getCopy', {});
      const own = outside(written.find(({ path }) => path.endsWith('own.txt')).copyPath);
      assert.ok(existsSync(own));
      await gateway.call('resetCopy', {});
      assert.ok(!existsSync(own));
    });

    it('kills a bot that is computing, and lets it save nothing', async () => {
      await gateway.ask(id, 'unsaved');
      const pid = await spin();
      assert.ok(await isRunning(pid));
      assert.equal((await gateway.call('stopBot', { ...SHOP, signal: 'SIGKILL' })).state, 'stopped');
      // Other systems keep a dead process's id until it is collected.
      assert.ok(!(await isRunning(pid, IS_WINDOWS ? 0 : 10_000)));
      await gateway.call('startBot', SHOP);
      assert.doesNotMatch(await gateway.ask(id, '/notes'), /unsaved/);
    });

    if (IS_WINDOWS)
      it('records a stop as a kill if the signal could not be raised', async () => {
        await spin();
        await gateway.call('stopBot', SHOP);
        assert.equal((await lastMarker()).signal, 'SIGKILL');
        await gateway.outputLine(/It was killed: on Windows, SIGTERM reaches only/);
      });

    it('leaves no bot behind when the gateway is killed', async () => {
      const pid = await gateway.ask(id, '/pid');
      await gateway.kill();
      assert.ok(!(await isRunning(pid, 30_000)));
    });
  });

  describe('serve, with Python bots in a virtual environment', () => {
    const STYLES = ['blocking', 'asyncio'];
    let gateway, folder;
    keepForSuite(async () => {
      const python = IS_WINDOWS ? '.venv\\Scripts\\python' : '.venv/bin/python';
      const bots = () => STYLES.map((name) => ({ name, command: `${python} bot.py ${name}` }));
      folder = makeShop(bots, { 'bot.py': fixture('system/bot.py') });
      const made = await system.run(PYTHON, ['-m', 'venv', '--without-pip', '.venv'], folder);
      assert.equal(made.code, 0, made.stderr);
      // The copy would have a junction to it.
      if (IS_WINE) rmdirSync(join(folder, '.venv/Include'));
      const lib = IS_WINDOWS ? '.venv/Lib' : `.venv/lib/${readdirSync(join(folder, '.venv/lib'))[0]}`;
      writeFiles(folder, { [`${lib}/site-packages/greeting.py`]: 'TEXT = "Привет"' });
      gateway = await serve(folder);
    });

    for (const name of STYLES) {
      it(`seals one that is ${name}, and stops it gracefully`, async () => {
        await gateway.call('startBot', { name });
        const id = await gateway.mint('ada', name);
        assert.equal(await gateway.ask(id, 'hi'), 'Привет');
        assert.equal(
          await gateway.ask(id, `dial ${await listening(createServer())}`),
          'ConnectionRefusedError',
        );
        assert.equal(await gateway.ask(id, `write ${inside(join(folder, 'bot.py'))}`), 'PermissionError');
        await gateway.call('stopBot', { name });
        assert.ok((await gateway.call('getBotOutput', { name })).lines.includes('Сохранено 💾'));
        assert.equal((await gateway.page(id)).markers.at(-1).signal, 'SIGTERM');
      });
    }
  });

  if (IS_WINDOWS)
    it('kills a bot that has no preload, or else says that it lives on', async () => {
      const source = `import os, urllib.request
print("process", os.getpid(), flush=True)
while True: urllib.request.urlopen(os.environ["POLL"]).read()`;
      const env = { POLL: '${telegram.apiRoot}/bot${telegram.token}/getUpdates?timeout=50' };
      const gateway = await serve(
        makeShop(() => [{ ...SHOP, command: 'python -I bot.py', env }], { 'bot.py': source }),
      );
      await gateway.call('startBot', SHOP);
      const [, pid] = await gateway.outputLine(/^process (\d+)/);
      const stop = gateway.call('stopBot', { ...SHOP, signal: 'SIGKILL' });
      // Wine has no PowerShell to list it with.
      if (IS_WINE) assert.match((await refusal(stop)).message, /could not be stopped: .* cannot be listed/);
      else await stop;
      assert.equal(await isRunning(pid), IS_WINE);
      if (IS_WINE) await system.run('node', ['-e', `process.kill(${pid})`]);
    });

  it('runs a scenario, and removes its folder', async () => {
    const steps = [
      'say: чай',
      'expect: Noted чай',
      'restart',
      'say: /notes',
      'expect: "Notes: чай"',
      'say: /folder',
      'expect: Дом Ивана',
    ];
    const files = { ...nodeFiles(), 'тесты/notes.chat.yaml': `steps:\n  - ${steps.join('\n  - ')}` };
    const folder = makeShop(() => [{ ...SHOP, command: 'node bot.mjs' }], files);
    const { code, stdout, stderr } = await system.threadlab(folder, 'test');
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /1 passed/);
    assert.deepEqual(
      readdirSync(join(system.home, 'temp')).filter((name) => name.startsWith('threadlab-run')),
      [],
    );
  });

  it('checks a bot that has no config', async () => {
    const folder = makeFolder(
      { ...nodeFiles(), 'package.json': { dependencies: { grammy: '1' } } },
      'threadlab мой бот ',
    );
    const args = ['check', '--json', '--only', 'restart,offline-fresh,blocked', '--probe', 'чай'];
    const { code, stdout, stderr } = await system.threadlab(folder, ...args);
    assert.equal(code, 1, stdout + stderr);
    const verdicts = JSON.parse(stdout).drills.map(({ id, verdict }) => `${id} ${verdict}`);
    assert.deepEqual(verdicts.toSorted(), ['blocked fail', 'offline-fresh pass', 'restart pass'], stdout);
  });
});
