import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createPostgresState } from '@chat-adapter/state-pg';
import { createRedisState } from '@chat-adapter/state-redis';
import { createTranscripts, embeddedStore } from '../../../gateway/library/core.ts';
import { readKeptTranscripts } from '../../../gateway/library/reader/kept-transcripts.ts';
import { CLIENTS, describeOnServers, newPrefix } from '../../support/databases.ts';
import { refusal } from '../../support/gateway.ts';
import { FakePlatform, recite } from '../../support/library.ts';
import { makeFolder, ROOT } from '../../support/workspace.ts';

const [PRODUCTION, SERVE] = [{}, { THREADLAB: '1', THREADLAB_RUN: '' }];
const newRun = () => ({ THREADLAB: '1', THREADLAB_RUN: makeFolder() });

/** Does something in the environment that Threadlab would give a bot. */
async function under(variables, work) {
  Object.assign(process.env, variables);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
  }
}

/** In each place a message is left waiting. The next start there answers that one, and knows of no other. */
async function keepsApart(makeStore) {
  const places = Object.entries({ real: PRODUCTION, serve: SERVE, first: newRun(), second: newRun() });
  for (const [name, variables] of places) {
    const platform = new FakePlatform();
    platform.channel.isReady = () => false;
    const bot = await under(variables, async () => platform.start(await makeStore()));
    await bot.say(name);
    await bot.close();
  }
  for (const [name, variables] of places.toReversed()) {
    const platform = new FakePlatform();
    const bot = await under(variables, async () => platform.start(await makeStore(), { handler: recite }));
    await platform.until(() => platform.sent.length > 0);
    await bot.close();
    assert.deepEqual(platform.texts(), [name]);
  }
}

describe('an embedded store under Threadlab', () => {
  it('keeps real users, the workspace and each run apart, and leaves no folder for a run', async () => {
    const parent = makeFolder();
    await keepsApart(() => embeddedStore(join(parent, 'data')));
    assert.deepEqual(readdirSync(parent), ['data', 'data-simulated']);
  });

  it('refuses a folder that production would refuse', async () => {
    const start = () => new FakePlatform().start(embeddedStore(makeFolder({ 'notes.txt': 'mine' })));
    assert.match((await refusal(under(newRun(), start))).message, /is not a store/);
  });
});

describeOnServers(
  'a store under Threadlab',
  (server) => {
    const isPostgres = server.client === 'pg';
    const ask = (variables, prefix, text, options) =>
      under(variables, async () => {
        const bot = await new FakePlatform().start(await server.connect(prefix), options);
        await bot.ask(text, { accounts: [text] });
        await bot.close();
      });
    async function connectState(keyPrefix) {
      const createState = isPostgres ? createPostgresState : createRedisState;
      const state = createState({ client: await CLIENTS[server.client](server.url), keyPrefix });
      await state.connect();
      return state;
    }

    it('keeps real users, the workspace and each run apart', () => {
      const prefix = newPrefix();
      return keepsApart(() => server.connect(prefix));
    });

    it('clears away each run that has ended, and nothing else', async () => {
      const [prefix, client] = [newPrefix(), await CLIENTS[server.client](server.url)];
      const rows = `SELECT prefix FROM threadlab_threads WHERE starts_with(prefix, $1)
        UNION ALL SELECT prefix FROM threadlab_entries WHERE starts_with(prefix, $1)`;
      const list = async () =>
        isPostgres
          ? (await client.query(rows, [prefix])).rows.map((row) => row.prefix)
          : client.keys(`${prefix}*`);
      for (const variables of [PRODUCTION, SERVE, newRun()]) await ask(variables, prefix, 'kept');
      const kept = await list();
      const sizes = [];
      for (const text of ['a', 'b', 'c']) {
        const run = newRun();
        await ask(run, prefix, text);
        rmSync(run.THREADLAB_RUN, { recursive: true });
        sizes.push((await list()).length);
      }
      assert.deepEqual(sizes, Array(3).fill(sizes[0]));
      const left = await list();
      assert.ok(kept.every((name) => left.includes(name)));
    });

    it('keeps transcripts on the Chat SDK’s state apart, and lets those of a run expire', async () => {
      const state = await connectState(newPrefix());
      const [ttls, append] = [[], state.appendToList];
      state.appendToList = function (...args) {
        ttls.push(args[2].ttlMs);
        return append.apply(this, args);
      };
      for (const variables of [PRODUCTION, SERVE, newRun(), newRun()]) {
        const transcripts = await under(variables, () => createTranscripts(state));
        await transcripts.append({
          userKey: 'ada',
          role: 'user',
          text: 'a',
          platform: 'telegram',
          threadId: 't',
        });
        assert.equal(await transcripts.count({ userKey: 'ada' }), 1);
      }
      assert.deepEqual(ttls, [undefined, undefined, 86_400_000, 86_400_000]);
    });

    it('shows the editor what was kept under the workspace’s gateway, ahead of the rest', async () => {
      const prefix = newPrefix();
      await ask(SERVE, prefix, 'own');
      await ask(SERVE, prefix, 'adapter', { transcripts: { state: await connectState(prefix) } });
      for (const text of ['own', 'real']) await ask(PRODUCTION, prefix, text);
      await ask(newRun(), prefix, 'run');
      const bot = { name: 'shop', store: { url: '${env.URL}', prefix } };
      const { transcripts } = await readKeptTranscripts(bot, join(ROOT, 'dist'), { URL: server.url });
      assert.deepEqual(
        transcripts.map(({ shape, userKey }) => `${shape} ${userKey}`),
        ['chat-sdk telegram:adapter', 'threadlab telegram:own', 'threadlab telegram:real'],
      );
    });
  },
  ['redis', 'pg'],
);
