import assert from 'node:assert/strict';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { makeProfile, openEditor } from './editor.ts';

describe('an empty window, with the packaged extension and nothing installed', () => {
  skipAfterFailure();
  let editor, page, chat;

  keepForSuite(async () => {
    editor = await openEditor(await makeProfile());
    ({ page, chat } = editor);
  });

  it('Start: leads from the walkthrough to a chat with the demo', async () => {
    await editor.showView();
    await page.locator('.sidebar').getByRole('button', { name: 'Try the Demo' }).waitFor();
    assert.equal(await editor.status('Threadlab').count(), 0);
    await editor.run('Welcome: Open Walkthrough...');
    await editor.pick('Get Started with Threadlab');
    await page.getByText('There is nothing to install.').waitFor();
    await editor.screenshot('walkthrough');
    await page.locator('.editor-instance').getByRole('button', { name: 'Try the Demo', exact: true }).click();

    await editor.status('Threadlab: 1/1 online').waitFor();
    await chat.send('My flight is LH 438');
    await chat.sees('Noted: flight LH 438.');
    await editor.line('A handler bot').waitFor();
    await editor.screenshot('demo');
  });

  it('Start: keeps the chat and its draft through a reload', async () => {
    const threadId = await chat.threadId();
    await chat.composer.fill('Which flight am');
    await editor.reload();
    await chat.sees('Noted: flight LH 438.');
    assert.equal(await chat.composer.inputValue(), 'Which flight am');
    assert.equal(await chat.threadId(), threadId);
  });

  it('closes the demo, with its chat', async () => {
    await editor.run('Threadlab: Close the Demo');
    await editor.tab('concierge').waitFor({ state: 'detached' });
    await editor.status('Threadlab').waitFor({ state: 'hidden' });
  });
});
