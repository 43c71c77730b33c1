import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { on } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanup } from '../../support/cleanup.ts';
import { CLI, gone, runCli, TEST_ENV } from '../../support/processes.ts';
import { makeFolder, makeHandlerWorkspace } from '../../support/workspace.ts';

const ECHO = `console.log('pid', process.pid, process.env.MARK);
export default (turn) => turn.message.text === 'hang' ? new Promise(() => {}) : turn.reply('echo ' + turn.message.text)`;
const PASSES = '- say: hi\n- expect: echo hi';
const FAILS = 'title: Greets\nsteps:\n  - say: "hi\\e[2J"\n  - expect: Hello\n  - say: never';

describe('threadlab test', () => {
  it('names the line, what was expected and what the bot did', async () => {
    const folder = makeHandlerWorkspace(ECHO, {}, { 'chats/a.chat.yaml': FAILS, 'other.chat.yaml': PASSES });
    const { code, stdout } = await runCli(
      folder,
      'test',
      'chats',
      '--platform',
      'telegram',
      '--junit',
      'r.xml',
    );
    assert.match(
      stdout,
      /a\.chat\.yaml:4: Expected a message that holds "Hello" to ada, but shop finished without one/,
    );
    assert.match(stdout, /shop to ada: "echo hi\\u001b\[2J"[^]*\| pid \d+[^]*\n1 failed\n$/);
    assert.equal(code, 1);
    assert.match(
      readFileSync(join(folder, 'r.xml'), 'utf8'),
      /name="Greets \(telegram\)"[^]*<failure message=".*yaml:4/,
    );
  });

  it('exits with 2 for whatever it could not run, and runs the rest', async () => {
    const inline = (handler) => `bot: {platforms: [telegram], handler: ${handler}}\nsteps:\n${PASSES}`;
    const folder = makeFolder({
      'handlers/echo.ts': ECHO,
      'a.chat.yaml': inline('handlers/echo.ts'),
      'b.chat.yaml': inline('missing.ts'),
      'c.chat.yml': '- say: hi\n- expct: hi',
      'd.chat.yaml': PASSES,
      'node_modules/e.chat.yaml': '',
    });
    const { code, stdout } = await runCli(folder, 'test', '**/*');
    assert.match(
      stdout,
      /✓ a [^]*! b [^]*c\.chat\.yml:2: "expct" is not a step[^]*threadlab init[^]*1 passed, 3 could not run/,
    );
    assert.equal(code, 2);
    for (const [args, cause] of [
      [['a.chat.yaml', 'z*'], /"z\*" names no scenario/],
      [['a.chat.yaml', '--platform', 'whatsapp'], /No scenario is on whatsapp/],
    ]) {
      const refused = await runCli(folder, 'test', ...args);
      assert.match(refused.stderr, cause);
      assert.equal(refused.code, 2);
    }
  });

  for (const [how, cancel] of Object.entries({
    'Ctrl-C': (child) => child.kill('SIGINT'),
    'a disconnect': (child) => child.disconnect(),
  })) {
    it(`reports to a debugging parent, and leaves no process after ${how}`, async () => {
      const files = { 'a.chat.yaml': FAILS, 'b.chat.yaml': '- say: hang\n- expect: x' };
      const cwd = makeHandlerWorkspace(ECHO, { platforms: ['telegram'], stopTimeout: '1ms' }, files);
      const env = { ...TEST_ENV, THREADLAB_DEBUG_ENV: '{"MARK":"debugged"}' };
      const child = fork(CLI, ['test'], {
        cwd,
        env,
        execArgv: [],
        stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      });
      onCleanup(() => child.kill('SIGKILL'));
      const told = [];
      for await (const [message] of on(child, 'message')) {
        told.push(message);
        if (message.file === join(cwd, 'b.chat.yaml') && message.line === 2) break;
      }
      const { outcome, line, failure } = told.find(({ type }) => type === 'scenario-ended');
      assert.deepEqual(
        [outcome, line, failure.expected, failure.actual],
        ['failed', 4, 'Hello', 'echo hi\x1b[2J'],
      );
      const pids = told.flatMap(({ text = '' }) => /^pid (\d+) debugged/.exec(text)?.[1] ?? []);
      assert.equal(pids.length, 2);
      cancel(child);
      await gone(child.pid, ...pids);
    });
  }
});
