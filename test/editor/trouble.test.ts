import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { listening } from '../support/processes.ts';
import { fixture, makeProject, makeWorkspace, writeFiles } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

describe('the editor, off the happy path', () => {
  it('leads from a mistake in the config to a bot that fails, and to its output', async () => {
    const folder = makeProject({
      'threadlab.json':
        '{\n  // mine\n  "bots": [{ "name": "shop", "platforms": ["telegram"], "comand": "node bot.mjs" }]\n}',
      'bot.mjs': "throw new Error('No database');",
    });
    const editor = await openEditor(await makeProfile({ 'workbench.colorTheme': 'Light Modern' }), folder);
    await editor.notification('Did you mean "command"?').getByRole('button', { name: 'Open Config' }).click();
    await editor.status(/^Ln 3,/).waitFor();
    await editor.run('View: Toggle Problems');
    await editor.page.getByText('Property comand is not allowed').waitFor();
    await editor.run('View: Toggle Panel Visibility');

    writeFiles(folder, {
      'threadlab.json': { bots: [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs' }] },
    });
    await editor.status('Threadlab: 0/1 online').click();
    await editor.chat.button('Start bot').click();
    await editor.chat.sees('shop exited with code 1 before it connected.');
    await editor.chat.sees('Error: No database');
    await editor.screenshot('bot-failed');
    await editor.notification('shop exited').getByRole('button', { name: 'Show Output' }).click();
    await editor.page.locator('.panel').getByText('[Threadlab] shop exited with code 1').waitFor();

    const port = await listening(createServer((socket) => socket.end('row')));
    const query = `await (await import('node:events')).once((await import('node:net')).connect(${port}), 'data');`;
    writeFiles(folder, { 'bot.mjs': query + fixture('grammy-echo.mjs') });
    await editor.run('Threadlab: Start Bot');
    const allow = editor.notification(`localhost:${port}`).getByRole('button', { name: 'Allow' });
    await allow.waitFor();
    await editor.screenshot('not-allowed');
    await allow.click();
    await editor.status('Threadlab: 1/1 online').waitFor();
  });

  it('answers a bot that waits at a prompt', async () => {
    const ask = `
      const terminal = (await import('node:readline/promises')).createInterface(process.stdin, process.stdout);
      if ((await terminal.question('Which shop? ')) !== 'north') process.exit(3);`;
    const folder = makeWorkspace(
      { command: 'node bot.mjs' },
      { 'bot.mjs': ask + fixture('grammy-echo.mjs') },
    );
    const editor = await openEditor(await makeProfile(), folder);
    await editor.status('Threadlab: 0/1 online').waitFor();
    await editor.run('Threadlab: Start Bot');
    await editor.notification('Which shop?').getByRole('button', { name: 'Answer' }).click();
    await editor.type('north');
    await editor.screenshot('prompt');
    await editor.page.keyboard.press('Enter');
    await editor.status('Threadlab: 1/1 online').waitFor();
  });

  describe('in a workspace that is not trusted at first', () => {
    skipAfterFailure();
    let folder, editor;
    keepForSuite(async () => {
      folder = makeWorkspace({ command: 'node bot.mjs' });
      editor = await openEditor(await makeProfile(), folder, []);
    });

    it('runs nothing until the workspace is trusted', async () => {
      await editor.page.getByRole('button', { name: /^No, I don.t trust/ }).click();
      await editor.showView();
      await editor.page.getByRole('button', { name: 'Manage Workspace Trust' }).click();
      const trust = editor.page.getByRole('button', { name: /^Trust\b/ }).first();
      await trust.waitFor();
      assert.ok(!existsSync(join(folder, '.threadlab')));
      await trust.click();
      await editor.status('Threadlab: 0/1 online').waitFor();
    });

    it('says what it could not ask a gateway that is down, and searches once it can start', async () => {
      const client = clientOf(folder);
      const { threadId: id } = await client('mintThread', { bot: 'shop', platform: 'telegram', user: 'ada' });
      await client('sendMessage', { id, text: 'a needle' });
      const { pid } = await client('getGateway', {});
      const checkpoint = join(folder, '.threadlab', 'db.json');
      const sound = readFileSync(checkpoint);
      process.kill(pid, 'SIGKILL');
      writeFileSync(checkpoint, 'damaged');
      await editor.notification('gateway stopped').waitFor();

      await editor.run('Focus on Traffic View');
      await editor.page.getByText('Could not read the traffic').waitFor();
      await editor.run('Threadlab: Search History');
      await editor.type('needle');
      await editor.page.getByText('Could not search').waitFor();
      assert.equal(await editor.page.getByText('no message has that').count(), 0);
      await editor.screenshot('search-down');
      await editor.page.keyboard.press('Escape');

      writeFileSync(checkpoint, sound);
      await editor.run('Threadlab: Search History');
      await editor.type('needle');
      await editor.choice('a needle').waitFor();
    });
  });
});
