import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keepForSuite } from '../../support/cleanup.ts';
import { describeOnServers } from '../../support/databases.ts';
import { serve } from '../../support/gateway.ts';
import { installCopy } from '../../support/library-bots.ts';
import { runNode, TEST_ENV } from '../../support/processes.ts';
import { ROOT } from '../../support/workspace.ts';

const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
const samples = Array.from(page.matchAll(/```ts\n\/\/ (\S+)\n(.*?)```/gs), ([, name, code]) => [name, code]);
const PACKAGES = ['grammy', '@whiskeysockets', 'redis', 'ioredis', 'pg', '@types', '@chat-adapter'];

const compilerOptions = { strict: true, skipLibCheck: true, module: 'nodenext', types: ['node'] };
const bots = [
  {
    name: 'telegram',
    platforms: ['telegram'],
    command: 'node telegram.mjs',
    env: { BOT_TOKEN: '${telegram.token}' },
  },
  { name: 'whatsapp', platforms: ['whatsapp'], command: 'node whatsapp.mjs' },
];

describe('the samples in docs/library.md', () => {
  let cwd;
  keepForSuite(async () => {
    assert.equal(samples.length, page.split('```ts').length - 1, 'Each sample starts with its file’s name');
    const files = {
      'tsconfig.json': { compilerOptions },
      'threadlab.json': { bots },
      'ioredis.mts': `import { Redis } from 'ioredis'; import { redisStore } from 'threadlab/redis'; export const store = (client: Redis) => redisStore(client);`,
      ...Object.fromEntries(samples),
    };
    cwd = installCopy(files, Object.fromEntries(PACKAGES.map((name) => [name, name])));
    const { code, stdout } = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
    assert.equal(code, 0, stdout);
  });

  for (const { name } of bots) {
    it(`answer on ${name}, and remember after a graceful restart`, async () => {
      const gateway = await serve(cwd);
      await gateway.call('startBot', { name });
      const id = await gateway.mint('ada', name, name);
      assert.equal(await gateway.ask(id, 'hi'), 'You said hi. Messages in mind: 1.');
      await gateway.call('restartBot', { name });
      assert.equal(await gateway.ask(id, 'again'), 'You said again. Messages in mind: 3.');
      await gateway.call('stopBot', { name });
      await gateway.kill('SIGTERM');
    });
  }

  describeOnServers(
    'with a server',
    ({ client, url }) => {
      for (const sample of client === 'pg' ? ['on-postgres'] : ['on-redis', 'on-chat-sdk']) {
        it(`open ${sample}`, async () => {
          const main = `
            const { continuity } = await import('./${sample}.mjs');
            const userKey = crypto.randomUUID();
            await continuity.transcripts.append({ userKey, role: 'system', text: 'a', platform: 'telegram', threadId: 't' });
            console.log(await continuity.transcripts.delete({ userKey }));
            await continuity.close();
            process.exit();`;
          const env = { ...TEST_ENV, DATABASE_URL: url, REDIS_URL: url };
          const { stdout, stderr } = await runNode(['--input-type=module', '-e', main], { cwd, env });
          assert.match(stdout, /deleted: 1/, stderr);
        });
      }
    },
    ['redis', 'pg'],
  );
});
