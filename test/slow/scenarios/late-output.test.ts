import assert from 'node:assert/strict';
import { runCli } from '../../support/processes.ts';
import { makeWorkspace } from '../../support/workspace.ts';

// The bot's parent is the watchdog, which passes its output on. The bot halts it for a while, as a loaded machine may.
const BOT = `
  import { execSync } from 'node:child_process';
  import { Bot } from 'grammy';
  const bot = new Bot('1:made-up');
  bot.hears('thanks', (context) => context.reply('Welcome'));
  bot.on('message', async (context) => {
    process.kill(process.ppid, 'SIGSTOP');
    execSync('(sleep 3; kill -CONT ' + process.ppid + ') >/dev/null 2>&1 &');
    console.error(new TypeError('no such order'));
    await context.reply('Hello');
  });
  await bot.start();`;

const play = (...steps) =>
  runCli(
    makeWorkspace(
      { command: 'exec node bot.mjs' },
      { 'bot.mjs': BOT, 'late.chat.yaml': ['steps:', 'say: hi', ...steps].join('\n  - ') },
    ),
    'test',
  );

describe('output that comes later than the bot’s calls', () => {
  it('counts in a verdict', async () => {
    const { code, stdout, stderr } = await play('expect no: thrown-error');
    assert.match(stdout, /Expected no thrown-error, but it printed .*no such order/, stdout + stderr);
    assert.equal(code, 1);
  });

  it('is put down to the action that caused it, and not to the next', async () => {
    const { stdout, stderr } = await play(
      'expect: Hello',
      '{say: thanks, as: lin}',
      '{expect no: thrown-error, as: lin}',
      '{expect no: thrown-error, as: ada}',
    );
    assert.match(stdout, /late\.chat\.yaml:6: Expected no thrown-error/, stdout + stderr);
  });

  it('is in the report of a failure', async () => {
    const { stdout, stderr } = await play('expect silence');
    assert.match(stdout, /shop printed:[^]*\| TypeError: no such order/, stdout + stderr);
  });
});
