import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, CHECK_TIMEOUT_MS } from '../../support/check.ts';
import { runCli } from '../../support/processes.ts';
import { describeWith, PYTHON } from '../../support/python.ts';
import { fixture, makeWorkspace, USERS } from '../../support/workspace.ts';

const LARGE = JSON.stringify({ notes: 'x'.repeat(2_000_000) });
const FILES = { 'bot.mjs': fixture('check/saving.mjs'), 'bot.py': fixture('check/saving.py') };
const STEPS = [{ say: 'hello' }, 'kill while saving', { say: 'hello', as: 'lin' }, 'expect files whole'];

const project = (command, SAVE, files = {}, settings = {}) =>
  makeWorkspace({ command, env: { SAVE }, ...settings }, { ...FILES, ...files });
const drillOn = async (folder) => (await check(folder, '--only', 'torn-save')).drill('torn-save');

/** Runs the same steps once for each way to save, and gives the ways that left db.json empty. */
async function emptiedBy(command, ways) {
  const scenarios = ways.map((SAVE) => [
    `${SAVE}.chat.yaml`,
    JSON.stringify({ bot: { platforms: ['telegram'], command, env: { SAVE } }, users: USERS, steps: STEPS }),
  ]);
  const run = await runCli(project(command, '', Object.fromEntries(scenarios)), 'test', '--json');
  const results = JSON.parse(run.stdout).scenarios;
  assert.equal(results.length, ways.length);
  const failed = results.filter(({ outcome }) => outcome !== 'passed');
  for (const each of failed) assert.match(JSON.stringify(each), /left db\.json empty/);
  return ways.filter((way) => failed.some(({ file }) => file.endsWith(`${way}.chat.yaml`)));
}

describe('a kill in a save, on Node', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  it('fails a bot that writes over a large file, with a scenario that fails until the cure', async () => {
    const folder = project('node bot.mjs', 'promise', { 'db.json': LARGE });
    const drill = await drillOn(folder);
    assert.equal(drill.verdict, 'fail', drill.reason);
    assert.match(drill.reason, /db\.json, which had held 2,000,\d+ bytes .* without that data/);
    assert.equal(readFileSync(join(folder, 'db.json'), 'utf8'), LARGE);
    const files = { 'db.json': LARGE, 'found.chat.yaml': drill.scenario };
    const broken = await runCli(project('node --watch bot.mjs', 'promise', files), 'test');
    assert.match(broken.stdout, /left db\.json empty/, drill.scenario);
    const cured = await runCli(project('node bot.mjs', 'rename', files), 'test');
    assert.deepEqual([broken.code, cured.code], [1, 0], cured.stdout);
  });

  for (const [way, verdict, reason, settings] of [
    ['timer', 'warn', /left empty/],
    ['rename', 'pass', /cannot empty/],
    ['log', 'skipped', /wrote no file of data/],
    ['promise', 'skipped', /your own files/, { files: 'in-place' }],
  ])
    it(`gives ${verdict} for the way "${way}"`, async () => {
      const drill = await drillOn(project('node bot.mjs', way, {}, settings));
      assert.equal(drill.verdict, verdict, drill.reason);
      assert.match(drill.reason, reason);
    });

  it('hits the ways that empty a file, and no other', async () => {
    const ways = ['sync', 'stream', 'append', 'backup', 'log'];
    assert.deepEqual(await emptiedBy('node bot.mjs', ways), ['sync', 'stream']);
  });
});

describeWith(PYTHON, 'a kill in a save, on Python', function () {
  this.timeout(CHECK_TIMEOUT_MS);
  const command = `${PYTHON} bot.py`;

  it('warns of a small file, and says that the bot no longer starts', async () => {
    const drill = await drillOn(project(command, 'open'));
    assert.equal(drill.verdict, 'warn', drill.reason);
    assert.match(drill.reason, /db\.json.*could not start/);
  });

  it('hits the ways that empty a file, and no other', async () => {
    assert.deepEqual(await emptiedBy(command, ['pathlib', 'replace', 'sqlite']), ['pathlib']);
  });
});
