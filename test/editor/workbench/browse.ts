import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOSTILE } from './scene.ts';

export function browse(scene) {
  let threadId;
  const mint = async (user) =>
    (await scene.client('desk', 'mintThread', { bot: 'desk', platform: 'whatsapp', user })).threadId;
  const say = (text) => scene.client('desk', 'sendMessage', { id: threadId, text });

  it('counts queued messages and unread replies, until a chat shows them', async () => {
    const { editor, client } = scene;
    threadId = await mint('ada');
    await client('desk', 'stopBot', { name: 'desk' });
    for (const text of [HOSTILE, 'two']) await say(text);
    await editor.row('deskoffline · 2 waiting').waitFor();
    await editor.row('desk2 queued · two').waitFor();
    await client('desk', 'startBot', { name: 'desk' });
    await editor.row('desk2 unread · noted: two').waitFor();
    await editor.page.locator('.activitybar').getByRole('tab', { name: '2 unread replies' }).waitFor();
    await editor.screenshot('unread');
    await editor.click(editor.row('desk2 unread'), editor.tab('Ada · desk'));
    await editor.row(/^desknoted: two/).waitFor();
  });

  it('counts any number of unread replies, and takes a click on a row that is being redrawn', async () => {
    const { editor } = scene;
    await editor.run('View: Close All Editors');
    for (let count = 1; count <= 120; count++) await say(`filler ${count}`);
    const row = editor.row('desk120 unread · noted: filler 120');
    await row.waitFor();

    // The window is kept busy, so the extension redraws the row and the click still hits the old one.
    const busy = editor.page.waitForEvent('console', (line) => line.text() === 'busy');
    const clicking = row.evaluate((element) => {
      console.log('busy');
      for (const end = Date.now() + 1500; Date.now() < end;);
      element.click();
    });
    await Promise.all([clicking, busy.then(() => say('late'))]);
    await editor.chat.sees('noted: late');
  });

  it('finds words in any order, newest first, shown as plain text, and jumps to an old message', async () => {
    const { editor } = scene;
    const hits = editor.page.locator('.quick-input-list');
    await editor.run('View: Close All Editors');
    await editor.run('Threadlab: Search History');
    await editor.type('filler 119');
    await hits.locator('[data-index="0"]').getByText('noted: filler 119', { exact: true }).waitFor();
    await editor.type('118 filler');
    await editor.choice('filler 118').waitFor();
    await editor.screenshot('search-words');
    await editor.type('$(BUG) <B>');
    await hits.getByText(HOSTILE, { exact: true }).waitFor();
    assert.equal(await hits.locator('.codicon-bug, b, a[href], a[data-href]').count(), 0);
    await editor.screenshot('search');
    await editor.pick(HOSTILE);
    await editor.chat.root.locator('.found').getByText(HOSTILE, { exact: true }).waitFor();
  });

  it('opens two chats side by side, each with its own gateway', async () => {
    const { editor, botRow } = scene;
    await editor.menu(botRow('shop'), 'Open Chat to the Side', editor.choice('Lin'));
    await editor.pick('Lin');
    const [left, right] = [editor.nthChat(0), editor.nthChat(1)];
    await right.send('on the right');
    await right.sees('echo: on the right');
    await left.send('on the left');
    await left.sees('noted: on the left');
    await editor.screenshot('side-by-side');
  });

  it('adds, renames and removes users, and keeps the config’s comments', async () => {
    const { editor, folders } = scene;
    const config = () => readFileSync(join(folders.shop, 'threadlab.json'), 'utf8');
    const before = config();
    async function answer(text) {
      await editor.type(text);
      await editor.page.keyboard.press('Enter');
    }

    await editor.press(
      editor.row(/^Users/).first(),
      'Add User',
      editor.page.getByText('The new user’s name'),
    );
    await answer(HOSTILE);
    await editor.row(HOSTILE).waitFor();
    assert.equal(await editor.row(HOSTILE).locator('.codicon-bug, b, a[href], a[data-href]').count(), 0);
    await editor.click(editor.row(HOSTILE), editor.row(HOSTILE).and(editor.page.locator('.focused')));
    await editor.page.keyboard.press('ControlOrMeta+K');
    await editor.page.keyboard.press('ControlOrMeta+I');
    const tooltip = editor.page.locator('.workbench-hover');
    await tooltip.getByText(HOSTILE).waitFor();
    assert.equal(await tooltip.locator('.codicon-bug, b, a').count(), 0);
    await editor.page.keyboard.press('Escape');
    assert.match(config(), /The people of the shop[^]*a regular[^]*"bug-b-x-b-y-/);

    for (const [from, name, shown] of [
      ['Lin', 'Ada', 'Ada (lin)'],
      ['Ada (lin)', 'Lin', 'Lin'],
    ]) {
      await editor.menu(
        editor.row(`${from}1 thread`),
        'Rename User',
        editor.page.getByText('The name that bots see'),
      );
      await answer(name);
      await editor.tab(`${shown} · shop`).waitFor();
      await editor.nthChat(1).sees(`as ${shown}`);
      await editor.screenshot(`renamed-${name}`);
    }

    await editor.menu(editor.row(HOSTILE), 'Remove User', editor.dialog);
    await editor.dialog.getByText(`Remove ${HOSTILE}`).waitFor();
    await editor.confirm('Remove');
    await editor.row(HOSTILE).waitFor({ state: 'detached' });
    assert.equal(config(), before);
  });
}
