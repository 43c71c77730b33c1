import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { keepForSuite } from '../support/cleanup.ts';
import { serve } from '../support/gateway.ts';
import { launch, runNode } from '../support/processes.ts';
import { makeBarePythonProject, PYTHONS } from '../support/python.ts';
import { exampleFile, makeFolder, ROOT, writeFiles } from '../support/workspace.ts';

// Not in the tests' usual environment, which would keep it from its registry.
const npm = (cwd, ...args) =>
  promisify(execFile)('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

async function pack() {
  const folder = makeFolder();
  // Its script would rebuild dist/ under other suites. The install from a git URL runs that script.
  await npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', folder);
  return join(folder, readdirSync(folder)[0]);
}

/** A git URL installs the last commit, not the work tree. */
const SOURCES = { 'npm pack': pack, 'a git URL': () => `git+${pathToFileURL(ROOT).href}` };

const USES_EVERY_ENTRY = `
  import { openLab, type Turn } from 'threadlab';
  import { createContinuity, memoryStore } from 'threadlab/core';
  import { connectGrammy } from 'threadlab/grammy';
  import { connectBaileys } from 'threadlab/baileys';
  import { redisStore } from 'threadlab/redis';
  import { postgresStore } from 'threadlab/postgres';

  const handler = async (turn: Turn) => void (await turn.reply(turn.message.text));
  // @ts-expect-error
  const wrong = (turn: Turn): number => turn.message.text;
  const entries = [openLab, connectGrammy, connectBaileys, redisStore, postgresStore];
  void createContinuity({ handler, store: memoryStore() })
    .then((continuity) => continuity.close())
    .then(() => console.log(entries.map((entry) => typeof entry).join()));`;

for (const [source, locate] of Object.entries(SOURCES)) {
  describe(`the package from ${source}, installed in an empty folder`, () => {
    let folder;
    const bin = () => join(folder, 'node_modules/.bin/threadlab');
    async function threadlab(...args) {
      const run = launch(bin(), args, { cwd: folder });
      return { code: await run.ended, stdout: run.stdout, stderr: run.stderr };
    }

    keepForSuite(async () => {
      const names = ['bot.js', 'list.chat.yaml', 'package.json', 'threadlab.json'];
      folder = makeFolder(Object.fromEntries(names.map((name) => [name, exampleFile(`grammy/${name}`)])));
      await npm(folder, 'install', '--save-dev', await locate());
    });

    it('is whole in itself, with its notices', () => {
      assert.ok(realpathSync(bin()).startsWith(folder));
      for (const file of ['LICENSE', 'CHANGELOG.md', 'THIRD-PARTY-NOTICES.md', 'dist/licenses.txt'])
        assert.ok(existsSync(join(folder, 'node_modules/threadlab', file)), file);
    });

    it('serves a real bot, and the chat’s page', async () => {
      const gateway = await serve(folder, [], { cli: bin() });
      const thread = await gateway.mint('ada', 'shopping-list');
      assert.equal(await gateway.ask(thread, 'milk'), 'Added milk.');
      assert.equal((await fetch(`${gateway.address.url}/webview.js`)).status, 200);
      assert.equal(await gateway.kill('SIGTERM'), 0);
    });

    it('checks it', async () => {
      const { code, stdout, stderr } = await threadlab('check', '--json', '--only', 'restart,blocked');
      const verdicts = JSON.parse(stdout).drills.map(({ id, verdict }) => `${id} ${verdict}`);
      assert.deepEqual([code, verdicts.toSorted()], [1, ['blocked fail', 'restart pass']], stderr);
    });

    it('checks a Python bot that has no config, and leaves nothing in its folder', async function () {
      if (!PYTHONS.newest) this.skip();
      const cwd = makeBarePythonProject();
      const before = readdirSync(cwd);
      const { code, stdout, stderr } = await runNode([bin(), 'check', '--json', '--only', 'rate-limit'], {
        cwd,
      });
      const verdicts = JSON.parse(stdout).drills.map(({ id, verdict }) => `${id} ${verdict}`);
      assert.deepEqual([code, verdicts], [1, ['rate-limit fail']], stderr);
      assert.deepEqual(readdirSync(cwd), before);
    });

    it('runs its scenario', async () => {
      const { code, stdout, stderr } = await threadlab('test');
      assert.equal(code, 0, stdout + stderr);
      assert.match(stdout, /1 passed/);
    });

    it('gives every entry point, with its types, to ES modules and CommonJS', async () => {
      const compilerOptions = { strict: true, module: 'nodenext', skipLibCheck: true, types: [] };
      writeFiles(folder, {
        'tsconfig.json': { compilerOptions, files: ['uses.mts', 'uses.cts'] },
        'uses.mts': USES_EVERY_ENTRY,
        'uses.cts': USES_EVERY_ENTRY,
      });
      const compiled = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd: folder });
      assert.equal(compiled.code, 0, compiled.stdout);
      for (const file of ['uses.mjs', 'uses.cjs']) {
        const { stdout, stderr } = await runNode([file], { cwd: folder });
        assert.equal(stdout, 'function,function,function,function,function\n', stderr);
      }
    });
  });
}

describe('the package beside a bot’s own, older client', () => {
  it('installs with no conflict of peers', async () => {
    const old = (name, version) => ({ [`${name}/package.json`]: { name, version } });
    const folder = makeFolder({
      'package.json': { dependencies: { grammy: 'file:grammy', baileys: 'file:baileys' } },
      ...old('grammy', '1.20.0'),
      ...old('baileys', '6.7.24'),
    });
    const { stderr } = await npm(folder, 'install', '--strict-peer-deps', await pack());
    assert.doesNotMatch(stderr, /ERESOLVE/);
  });
});
