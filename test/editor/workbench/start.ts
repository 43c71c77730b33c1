import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataFolderOf } from '../../../gateway/store/endpoint.ts';
import { gone } from '../../support/processes.ts';
import { writeFiles } from '../../support/workspace.ts';
import { makeProfile, openEditor } from '../editor.ts';

export function start(scene) {
  it('gives each folder with a config a gateway, and leaves the other alone', async () => {
    const { editor, client, botRow, folders } = scene;
    for (const bot of ['shop', 'desk'])
      await editor.press(botRow(bot), 'Start Bot', editor.row(new RegExp(`^${bot}(starting|online)`)));
    await editor.status('Threadlab: 2/2 online').waitFor();
    await editor.page.getByRole('treeitem', { name: 'shop · online · Telegram' }).waitFor();
    assert.notEqual(
      (await client('shop', 'getGateway', {})).pid,
      (await client('desk', 'getGateway', {})).pid,
    );
    assert.deepEqual(await editor.row(/^(Store|Office|Notes)/).allTextContents(), ['Store', 'Office']);
    assert.ok(!existsSync(dataFolderOf(folders.notes)));
  });

  it('applies an edit of the config, and shows a mistake in it, without a reload', async () => {
    const { editor, folders } = scene;
    const before = readFileSync(join(folders.desk, 'threadlab.json'), 'utf8');
    const { bots } = JSON.parse(before);
    writeFiles(folders.desk, {
      'threadlab.json': { bots: [...bots, { name: 'till', platforms: ['telegram'] }] },
    });
    await editor.row(/^tillwaiting/).waitFor();
    writeFiles(folders.desk, { 'threadlab.json': { bots, usrs: [] } });
    await editor.row(/^Officethreadlab.json:\d+/).waitFor();
    writeFiles(folders.desk, { 'threadlab.json': before });
    await editor.row(/^Office$/).waitFor();
    await editor.status('Threadlab: 2/2 online').waitFor();
  });
}

export function shareWithAnotherWindow(scene) {
  it('shares the gateway, which lasts until the last window closes', async () => {
    const { editor, client, folders } = scene;
    const [shared, unshared] = [
      await client('shop', 'getGateway', {}),
      await client('desk', 'getGateway', {}),
    ];
    const bot = await client('shop', 'startBot', { name: 'shop' });
    await scene.chatWith('shop');

    const second = await openEditor(await makeProfile(), folders.shop);
    await second.status('Threadlab: 1/1 online').click();
    await second.pick('Ada');
    await second.chat.send('from the second window');
    await editor.row('echo: from the second window').waitFor();

    await editor.close();
    await gone(unshared.pid);
    await second.chat.send('still there?');
    await second.chat.sees('echo: still there?');
    assert.equal((await client('shop', 'listBots', {})).bots[0].pid, bot.pid);
    await second.close();
    await gone(shared.pid, bot.pid);
  });
}
