import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from '../../../gateway/api/client.ts';
import { serve } from '../../support/gateway.ts';
import { launch, NO_OUTSIDE_NAMES, printed } from '../../support/processes.ts';
import {
  BOT_SECRET,
  BOT_TOKEN,
  fixture,
  makeFolder,
  makeWorkspace,
  readAll,
  ROOT,
} from '../../support/workspace.ts';

const asCommonJs = (source) => source.replace(/^import (\{ \w+ \}) from ('\w+');/, 'const $1 = require($2);');
/** For bots that lose NODE_OPTIONS, and with it the stub of name resolution. */
const selfStubbed = (source) => `require(${JSON.stringify(NO_OUTSIDE_NAMES)});\n${asCommonJs(source)}`;

async function assertChats(bot, files) {
  const gateway = await serve(makeWorkspace(bot, files));
  await gateway.call('startBot', { name: 'shop' });
  const id = await gateway.mint();
  assert.equal(await gateway.ask(id, '/start'), 'Welcome, Ada');
  assert.equal(await gateway.ask(id, 'héllo 😀'), 'echo: héllo 😀');
  assert.doesNotMatch(gateway.run.stderr, /LOOKUP/);
  return gateway;
}

describe('the redirect', () => {
  for (const library of ['grammy', 'telegraf']) {
    const source = fixture(`${library}-echo.mjs`);
    it(`carries ${library} as ESM`, () => assertChats({ command: 'node bot.mjs' }, { 'bot.mjs': source }));
    it(`carries ${library} as CommonJS`, () =>
      assertChats({ command: 'node bot.cjs' }, { 'bot.cjs': asCommonJs(source) }));
  }
  const grammy = fixture('grammy-echo.mjs');
  const withClient = (client) => grammy.replace(`'${BOT_TOKEN}'`, `'${BOT_TOKEN}', { client: ${client} }`);

  it('carries TypeScript under tsx', () => assertChats({ command: 'tsx bot.ts' }, { 'bot.ts': grammy }));

  it('carries a bot that uses the global fetch', () => {
    const client = '{ fetch: (url, { signal, ...init }) => fetch(url, init), baseFetchConfig: {} }';
    return assertChats({ command: 'node bot.mjs' }, { 'bot.mjs': withClient(client) });
  });

  it('carries a bot that is set to use a mirror of the Bot API', () =>
    assertChats(
      { command: 'node bot.mjs' },
      { 'bot.mjs': withClient("{ apiRoot: 'https://mirror.invalid/tg' }") },
    ));

  it('survives a script that overwrites NODE_OPTIONS', () =>
    assertChats(
      { command: 'npm start' },
      {
        'package.json': { scripts: { start: 'NODE_OPTIONS=--no-warnings node bot.cjs' } },
        'bot.cjs': selfStubbed(grammy),
      },
    ));

  it('survives a task runner that keeps nothing but the PATH', () =>
    assertChats({ command: 'env -i PATH="$PATH" node bot.cjs' }, { 'bot.cjs': selfStubbed(grammy) }));

  for (const [how, code] of Object.entries({
    child:
      "require('node:child_process').spawn(process.execPath, ['bot.cjs'], { env: {}, stdio: 'inherit' })",
    'blocking child':
      "require('node:child_process').execFileSync(process.execPath, ['bot.cjs'], { env: {} })",
    worker: "new (require('node:worker_threads').Worker)('./bot.cjs', { env: {} })",
  })) {
    it(`follows a bot into a ${how} with an empty environment`, () =>
      assertChats({ command: 'node main.cjs' }, { 'main.cjs': code, 'bot.cjs': selfStubbed(grammy) }));
  }

  it('works when Threadlab itself is installed in a path with spaces', async () => {
    const installed = join(makeFolder(), 'my extensions');
    cpSync(join(ROOT, 'dist'), installed, { recursive: true });
    const cwd = makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': grammy });
    const run = launch(process.execPath, [join(installed, 'cli.cjs'), 'serve', '--json'], { cwd });
    const call = createClient(JSON.parse((await printed(run, /^\{.*\n/))[0]));
    assert.equal((await call('startBot', { name: 'shop' })).state, 'running');
  });

  it('lets no real token into the output, the events or the data folder', async () => {
    const leaky = `console.log('using ${BOT_TOKEN} at /bot${encodeURIComponent(BOT_TOKEN)}/getMe');`;
    const gateway = await assertChats({ command: 'node bot.mjs' }, { 'bot.mjs': `${grammy}\n${leaky}` });
    await gateway.outputLine(/^using 8123456789:\*+ at/);
    await gateway.ask(await gateway.mint(), `my token is ${BOT_TOKEN}`);
    const order = 'order 100234:550e8400-e29b-41d4-a716-446655440000';
    assert.equal(await gateway.ask(await gateway.mint(), order), `echo: ${order}`);
    const handStarted = await fetch(`${gateway.address.url}/bot${BOT_TOKEN}/getMe`);
    assert.equal(handStarted.status, 401);

    const everything = [
      gateway.run,
      gateway.events,
      await handStarted.text(),
      readAll(join(gateway.folder, '.threadlab')),
    ];
    assert.ok(!JSON.stringify(everything).includes(BOT_SECRET));
  });
});
