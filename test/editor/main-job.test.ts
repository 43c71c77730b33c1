import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataFolderOf, readEndpoint } from '../../gateway/store/endpoint.ts';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { gone } from '../support/processes.ts';
import { exampleFile, makeProject, readAll } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

describe('the main job, in the editor, with the packaged extension', () => {
  skipAfterFailure();
  let folder, profile, editor, chat;
  const endpoint = () => readEndpoint(dataFolderOf(folder));
  const bot = async () => (await clientOf(folder)('listBots', {})).bots[0];
  /** A bot that is killed before it confirms a message rightly gets it again. */
  const confirmed = async () => {
    while ((await bot()).queued > 0);
  };

  keepForSuite(async () => {
    folder = makeProject({
      'package.json': exampleFile('grammy/package.json'),
      'bot.js': exampleFile('grammy/bot.js'),
    });
    profile = await makeProfile();
    editor = await openEditor(profile, folder);
    chat = editor.chat;
  });

  it('1. proposes a config from package.json', async () => {
    await editor.showView();
    await editor.page.getByRole('button', { name: 'Set Up Workspace' }).waitFor();
    await editor.screenshot('welcome');
    assert.ok(!existsSync(dataFolderOf(folder)));

    await editor.run('Threadlab: Set Up Workspace');
    await editor.page.getByText('Set up shopping-list (grammy)').waitFor();
    assert.equal(await editor.input.inputValue(), 'npm start');
    await editor.page.keyboard.press('Enter');
    await editor.status('Threadlab: 0/1 online').waitFor();
    assert.match(readFileSync(join(folder, 'threadlab.json'), 'utf8'), /"command": "npm start"/);
    await editor.screenshot('set-up');
  });

  it('2. starts the bot from the tree, and chats', async () => {
    await editor.press(editor.row('shopping-list'), 'Start Bot', editor.row(/starting|online/));
    await editor.status('Threadlab: 1/1 online').waitFor();
    await editor.press(editor.row('Ada'), 'Open Chat', editor.tab('Ada'));

    await chat.send('milk');
    await chat.showsLines(['milk', 'Added milk.']);
    await chat.bubble('milk').getByRole('img', { name: 'Delivered' }).waitFor();
    await editor.row('Added milk.').waitFor();
  });

  for (const [kind, marker, item] of [
    ['Graceful', 'shopping-list restarted', 'eggs'],
    ['Crash', 'shopping-list crashed and restarted', 'flour'],
    ['Gateway', 'shopping-list came online', 'butter'],
  ]) {
    it(`3. carries on in the same thread after a restart: ${kind}`, async () => {
      await confirmed();
      const [before, oldBot, oldGateway] = [await chat.lines(), await bot(), endpoint()];
      await editor.run('Threadlab: Simulate Restart');
      await editor.pick(kind);
      await chat.sees(marker);
      await gone(oldBot.pid);
      assert.equal(endpoint().pid !== oldGateway.pid, kind === 'Gateway');
      await chat.send(item);
      await chat.showsLines([
        ...before,
        ...(kind === 'Gateway' ? ['Gateway restarted'] : []),
        marker,
        item,
        `Added ${item}.`,
      ]);
    });
  }

  it('4. takes the bot offline, lets time pass, and delivers the backlog', async () => {
    const before = await chat.lines();
    await editor.run('Threadlab: Simulate Offline Catch-Up');
    await chat.sees('shopping-list is offline.');
    for (const item of ['coffee', 'apples']) {
      await chat.send(item);
      await chat.bubble(item).getByText('Not delivered yet').waitFor();
    }
    await editor.row('offline · 2 waiting').waitFor();
    await chat.root.getByLabel('Time that passes').selectOption('8 hours');
    await editor.screenshot('offline');
    await chat.button('Start bot').click();

    await chat.showsLines([
      ...before,
      'shopping-list went offline',
      'coffee',
      'apples',
      '8 hours passed',
      'shopping-list came online',
      'Added coffee, 8 h after you asked.',
      'Added apples, 8 h after you asked.',
    ]);
    assert.equal(await chat.root.getByText('Not delivered yet').count(), 0);
    await editor.row('Added apples').waitFor();
    await editor.screenshot('caught-up');
  });

  async function restartsLostBot(item, meanwhile) {
    await confirmed();
    const { pid } = await bot();
    process.kill(endpoint().pid, 'SIGKILL');
    await chat.sees('The gateway is not running.');
    await editor.status('Threadlab: stopped').waitFor();
    await gone(pid);
    const restart = editor.notification('gateway stopped').getByRole('button', { name: 'Restart Gateway' });
    await restart.waitFor();
    await editor.screenshot('gateway-down');
    await meanwhile?.();
    await restart.click();
    await editor.status('Threadlab: 1/1 online').waitFor();
    await chat.send(item);
    await chat.sees(`Added ${item}.`);
  }

  it('tells of a gateway that dies, and brings it and the bot back with one click', () =>
    restartsLostBot('rice'));

  it('brings the bot back even if another command has started the gateway', () =>
    restartsLostBot('tea', async () => {
      await editor.run('Threadlab: Show Bot Output');
      await editor.status('Threadlab: 0/1 online').waitFor();
    }));

  it('shows the bot’s output in an Output channel', async () => {
    await editor.run('Threadlab: Show Bot Output');
    await editor.page.locator('.panel').getByText('@shopping_list_bot is polling').last().waitFor();
    await editor.run('View: Toggle Panel Visibility');
  });

  it('was activated with no complaint about `navigator` in the editor’s log', () => {
    const logs = Object.values(readAll(join(profile, 'data/logs'))).join('\n');
    assert.match(logs, /_doActivateExtension \S*threadlab/);
    assert.equal(/navigator is now.*(\n +at .*)*extension\.cjs/.exec(logs)?.[0], undefined);
  });

  it('5. leaves nothing running when closed, and has everything when reopened', async () => {
    await chat.button('Reset').click();
    await chat.sees('Session reset.');
    const [before, threadId] = [await chat.lines(), await chat.threadId()];
    const pids = [endpoint().pid, (await bot()).pid];
    await editor.close();
    await gone(...pids);

    editor = await openEditor(profile, folder);
    chat = editor.chat;
    await editor.status('Threadlab: 0/1 online').waitFor();
    await editor.run('View: Show Threadlab');
    await editor.click(editor.row('Added tea.'), editor.tab('Ada'));
    await chat.showsLines([...before, 'shopping-list went offline', 'Gateway restarted']);
    assert.equal(await chat.threadId(), threadId);

    await chat.button('New chat').click();
    await chat.sees('No messages yet.');
    await chat.send('a fresh start');
    await editor.row('a fresh start').waitFor();
    await editor.click(editor.row('Added tea.'), chat.bubble('Added milk.'));
  });
});
