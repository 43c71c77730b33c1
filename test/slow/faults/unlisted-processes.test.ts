import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onCleanup } from '../../support/cleanup.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { gone, isRunning, TEST_ENV } from '../../support/processes.ts';
import { fixture, makeFolder, makeWorkspace } from '../../support/workspace.ts';

const KILL = { name: 'shop', signal: 'SIGKILL' };

/** The bot has left its launcher's process group, and `ps` runs this script. */
async function serveWithPs(script, extra = '') {
  const tools = makeFolder();
  writeFileSync(join(tools, 'ps'), `#!/bin/sh\n${script}`, { mode: 0o700 });
  const launcher = "require('node:child_process').fork('bot.mjs', { detached: true });";
  const files = { 'main.cjs': launcher, 'bot.mjs': fixture('grammy-echo.mjs') + extra };
  const env = { ...TEST_ENV, PATH: tools + delimiter + process.env.PATH };
  const gateway = await serve(makeWorkspace({ command: 'node main.cjs' }, files), undefined, { env });
  await gateway.call('startBot', { name: 'shop' });
  const pid = Number((await gateway.outputLine(/polling as process (\d+)/))[1]);
  onCleanup(() => isRunning(pid) && process.kill(pid, 'SIGKILL'));
  return { gateway, pid };
}

describe('a kill, when processes cannot be listed,', () => {
  it('ends the bot all the same, though the listing hangs', async () => {
    const { gateway, pid } = await serveWithPs('while kill -0 $PPID; do sleep 1; done');
    assert.equal((await gateway.call('stopBot', KILL)).state, 'stopped');
    await gone(pid);
  });

  it('fails if the bot lives on, and starts no second one', async () => {
    const block = `process.on('SIGUSR2', () => {
      console.log('blocked');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    });`;
    const { gateway, pid } = await serveWithPs('exit 1', block);
    process.kill(pid, 'SIGUSR2');
    await gateway.outputLine(/^blocked/);
    const { message } = await refusal(gateway.call('restartBot', KILL));
    assert.equal(message, `shop could not be stopped: its process ${pid} is still running.`);
    assert.equal((await gateway.bot()).state, 'failed');
  });
});

describe('a kill, on a Linux that has no ps,', () => {
  it('ends a child that has left the bot’s process group', async function () {
    if (process.platform !== 'linux') this.skip();
    const PATH = makeFolder();
    symlinkSync(process.execPath, join(PATH, 'node'));
    const child = `import { spawn } from 'node:child_process';
      const options = { detached: true, stdio: 'ignore' };
      console.log('child', spawn('/bin/sleep', ['600'], options).pid);`;
    const folder = makeWorkspace(
      { command: 'node bot.mjs' },
      { 'bot.mjs': fixture('grammy-echo.mjs') + child },
    );
    const gateway = await serve(folder, undefined, { env: { ...TEST_ENV, PATH } });
    await gateway.call('startBot', { name: 'shop' });
    const pid = Number((await gateway.outputLine(/^child (\d+)/))[1]);
    onCleanup(() => isRunning(pid) && process.kill(pid, 'SIGKILL'));
    await gateway.call('stopBot', KILL);
    await gone(pid);
  });
});
