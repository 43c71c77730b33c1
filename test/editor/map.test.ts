import assert from 'node:assert/strict';
import { makeProject } from '../support/workspace.ts';
import { CAFE } from './cafe.ts';
import { makeProfile, openEditor } from './editor.ts';

const lineOf = (file, text) => CAFE[file].split('\n').findIndex((line) => line.includes(text)) + 1;

describe('a bot that the drills have explored', () => {
  it('has a map, its findings under Problems, and a live chat at any screen', async function () {
    this.timeout(280_000);
    const settings = {
      'testing.automaticallyOpenTestResults': 'neverOpen',
      'testing.automaticallyOpenPeekView': 'never',
    };
    const editor = await openEditor(await makeProfile(settings), makeProject(CAFE));
    const { page } = editor;
    const test = (hasText) => page.locator('.test-explorer').getByRole('treeitem').filter({ hasText });
    await editor.status('Threadlab: 0/1 online').waitFor();
    await editor.run('View: Show Testing');
    await test(/^Drills/).click();
    await test(/^cafe on/).click();
    await editor.press(
      test(/^actions/),
      'Run Test',
      test(/^actions/).locator('.computed-state:not(.codicon-testing-unset-icon)'),
    );
    await test(/\d+ screens?, \d+ actions?/).waitFor({ timeout: 100_000 });
    await editor.tab('Map · cafe · Telegram').waitFor({ timeout: 150_000 });
    await test(/^actions.*2 findings/)
      .locator('.codicon-testing-failed-icon')
      .waitFor();
    await test(/\d+ screens?, /).waitFor({ state: 'hidden' });

    await editor.run('Problems: Focus on Problems View');
    const problem = (hasText) => page.locator('.markers-panel').getByRole('treeitem').filter({ hasText });
    await problem(/Cocoa/)
      .getByText(`Ln ${lineOf('cafe.mjs', 'toFixed')},`)
      .waitFor();
    await problem(/Gift card/)
      .getByText(`Ln ${lineOf('threadlab.json', '"cafe"')},`)
      .waitFor();
    const map = page.locator('iframe.webview').first().contentFrame().frameLocator('#active-frame');
    await map.getByRole('link', { name: 'Finding 2' }).waitFor();
    await editor.screenshot('map');

    await editor.run('View: Toggle Panel Visibility');
    await map.locator('.box a').filter({ hasText: 'Latte costs' }).click();
    const chat = editor.nthChat(1);
    await chat.sees('Latte costs €3.60.');
    await chat.button('Order').click();
    await chat.sees('It will be ready');
    await editor.screenshot('map-chat');
    assert.equal(await editor.notification('did not reach').count(), 0);

    await map.getByRole('link', { name: 'Finding 1' }).click();
    await editor.tab('actions · cafe · Telegram').waitFor();
  });
});
