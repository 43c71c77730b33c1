import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { listening } from '../support/processes.ts';
import { ASKING_BOT } from '../support/web.ts';
import { fixture, makeProject, makeWorkspace, writeFiles } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

describe('the editor, off the happy path', () => {
  describe('with a bot that needs help', () => {
    skipAfterFailure();
    let folder, editor;
    keepForSuite(async () => {
      folder = makeProject({
        'threadlab.json':
          '{\n  // mine\n  "bots": [{ "name": "shop", "platforms": ["telegram"], "comand": "node bot.mjs" }]\n}',
        'bot.mjs': "throw new Error('No database');",
      });
      editor = await openEditor(await makeProfile({ 'workbench.colorTheme': 'Light Modern' }), folder);
    });

    it('leads from a mistake in the config to a bot that fails, and to its output', async () => {
      await editor
        .notification('Did you mean "command"?')
        .getByRole('button', { name: 'Open Config' })
        .click();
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
      await clientOf(folder)('stopBot', { name: 'shop' });
      writeFiles(folder, { 'bot.mjs': ask + fixture('grammy-echo.mjs') });
      await editor.run('Notifications: Clear All Notifications');
      await editor.status('Threadlab: 0/1 online').waitFor();
      await editor.run('Threadlab: Start Bot');
      await editor.notification('Which shop?').getByRole('button', { name: 'Answer' }).click();
      await editor.type('north');
      await editor.screenshot('prompt');
      await editor.page.keyboard.press('Enter');
      await editor.status('Threadlab: 1/1 online').waitFor();
    });

    it('opens a model’s prompt as a conversation, and turns a refused call into a stub', async () => {
      const client = clientOf(folder);
      await client('stopBot', { name: 'shop' });
      const desk = { name: 'desk', platforms: ['telegram'], handler: './desk.ts' };
      writeFiles(folder, { 'desk.ts': ASKING_BOT, 'threadlab.json': { bots: [desk] } });
      await editor.run('View: Close All Editors');
      await editor.run('View: Show Threadlab');
      await editor.row(/^desk/).waitFor();
      await client('startBot', { name: 'desk' });
      const { threadId: id } = await client('mintThread', { bot: 'desk', platform: 'telegram', user: 'ada' });
      for (const text of ['Weather?', 'rate']) await client('sendMessage', { id, text });

      await editor.run('Threadlab: Focus on Traffic View');
      const call = (text) =>
        editor.page.getByRole('tree', { name: 'Traffic' }).getByRole('treeitem').filter({ hasText: text });
      await editor.click(call('model chat'), editor.tab(/^prompt \d+\.txt/));
      await editor.line('Weather?').first().waitFor();
      await editor.screenshot('model-prompt');
      await editor.press(call('GET rates.example/eur'), 'Stub This Call', editor.tab('threadlab.json'));
      await editor.screenshot('stub');
      const { bots } = JSON.parse(readFileSync(join(folder, 'threadlab.json'), 'utf8'));
      assert.deepEqual(bots[0].http, [{ url: 'https://rates.example/eur', json: {} }]);
    });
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
