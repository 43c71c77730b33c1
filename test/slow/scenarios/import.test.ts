import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, runCli, runNode, TEST_ENV } from '../../support/processes.ts';
import { fixture, makeHandlerWorkspace, makeProject, ROOT } from '../../support/workspace.ts';

/** A bot's folder, with no config. */
const projectOf = (bot) =>
  makeProject({
    'package.json': { scripts: { start: 'node bot.mjs' } },
    'bot.mjs': fixture(`import/${bot}`),
  });

/** `expected` are steps to put at the end of the scenario. */
async function importInto(folder, name, expected = '') {
  const output = join(folder, `${name}.chat.yaml`);
  const { code, stderr } = await runCli(
    folder,
    'import',
    join(ROOT, 'test/fixtures/import', name),
    '-o',
    output,
  );
  assert.equal(code, 0, stderr);
  writeFileSync(output, expected, { flag: 'a' });
  return output;
}

async function assertOutcome(folder, env, code, output) {
  const run = await runNode([CLI, 'test'], { cwd: folder, env: { ...TEST_ENV, ...env } });
  assert.match(run.stdout, output, run.stdout + run.stderr);
  assert.equal(run.code, code);
}

describe('threadlab import', () => {
  it('replays Telegram updates, which fail a bot with a bug and pass the mended one', async () => {
    const folder = projectOf('grammy.mjs');
    const expected = `  - expect: {equals: 'got $\${env.HOME} /a+/ *x* #1: no', as: user1}
  - expect call: {method: sendMessage, params: {text: '/^menu @\\w{5}_\\w{3}$/', message_thread_id: /./}, early: true}
  - expect call: {method: editMessageText, early: true}
  - expect call: {method: answerPreCheckoutQuery, early: true}
  - expect call: {method: copyMessage, early: true}\n`;
    await importInto(folder, 'telegram.jsonl', expected);
    await assertOutcome(folder, { BUG: '1' }, 1, /reading 'trim'/);
    await assertOutcome(folder, { BUG: '1', CATCH: '1' }, 1, /no thrown-error, but .*reading 'trim'/);
    await importInto(folder, 'result.json', '  - expect: got no text\n');
    await assertOutcome(folder, {}, 0, /2 passed/);
  });

  it('does the same with webhooks, and plays a WhatsApp export', async () => {
    const folder = projectOf('cloud.mjs');
    await importInto(folder, 'cloud.log');
    await assertOutcome(folder, { BUG: '1' }, 1, /webhook answered 500[^]*reading 'trim'/);
    await importInto(folder, 'ios.txt', '  - expect: got image\n');
    await assertOutcome(folder, {}, 0, /2 passed/);
  });

  it('gives a handler the messages, and never overwrites a file unasked', async () => {
    const folder = makeHandlerWorkspace(`export default (turn) => turn.reply('got ' + turn.message.text)`);
    const output = await importInto(folder, 'result.json', '  - expect: got [sticker]\n');
    await assertOutcome(folder, {}, 0, /1 passed/);
    const again = ['import', join(ROOT, 'test/fixtures/import/android.txt'), '-o', output];
    const { code, stderr } = await runCli(folder, ...again);
    assert.deepEqual([code, /already exists[^]*--force/.test(stderr)], [2, true]);
    assert.match(readFileSync(output, 'utf8'), /a Telegram chat/);
    assert.match((await runCli(folder, ...again, '--force')).stdout, /"Luigi Pizza" is taken for the bot/);
    assert.match(readFileSync(output, 'utf8'), /a WhatsApp chat/);
  });
});
