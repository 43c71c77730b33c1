import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installCopy } from '../../support/library-bots.ts';
import { launch, printed, runNode, TEST_ENV } from '../../support/processes.ts';
import { ROOT } from '../../support/workspace.ts';

describe('the library as a package', () => {
  const bundle = () =>
    JSON.parse(readFileSync(join(ROOT, '.cache/metafiles.json'), 'utf8')).find(
      ({ outputs }) => outputs['dist/library/core.js'],
    );

  it('holds the gateway’s own core once, and neither Fastify nor a simulator', () => {
    const held = Object.values(bundle().outputs).flatMap(({ inputs }) => Object.keys(inputs));
    assert.equal(new Set(held).size, held.length);
    for (const file of [
      'history',
      'transcripts',
      'turns/identity',
      'turns/gates',
      'turns/recovery',
      'turns/runner',
    ])
      assert.ok(held.includes(`gateway/core/${file}.ts`), file);
    const foreign =
      /fastify|^gateway\/(platforms|api|bots|testing|cli)\/|node_modules\/(ws|pg|ioredis|grammy|@whiskeysockets)\//;
    assert.deepEqual(
      held.filter((path) => foreign.test(path)),
      [],
    );
  });

  it('loads with no peer installed, as one copy for require and import, and leaves signals alone', async () => {
    const main = `
      const { close } = require('node:fs');
      const core = require('threadlab/core');
      for (const name of ['baileys', 'redis', 'postgres']) require('threadlab/' + name);
      import('threadlab/core').then(async (imported) => {
        const continuity = await core.createContinuity({ handler() {} });
        const listeners = process.eventNames().filter((name) => /^SIG(TERM|INT|HUP|USR2)/.test(String(name)));
        console.log(imported.createContinuity === core.createContinuity, listeners, close === require('node:fs').close);
        if (process.argv[2]) setInterval(() => {}, 1000);
        else await continuity.close();
      });`;
    const cwd = installCopy({ 'main.cjs': main });
    const first = launch(process.execPath, ['main.cjs', 'stay'], { cwd });
    assert.equal((await printed(first, /.*\n/))[0], 'true [] true\n');

    assert.match((await runNode(['main.cjs'], { cwd })).stderr, /threadlab-data is already in use/);
    const simulated = await runNode(['main.cjs'], { cwd, env: { ...TEST_ENV, THREADLAB: '1' } });
    assert.equal(simulated.code, 0, 'A bot under Threadlab has a folder of its own');
    first.child.kill('SIGKILL');
    await first.ended;
    assert.deepEqual(await runNode(['main.cjs'], { cwd }), { code: 0, stdout: 'true [] true\n', stderr: '' });
  });

  it('has types that need only the peers in use', async () => {
    const source = `
      import { Bot } from 'grammy';
      import { createContinuity, memoryStore, ThreadlabError, type Handler } from 'threadlab/core';
      import { connectGrammy } from 'threadlab/grammy';
      import 'threadlab/baileys';
      import 'threadlab/redis';
      import 'threadlab/postgres';
      const handler: Handler = async (turn) => void (await turn.reply(turn.message.text));
      void createContinuity({ handler, store: memoryStore() }).then((it) => connectGrammy(new Bot(''), it));
      export const wrong = (error: ThreadlabError): number => error.problem.code;`;
    const compilerOptions = {
      strict: true,
      noEmit: true,
      module: 'nodenext',
      lib: ['es2023', 'dom'],
      types: [],
    };
    const cwd = installCopy(
      { 'tsconfig.json': { compilerOptions }, 'a.mts': source, 'b.cts': source },
      { grammy: 'grammy' },
    );
    const { stdout } = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
    // grammY's own declarations are not ours to judge.
    const errors = stdout
      .match(/^(?!.*node_modules\/@?grammy).*error TS\d+/gm)
      .map((line) => line.replace(/\(.*\)/, ''));
    assert.deepEqual(errors, ['a.mts: error TS2322', 'b.cts: error TS2322'], stdout);
  });
});
