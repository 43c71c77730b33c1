import assert from 'node:assert/strict';
import { Config } from '../../../gateway/config/schema.ts';
import { Workspace } from '../../../gateway/config/workspace.ts';
import { makeFolder, writeFiles } from '../../support/workspace.ts';

describe('a workspace', () => {
  it('finds a user without going through the others', () => {
    const users = Array.from({ length: 100 }, (_, at) => ({ key: `user${at}`, telegramId: at + 1 }));
    const config = Config.parse({ users, bots: [] });
    let reads = 0;
    config.users = new Proxy(config.users, { get: (list, key) => (key === 'length' || reads++, list[key]) });
    const workspace = new Workspace('.', config);
    workspace.findUser('user0');
    reads = 0;
    assert.equal(workspace.userName('user99'), 'user99');
    assert.equal(workspace.findPinnedUser('telegram', '100').key, 'user99');
    assert.equal(workspace.findPinnedUser('whatsapp', '100'), undefined);
    assert.equal(reads, 0);
    config.users.push({ key: 'late', name: 'Late', pinnedAccounts: {} });
    assert.equal(workspace.userName('late'), 'Late');
  });

  it('finds those of the last good config', () => {
    const folder = makeFolder({ 'threadlab.json': { bots: [] } });
    const workspace = new Workspace(folder);
    for (const content of [{ users: [{ key: 'lin' }], bots: [] }, '{']) {
      writeFiles(folder, { 'threadlab.json': content });
      workspace.refresh();
      assert.deepEqual([workspace.findUser('ada'), workspace.findUser('lin').key], [undefined, 'lin']);
    }
  });
});
