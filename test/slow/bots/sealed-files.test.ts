import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { stableHome } from '../../../gateway/bots/copy/places.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { eventually, makeLinks, snapshot } from '../../support/copy.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { CLI, gone, launch, runCli, runNode, TEST_ENV } from '../../support/processes.ts';
import {
  makeFolder,
  makeHandlerWorkspace,
  makeWorkspace,
  ROOT,
  writeFiles,
} from '../../support/workspace.ts';

/** It counts messages in a file, as a bot with a JSON database does. */
const COUNTER = `import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { Bot } from 'grammy';
const bot = new Bot('1:made-up');
bot.on('message', (context) => {
  const count = Number(readFileSync('db.json', 'utf8')) + 1;
  writeFileSync('db.tmp', String(count));
  renameSync('db.tmp', 'db.json');
  return context.reply('count ' + count);
});
process.once('SIGTERM', () => bot.stop());
await bot.start();`;

const makeCounter = (bot = {}, files = {}) =>
  makeWorkspace({ command: 'node bot.mjs', ...bot }, { 'bot.mjs': COUNTER, 'db.json': '10', ...files });
const expecting = (text) => `steps:\n  - say: hi\n  - expect: ${text}\n`;
const configOf = (bot) => ({ bots: [{ name: 'shop', platforms: ['telegram'], ...bot }] });

async function start(folder) {
  const gateway = await serve(folder);
  await gateway.call('startBot', { name: 'shop' });
  return gateway;
}

/** What a script prints last, when it is run as a bot's command. */
async function resultOf(folder) {
  const gateway = await serve(folder);
  const { output } = await refusal(gateway.call('startBot', { name: 'shop' }));
  const { lines } = await gateway.call('getBotOutput', { name: 'shop' });
  assert.match(lines.at(-1), /^[[{]/, output?.join('\n'));
  return { gateway, lines, result: JSON.parse(lines.at(-1)) };
}

describe('a bot’s files', () => {
  it('are a private copy under serve, which outlives a kill, shows what was written, and can be reset', async () => {
    const folder = makeCounter();
    const before = snapshot(folder);
    const first = await start(folder);
    const id = await first.mint();
    assert.equal(await first.ask(id, 'hi'), 'count 11');
    await first.drained();
    await first.kill();
    assert.equal(statSync(stableHome(folder, 'serve')).mode & 0o077, 0);

    const gateway = await start(folder);
    assert.equal(await gateway.ask(id, 'hi'), 'count 12');
    assert.deepEqual((await gateway.call('getCopy', {})).written, [
      { path: join(folder, 'db.json'), copyPath: await gateway.inCopy('db.json'), change: 'changed' },
    ]);
    await gateway.drained();
    await gateway.call('resetCopy', {});
    assert.equal(await gateway.ask(id, 'hi'), 'count 11');
    assert.deepEqual(snapshot(folder), before);
  });

  it('are the owner’s own with "in-place"', async () => {
    const gateway = await start(makeCounter({ files: 'in-place' }));
    await gateway.ask(await gateway.mint(), 'hi');
    assert.equal(readFileSync(join(gateway.folder, 'db.json'), 'utf8'), '11');
  });

  it('take a saved edit, so that a watcher restarts the bot', async () => {
    const gateway = await start(makeCounter({ command: 'node --watch bot.mjs' }));
    writeFiles(gateway.folder, { 'bot.mjs': `console.log('edited'); ${COUNTER}` });
    await gateway.outputLine(/^edited$/);
  });

  it('are the same for each scenario, after `setup` has run once in the copy', async () => {
    const LOG = join(makeFolder(), 'log');
    const folder = makeCounter(
      { setup: 'node setup.cjs', env: { LOG } },
      {
        'setup.cjs': `fs = require('fs'); fs.appendFileSync('db.json', '0'); fs.appendFileSync(process.env.LOG, 'x')`,
        'a.chat.yaml': `${expecting('count 101')}  - restart\n  - say: hi\n  - expect: count 102\n`,
        'b.chat.yaml': expecting('count 101'),
      },
    );
    const before = snapshot(folder);
    const { code, stdout } = await runCli(folder, 'test');
    assert.deepEqual([code, readFileSync(LOG, 'utf8'), snapshot(folder)], [0, 'xx', before], stdout);
  });

  for (const [setup, message] of [
    [
      `node -e "console.log('No such table'); process.exit(3)"`,
      /"setup" command exited with code 3.*No such table/s,
    ],
    ['node -e "setInterval(() => {}, 1000)"', /"setup" command did not end within 1s/],
  ]) {
    it(`give no verdict after the setup ${setup}`, async () => {
      const startTimeout = setup.includes('setInterval') ? '1s' : '30s';
      const { code, stdout } = await runCli(
        makeCounter({ setup, startTimeout }, { 'a.chat.yaml': expecting('count') }),
        'test',
      );
      assert.equal(code, 2);
      assert.match(stdout, message);
    });
  }

  it('are given by openLab, which takes overrides for a named bot', async () => {
    const { openLab } = createRequire(import.meta.url)(join(ROOT, 'dist/lab.cjs'));
    const handler = `import { writeFileSync } from 'node:fs';
      export default (turn) => (writeFileSync('seen', process.env.A + process.env.B), turn.reply('ok'));`;
    const folder = makeHandlerWorkspace(handler, { env: { A: 'a', B: 'b' }, startTimeout: '1m' });
    for (const options of [{ bot: 'shop', env: { B: 2 } }, { bot: { name: 'shop', env: { B: 2 } } }]) {
      const lab = await openLab({ folder, ...options });
      onCleanup(lab.close);
      await lab.say('hi');
      await lab.expect('ok');
      assert.equal(readFileSync(join(lab.folder, 'seen'), 'utf8'), 'a2');
      await lab.close();
      assert.deepEqual([lab.folder, join(folder, 'seen')].map(existsSync), [false, false]);
    }
    await assert.rejects(openLab({ folder, files: 'inplace' }), /files/);
  });

  it('cannot be reached by an absolute path or through a linked dependency', async () => {
    const outside = makeFolder({ 'linked/index.js': '' });
    const folder = makeFolder({
      'threadlab.json': configOf({ command: 'node bot.mjs' }),
      'data/db.json': 'real',
      'node_modules/kit/state.json': 'real',
    });
    makeLinks(folder, { 'node_modules/linked': join(outside, 'linked') });
    writeFiles(folder, {
      'bot.mjs': `import fs, { writeFileSync } from 'node:fs';
        import { open, rm } from 'node:fs/promises';
        import { once } from 'node:events';
        import { pathToFileURL } from 'node:url';
        import { promisify } from 'node:util';
        const own = ${JSON.stringify(folder)};
        const db = own + '/data/db.json';
        const refused = {
          write: () => writeFileSync(db, 'fake'),
          url: () => fs.appendFileSync(pathToFileURL(db), 'fake'),
          buffer: () => promisify(fs.truncate)(Buffer.from(db)),
          stream: () => once(fs.createWriteStream(db), 'open'),
          handle: () => open(db, 'r+'),
          flags: () => fs.openSync(own + '/new', fs.constants.O_CREAT),
          renameOver: () => (writeFileSync('tmp', ''), fs.renameSync('tmp', db)),
          renameAway: () => fs.promises.rename(own + '/data', 'taken'),
          remove: () => rm(own + '/data', { recursive: true, force: true }),
          copy: () => fs.copyFileSync('tmp', db),
          folder: () => fs.mkdirSync(own + '/a/b', { recursive: true }),
          hardLink: () => fs.linkSync(db, 'hard'),
          ownLink: () => (fs.symlinkSync(own + '/new', 'soft'), writeFileSync('soft', '')),
          dependency: () => writeFileSync('node_modules/kit/state.json', 'fake'),
          besideDependency: () => writeFileSync('node_modules/kit/../x', 'fake'),
          linkedPackage: () => fs.unlinkSync('node_modules/linked/index.js'),
        };
        const allowed = {
          read: () => fs.readFileSync(db),
          existingFolder: () => fs.mkdirSync(own + '/data', { recursive: true }),
          cache: () => fs.mkdirSync('node_modules/.cache/x', { recursive: true }),
          uninstall: () => fs.rmSync('node_modules', { recursive: true }),
          elsewhere: () => writeFileSync(${JSON.stringify(join(outside, 'log'))}, ''),
        };
        const wrong = [];
        for (const [calls, code] of [[refused, 'EACCES'], [allowed, undefined]])
          for (const [name, call] of Object.entries(calls))
            if ((await (async () => void (await call()))().catch((error) => error.code)) !== code) wrong.push(name);
        console.log(JSON.stringify(wrong));`,
    });
    const before = [folder, join(outside, 'linked')].map(snapshot);
    const { result, lines } = await resultOf(folder);
    assert.deepEqual([result, [folder, join(outside, 'linked')].map(snapshot)], [[], before]);
    assert.equal(lines.filter((line) => line.includes(`Refused to change ${folder}/data/db.json`)).length, 1);
  });

  const STORE = 'node_modules/.pnpm';
  for (const [manager, files, links] of [
    [
      'npm',
      {
        'node_modules/kit/index.js': `module.exports = require('part')`,
        'node_modules/part/index.js': 'module.exports = 7',
      },
      { 'node_modules/@shop/db': '../../packages/db', 'node_modules/.bin/run': '../@shop/db/run.js' },
    ],
    [
      'pnpm',
      {
        [`${STORE}/kit@1/node_modules/kit/index.js`]: `module.exports = require('part')`,
        [`${STORE}/part@1/node_modules/part/index.js`]: 'module.exports = 7',
      },
      {
        [`${STORE}/kit@1/node_modules/part`]: '../../part@1/node_modules/part',
        'apps/bot/node_modules/kit': `../../../${STORE}/kit@1/node_modules/kit`,
        'apps/bot/node_modules/@shop/db': '../../../../packages/db',
      },
    ],
  ]) {
    it(`hold the whole of a monorepo as ${manager} lays it out, with its packages pointed at the copy`, async () => {
      const top = makeFolder({ 'node_modules/above/index.js': 'module.exports = 8' });
      const root = join(top, 'repo');
      writeFiles(root, {
        ...files,
        '.git/HEAD': '',
        '.gitignore': '.env',
        '.env': 'ignored',
        'packages/db/index.js': `require('fs').writeFileSync(__dirname + '/db.json', 'fake')`,
        'packages/db/db.json': 'real',
        'apps/bot/threadlab.json': configOf({ command: 'node bot.js' }),
        'apps/bot/bot.js': `require('@shop/db');
          const read = (path) => require('fs').readFileSync(path, 'utf8');
          console.log(JSON.stringify([require('kit'), require('above'), read('../../.env'), read('../../packages/db/db.json')]))`,
      });
      makeLinks(root, links);
      const before = snapshot(top);
      assert.deepEqual((await resultOf(join(root, 'apps/bot'))).result, [7, 8, 'ignored', 'fake']);
      assert.deepEqual(snapshot(top), before);
    });
  }

  it('are named as the owner’s in the stacks of a command and of a handler', async () => {
    const folder = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': `throw new Error('Broken')` });
    const { output } = await refusal((await serve(folder)).call('startBot', { name: 'shop' }));
    assert.ok(
      output.some((line) => line.includes(`at file://${encodeURI(folder)}/bot.mjs:1`)),
      output.join('\n'),
    );

    const gateway = await start(makeHandlerWorkspace(`export default () => { throw new Error('Broken') }`));
    await gateway.say(await gateway.mint(), 'hi');
    assert.equal((await gateway.outputLine(/at .*?(\/.*bot\.ts):1/))[1], join(gateway.folder, 'bot.ts'));
  });

  it('are removed by the next run if a run was killed, even under a debugger, or if the workspace is gone', async () => {
    const [TMPDIR, XDG_CACHE_HOME, traces] = [makeFolder(), makeFolder(), makeFolder()];
    const env = { ...TEST_ENV, TMPDIR, XDG_CACHE_HOME };
    const bot = `import { writeFileSync as save } from 'node:fs';
      save(process.env.TRACE, JSON.stringify([process.pid, process.cwd()])); setInterval(() => {}, 1000)`;
    const cwd = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': bot, '.env': 'KEY=private' });
    const before = snapshot(cwd);
    const [runs, copies] = [[], []];
    for (const [command, more] of [['check'], ['check', { THREADLAB_DEBUG_ENV: '{}' }], ['serve']]) {
      const TRACE = join(traces, `${runs.length}`);
      runs.push(launch(process.execPath, [CLI, command], { cwd, env: { ...env, TRACE, ...more } }));
      copies.push(await eventually(() => JSON.parse(readFileSync(TRACE, 'utf8'))));
    }
    assert.ok(copies[1][1].startsWith(XDG_CACHE_HOME), copies[1][1]);
    for (const { child } of runs) child.kill('SIGKILL');
    await Promise.all([gone(...copies.map(([pid]) => pid)), ...runs.map(({ ended }) => ended)]);
    assert.deepEqual(snapshot(cwd), before);

    const kept = async () => {
      await runNode([CLI, 'check', '--platform', 'telegram', '--', 'node missing.js'], {
        cwd: makeFolder(),
        env,
      });
      return copies.map(([, copy]) => existsSync(join(copy, '.env')));
    };
    assert.deepEqual(await kept(), [false, false, true]);
    rmSync(cwd, { recursive: true });
    assert.deepEqual(await kept(), [false, false, false]);
  });
});
