import assert from 'node:assert/strict';
import { createPostgresState } from '@chat-adapter/state-pg';
import { Client } from 'pg';
import { postgresStore } from '../../../gateway/library/postgres.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { CLIENTS, cuttable, describeOnServers, newPrefix } from '../../support/databases.ts';
import { FakePlatform } from '../../support/library.ts';
import { makeLibraryProject } from '../../support/library-bots.ts';
import { launch, printed, TEST_ENV } from '../../support/processes.ts';

describeOnServers(
  'a pool that the handler shares',
  (server) => {
    it('answers each of 12 users once, though their queries take 12 s and hold every connection', async () => {
      const [pool, platform] = [await CLIENTS.pg(server.url, { max: 10 }), new FakePlatform()];
      const state = createPostgresState({ client: pool, keyPrefix: newPrefix() });
      await state.connect();
      const bot = await platform.start(postgresStore(pool, { prefix: newPrefix() }), {
        handler: (turn) => pool.query('SELECT pg_sleep(12)').then(() => turn.reply(turn.message.text)),
        transcripts: { state },
      });
      const users = Array.from({ length: 12 }, (_, index) => `user ${index}`);
      for (const user of users) await bot.say(user, { accounts: [user] });
      for (const count of [10, 12]) await platform.until(() => platform.sent.length >= count);
      await bot.close();
      assert.deepEqual(platform.texts().toSorted(), users.toSorted());
      assert.deepEqual([platform.turns.length, platform.logs], [12, []]);
    });

    it('sets up the store’s connections as it does its own', async () => {
      const [pool, schema] = [await CLIENTS.pg(server.url), `"${newPrefix()}"`];
      pool.on('connect', (client) => void client.query(`SET search_path TO ${schema}`));
      await pool.query(`CREATE SCHEMA ${schema}`);
      onCleanup(() => pool.query(`DROP SCHEMA ${schema} CASCADE`));
      await (await new FakePlatform().start(postgresStore(pool))).ask('hi');
      assert.equal((await pool.query(`SELECT FROM ${schema}.threadlab_threads`)).rowCount, 1);
    });

    it('cannot be a single client, which never reconnects', () => {
      assert.throws(() => postgresStore(new Client(server.url)), /not a URL or a single Client/);
    });
  },
  ['pg'],
);

const OPENINGS = {
  redis: `
    const { createClient } = await import('redis');
    const store = redisStore(await createClient({ url }).connect(), { prefix });`,
  ioredis: `
    const { Redis } = await import('ioredis');
    const store = redisStore(new Redis(url), { prefix });`,
  // At the drop, one of the bot's own connections is checked out and one is idle.
  pg: `
    const { Pool } = await import('pg');
    const pool = new Pool({ connectionString: url });
    const store = postgresStore(pool, { prefix });
    await pool.connect();
    await pool.query('SELECT 1');`,
};

describeOnServers('a dropped connection', (server) => {
  it('does not end a bot that has no error listener', async () => {
    const main = `
      import { createContinuity } from 'threadlab/core';
      import { postgresStore } from 'threadlab/postgres';
      import { redisStore } from 'threadlab/redis';
      const { STORE_URL: url, PREFIX: prefix } = process.env;
      ${OPENINGS[server.client]}
      const { inlet } = await createContinuity({ handler() {}, store, lease: '2s' });
      inlet.attach({ platform: 'telegram', isReady: () => true });
      setInterval(() => {}, 1000);
      console.log('READY');`;
    const line = await cuttable(server.url);
    const bot = launch(process.execPath, ['main.mjs'], {
      cwd: makeLibraryProject({ 'main.mjs': main }, [server.client]),
      env: { ...TEST_ENV, STORE_URL: line.url, PREFIX: newPrefix() },
    });
    await printed(bot, /READY/);
    line.cut();
    await printed(bot, /is unavailable/);
    line.restore();
    await printed(bot, /is back/);
  });
});
