import assert from 'node:assert/strict';
import { check, CHECK_TIMEOUT_MS } from '../../support/check.ts';
import { runCli } from '../../support/processes.ts';
import { makeWorkspace } from '../../support/workspace.ts';

const botWith = (onError, files) =>
  makeWorkspace(
    { command: 'node bot.mjs' },
    {
      'bot.mjs': `import { Bot } from 'grammy';
        const bot = new Bot('1:x');
        bot.on('message:document', async (ctx) => ctx.reply('Got ' + (await ctx.getFile()).file_size + ' bytes.'));
        bot.on('message', (ctx) => ctx.reply('Hello.'));
        ${onError}
        await bot.start();`,
      ...files,
    },
  );
const APOLOGISES = "bot.catch(({ ctx }) => ctx.reply('I could not process that file.'));";

describe('the largest file', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  it('fails a bot that says nothing, with a small scenario that passes on one that apologises', async () => {
    const folder = botWith('bot.catch(() => {});');
    const drill = (await check(folder, '--only', 'wrong-input')).drill('wrong-input');
    assert.equal(drill.verdict, 'fail', drill.reason);
    assert.match(drill.reason, /over 20 MB.*file is too big/);
    assert.ok(drill.scenario.length < 2000);
    const files = { 'found.chat.yaml': drill.scenario };
    assert.equal((await runCli(botWith('bot.catch(() => {});', files), 'test')).code, 1);
    assert.equal((await runCli(botWith(APOLOGISES, files), 'test')).code, 0, drill.scenario);
    const cured = await check(botWith(APOLOGISES), '--only', 'wrong-input');
    assert.equal(cured.drill('wrong-input').verdict, 'pass');
  });

  it('gives a bot that dies of it the cure for its own library', async () => {
    const drill = (await check(botWith(''), '--only', 'wrong-input')).drill('wrong-input');
    assert.match(drill.reason, /over 20 MB/);
    assert.match(drill.cure, /In grammY, bot\.catch/);
  });

  it('pads a file to its size, and never cuts one', async () => {
    const run = (size) => {
      const steps = [{ document: 'data:text/plain,abc', size }, { expect: `Got ${size} bytes.` }];
      return runCli(botWith('', { 'a.chat.yaml': JSON.stringify({ steps }) }), 'test');
    };
    assert.equal((await run(5000)).code, 0);
    const { stdout, stderr } = await run(2);
    assert.match(stdout + stderr, /more than "size"/);
  });
});
