import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { listFiles, PackageManager } from '@vscode/vsce';
import { makeBarePythonProject, PYTHONS } from '../support/python.ts';
import { ROOT } from '../support/workspace.ts';
import { makeProfile, openEditor, VSIX } from './editor.ts';

describe('the packaged extension', () => {
  it('is under 5 MB, and holds no native code', async () => {
    assert.ok(statSync(VSIX).size < 5_000_000, `${statSync(VSIX).size} bytes`);
    const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
    assert.ok(files.includes('dist/extension.cjs'));
    assert.ok(files.includes('dist/python/threadlab_preload/__init__.py'));
    assert.deepEqual(
      files.filter((name) => !/(\.(c?js|ts|py|css|json|yaml|md|svg|png)|^LICENSE)$/.test(name)),
      [],
    );
  });

  it('sets up a Python bot in a clean profile, and checks it', async function () {
    if (!PYTHONS.newest) this.skip();
    const settings = {
      'testing.automaticallyOpenTestResults': 'neverOpen',
      'testing.automaticallyOpenPeekView': 'never',
    };
    const editor = await openEditor(await makeProfile(settings), makeBarePythonProject());
    const { page } = editor;
    await editor.showView();
    await page.getByRole('button', { name: 'Set Up Workspace' }).waitFor();
    await editor.run('Threadlab: Set Up Workspace');
    await page.getByText('(python-telegram-bot) in threadlab.json').waitFor();
    await page.keyboard.press('Enter');
    await editor.status('Threadlab: 0/1 online').waitFor();
    // Setting up ends by showing the Threadlab view, which would hide the tests if it came later.
    await editor.row('Ada').waitFor();

    const test = (hasText) => page.locator('.test-explorer').getByRole('treeitem').filter({ hasText });
    await editor.run('View: Show Testing');
    await test(/^Drills/).click();
    await test(/ on Telegram/).click();
    const drill = test(/^rate-limit/);
    await editor.press(drill, 'Run Test', drill.locator('.computed-state:not(.codicon-testing-unset-icon)'));
    await drill.locator('.codicon-testing-failed-icon').waitFor({ timeout: 150_000 });
    await editor.screenshot('check-python');
  });
});
