import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ASKING_BOT } from '../support/web.ts';
import { makeHandlerWorkspace } from '../support/workspace.ts';
import { clientOf, makeProfile, openEditor } from './editor.ts';

describe('the traffic of a bot with a model', () => {
  it('opens a prompt as a conversation, and turns a refused call into a stub', async () => {
    const folder = makeHandlerWorkspace(ASKING_BOT, { platforms: ['telegram'] });
    const editor = await openEditor(await makeProfile(), folder);
    await editor.status(/Threadlab: \d\/1 online/).waitFor();
    const client = clientOf(folder);
    await client('startBot', { name: 'shop' });
    const { threadId: id } = await client('mintThread', { bot: 'shop', platform: 'telegram', user: 'ada' });
    for (const text of ['Weather?', 'rate']) await client('sendMessage', { id, text });

    await editor.run('Threadlab: Focus on Traffic View');
    const call = (text) =>
      editor.page.getByRole('tree', { name: 'Traffic' }).getByRole('treeitem').filter({ hasText: text });
    await editor.click(call('model chat'), editor.tab(/^prompt \d+\.txt/));
    await editor.line('Weather?').first().waitFor();
    await editor.screenshot('prompt');
    await editor.press(call('GET rates.example/eur'), 'Stub This Call', editor.tab('threadlab.json'));
    await editor.screenshot('stub');
    const { bots } = JSON.parse(readFileSync(join(folder, 'threadlab.json'), 'utf8'));
    assert.deepEqual(bots[0].http, [{ url: 'https://rates.example/eur', json: {} }]);
  });
});
