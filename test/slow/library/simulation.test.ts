import assert from 'node:assert/strict';
import { describeOnServers, newPrefix } from '../../support/databases.ts';
import { serve } from '../../support/gateway.ts';
import { FakePlatform } from '../../support/library.ts';
import { makeLibraryProject } from '../../support/library-bots.ts';
import { runCli } from '../../support/processes.ts';
import { fixture } from '../../support/workspace.ts';

const SCENARIO = `steps:
  - say: context
  - expect: '["context"]'
`;

describeOnServers(
  'a bot that Threadlab starts on its production store',
  (server) => {
    it('leaves real users’ messages waiting, though a task runner drops Threadlab’s variables', async () => {
      const [prefix, real] = [newPrefix(), new FakePlatform()];
      let isReady = false;
      real.channel.isReady = () => isReady;
      const production = await real.start(await server.connect(prefix));
      await production.say('waiting');

      const access = { API_ROOT: '${telegram.apiRoot}', TOKEN: '${telegram.token}' };
      const shop = {
        name: 'shop',
        platforms: ['telegram'],
        command: 'env -u THREADLAB -u THREADLAB_RUN node bot.mjs',
        env: { CLIENT: 'polling', STORE_URL: server.url, PREFIX: prefix, ...access },
        network: { allow: [new URL(server.url).host] },
      };
      // The simulated user has the real one's id, and each run gives its first message the same id.
      const users = [{ key: 'ada', name: 'Ada', telegramId: 1 }];
      const folder = makeLibraryProject({
        'threadlab.json': { users, bots: [shop] },
        'bot.mjs': fixture('library-bot.mjs'),
        'fresh.chat.yaml': SCENARIO,
      });
      const gateway = await serve(folder);
      await gateway.call('startBot', { name: 'shop' });
      assert.equal(await gateway.ask(await gateway.mint(), 'context'), '["context"]');
      await gateway.call('stopBot', { name: 'shop' });
      for (let runs = 0; runs < 2; runs++) {
        const { code, stdout, stderr } = await runCli(folder, 'test');
        assert.equal(code, 0, stdout + stderr);
      }

      isReady = true;
      await real.hears('echo: waiting');
      assert.deepEqual(real.texts(), ['echo: waiting']);
    });
  },
  ['redis', 'pg'],
);
