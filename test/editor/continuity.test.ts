import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { exampleFile, makeFolder, readAll } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

describe('the demo handler bot, in the editor', () => {
  skipAfterFailure();
  let folder, editor, chat;

  async function openChat(platform) {
    await editor.run('Threadlab: Open Chat');
    await editor.pick(platform);
    await editor.pick('Ada');
    await editor.page.getByRole('tab', { name: platform, selected: true }).waitFor();
    await chat.sees(`${platform}, as Ada`);
  }

  keepForSuite(async () => {
    folder = makeFolder({
      'threadlab.json': exampleFile('concierge/threadlab.json'),
      'bot.ts': exampleFile('concierge/bot.ts'),
    });
    editor = await openEditor(await makeProfile({ 'files.simpleDialog.enable': true }), folder);
    chat = editor.chat;
    await editor.status('Threadlab: 0/1 online').waitFor();
    await editor.showView();
  });

  it('remembers across a reset, an outage and a change of platform', async () => {
    await openChat('WhatsApp');
    await chat.send('My flight is LH 438');
    await chat.root.getByLabel('Time that passes').selectOption('1 hour');
    await chat.button('Start bot').click();
    await chat.bubble('My flight is LH 438').getByText('Recorded only').waitFor();
    await chat.send('/reset');
    await chat.bubble('/reset').getByRole('img', { name: 'Delivered' }).waitFor();
    await chat.sees('Session reset');
    await chat.send('hello');
    await chat.bubble('hello').getByRole('img', { name: 'Read' }).waitFor();
    await editor.screenshot('handler');

    await openChat('Telegram');
    await chat.send('Which flight am I on?');
    await chat.sees('Your flight is LH 438. You told me on WhatsApp.');
  });

  it('shows accounts and the transcript, and filters it', async () => {
    await editor.row(/WhatsApp\+1555\d+ · 1 thread/).waitFor();
    await editor.click(editor.row('Transcript7 entries'), editor.line(/My.flight.is.LH.438/));
    await editor.screenshot('transcript');
    await editor.page.getByRole('button', { name: 'Filter Transcript' }).click();
    for (const label of ['Telegram', 'assistant']) await editor.pick(label);
    await editor.page.getByRole('button', { name: 'OK', exact: true }).click();
    await editor.line(/Entries:.1.of.7/).waitFor();
    assert.equal(await editor.line(/My.flight/).count(), 0);
  });

  async function exported() {
    const path = join(folder, 'ada-transcript.json');
    await editor.menu(editor.row('Transcript'), 'Export Transcript', editor.choice('JSON'));
    await editor.pick('JSON');
    await editor.page.getByRole('button', { name: 'OK', exact: true }).click();
    await editor.line('"userKey"').first().waitFor();
    const { entries } = JSON.parse(readFileSync(path, 'utf8'));
    await editor.run('View: Close All Editors');
    rmSync(path);
    return entries;
  }

  it('exports what the filter shows, and all once its tab is closed', async () => {
    assert.deepEqual(
      (await exported()).map(({ platform, role }) => [platform, role]),
      [['telegram', 'assistant']],
    );
    assert.equal((await exported()).length, 7);
  });

  it('marks a deleted message in the transcript, and says when it has expired', async () => {
    const client = clientOf(folder);
    const [{ message, thread }] = (await client('searchMessages', { q: 'My flight is' })).hits;
    await client('deleteMessage', { id: thread.id, messageId: message.id });
    await editor.click(editor.row('Transcript'), editor.line(/WhatsApp.·.Ada.·.deleted/));
    await client('advanceClock', { by: '31d' });
    await editor.line(/have.expired/).waitFor();
    await client('sendMessage', { id: thread.id, text: 'back again' });
    await editor
      .line(/back.again/)
      .first()
      .waitFor();
    await editor.line(/have.expired/).waitFor();
    await editor.screenshot('transcript-expired');
  });

  it('clears and erases only once confirmed', async () => {
    await editor.menu(editor.row(/^Ada/), 'Erase User', editor.dialog);
    await editor.dialog.getByText('These can remain').waitFor();
    await editor.screenshot('erase');
    await editor.confirm('Cancel');
    await editor.menu(editor.row('Transcript'), 'Clear Transcript', editor.dialog);
    await editor.confirm('Clear');
    await editor.row('Transcript0 entries').waitFor();
    await editor.click(
      editor.row('Your flight is LH 438'),
      editor.tab('Telegram').and(editor.page.locator('.active')),
    );
    await chat.sees('Which flight am I on?');
    const erasedId = await chat.threadId();

    await editor.menu(editor.row(/^Ada/), 'Erase User', editor.dialog);
    await editor.confirm('Erase');
    await chat.sees('No messages yet.');
    assert.notEqual(await chat.threadId(), erasedId);
    assert.doesNotMatch(Object.values(readAll(join(folder, '.threadlab'))).join(), /LH 438/);
  });
});
