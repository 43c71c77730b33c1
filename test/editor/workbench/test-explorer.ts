import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { baseOf, pathIn, stableHome } from '../../../gateway/bots/copy/places.ts';
import { gone } from '../../support/processes.ts';
import { writeFiles } from '../../support/workspace.ts';
import { HOSTILE, REPLY_LINES } from './scene.ts';

const WRONG = `title: ${JSON.stringify(HOSTILE)}
platforms: [telegram]
steps:
  - say: coffee
  - expect: { equals: 'noted: cocoa' }
`;

export function testExplorer(scene) {
  const test = (hasText) =>
    scene.editor.page.locator('.test-explorer').getByRole('treeitem').filter({ hasText }).first();
  const failed = (text) =>
    test(text).filter({ has: scene.editor.page.locator('.codicon-testing-failed-icon') });
  const started = (text) => test(text).locator('.computed-state:not(.codicon-testing-unset-icon)');

  async function find(text) {
    const { page, run } = scene.editor;
    await run('View: Show Testing');
    await page.locator('.testing-filter-wrapper .view-line').click();
    await page.keyboard.press('ControlOrMeta+A');
    await page.keyboard.type(text);
  }

  it('saves a chat as a scenario, which passes while the bot keeps running', async () => {
    const { editor, client } = scene;
    // A handler's scenario replays the user's other chats too.
    await client('desk', 'eraseUser', { key: 'ada' });
    const { pid } = await client('desk', 'startBot', { name: 'desk' });
    await scene.chatWith('desk');
    await editor.chat.sees('No messages yet.');
    await editor.chat.send('tea');
    await editor.chat.sees('noted: tea');
    await editor.chat.more('Save as scenario…');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await editor.line(/noted:.tea/).waitFor();

    await editor.page.locator('.testing-run-glyph').click();
    await editor.page.locator('.testing-run-glyph.codicon-testing-passed-icon').waitFor();
    assert.equal((await client('desk', 'listBots', {})).bots.find(({ name }) => name === 'desk').pid, pid);
    await editor.status('Threadlab: 1/2 online').waitFor();
    await client('desk', 'stopBot', { name: 'desk' });
  });

  it('debugs a scenario, and cancels it', async () => {
    const { editor, folders } = scene;
    await scene.breakAtReply('desk');
    await editor.tab('.chat.yaml').click();
    await editor.run('Test: Debug Tests in Current File');
    await editor.run('View: Show Run and Debug');
    await editor.pausedAt('desk.ts', REPLY_LINES.desk, "'noted: tea'");
    const copy = pathIn(baseOf(stableHome(folders.desk, 'debug')), folders.desk);
    const pid = Number(readFileSync(join(copy, 'pid'), 'utf8'));
    await editor.run('Test: Cancel Test Run');
    await editor.page.locator('.debug-call-stack').getByRole('treeitem').first().waitFor({ state: 'hidden' });
    await gone(pid);
    await editor.run('Remove All Breakpoints');
  });

  it('shows a failure at its line, with a diff, and a title as plain text', async () => {
    const { editor, folders } = scene;
    writeFiles(folders.desk, { 'wrong.chat.yaml': WRONG, 'typo.chat.yaml': 'steps:\n  - sya: hi\n' });
    await editor.page.locator('.statusbar').getByRole('button', { name: 'Errors: 1' }).waitFor();
    await find('alert');
    const row = test(/alert/);
    await row.getByText(HOSTILE).waitFor();
    assert.equal(await row.locator('.codicon-bug, b, a[href], a[data-href]').count(), 0);
    await editor.press(row, 'Run Test', started(/alert/));
    await failed(/alert/).waitFor();
    await editor.openFile(join(folders.desk, 'wrong.chat.yaml'));
    await editor.page.locator('.test-error-content-widget').getByText('noted: cocoa').click();
    await editor.status(/^Ln 5,/).waitFor();
    await editor.page
      .locator('.monaco-diff-editor .original')
      .getByText(/noted:.cocoa/)
      .first()
      .waitFor();
    await editor.page
      .locator('.monaco-diff-editor .modified')
      .getByText(/noted:.coffee/)
      .first()
      .waitFor();
    await editor.screenshot('scenario-failed');
  });

  it('runs a drill, and opens its finding as a conversation', async () => {
    const { editor } = scene;
    await editor.run('View: Close All Editors');
    await find('offline-fresh');
    await editor.press(test(/^offline-fresh/), 'Run Test', started(/^offline-fresh/));
    await failed(/^offline-fresh/).waitFor({ timeout: 100_000 });
    await editor.press(
      test(/^offline-fresh/),
      'Open Finding as Conversation',
      editor.tab('offline-fresh · shop · Telegram'),
    );
    await editor.chat.sees('Dropped by the bot, unread');
    assert.equal(await editor.chat.composer.count(), 0);
    await editor.screenshot('finding');
  });
}
