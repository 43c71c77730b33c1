import assert from 'node:assert/strict';
import { CLI, runNode, TEST_ENV } from '../support/processes.ts';
import { exampleFile, makeFolder, makeWorkspace } from '../support/workspace.ts';

describe('Threadlab under "npx --package"', () => {
  it('runs a bot whose own command is an npx', async () => {
    const cwd = makeWorkspace(
      { command: 'npx tsx bot.mts' },
      {
        'package.json': {},
        'bot.mts': exampleFile('grammy/bot.js'),
        'a.chat.yaml': [{ say: 'milk' }, { expect: 'Added milk' }],
      },
    );
    const fromNpx = { npm_config_package: '../threadlab.tgz', npm_config_yes: 'true' };
    const env = { ...TEST_ENV, ...fromNpx, npm_config_cache: makeFolder(), npm_config_offline: 'true' };
    const { code, stdout, stderr } = await runNode([CLI, 'test'], { cwd, env });
    assert.equal(code, 0, stdout + stderr);
  });
});
