import assert from 'node:assert/strict';
import { Cluster, Redis } from 'ioredis';
import { createCluster, createSentinel } from 'redis';
import { redisStore } from '../../../gateway/library/redis.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { thrown } from '../../support/core.ts';
import { CLIENTS, describeOnServers, freePort, newPrefix, startRedis } from '../../support/databases.ts';
import { refusal } from '../../support/gateway.ts';
import { FakePlatform, recite } from '../../support/library.ts';

const start = (client, options, platform = new FakePlatform()) =>
  platform.start(redisStore(client, options), { handler: recite });

describe('a Redis Cluster client', () => {
  it('is refused by name', () => {
    const clients = [new Cluster([], { lazyConnect: true }), createCluster({ rootNodes: [] })];
    for (const client of clients)
      assert.match(thrown(() => redisStore(client)).message, /Redis Cluster client/);
  });
});

describeOnServers(
  'a Redis store',
  (server) => {
    const connect = (options, url = server.url) => CLIENTS[server.client](url, options);

    it('keeps apart two bots that differ only in keyPrefix, and one that has none', async () => {
      const prefix = newPrefix();
      for (const keyPrefix of [undefined, 'a:', 'b:']) {
        const bot = await start(await connect({ keyPrefix }), { prefix });
        assert.equal(await bot.ask(`to ${keyPrefix}`), `to ${keyPrefix}`);
        assert.ok(await (await connect()).exists(`${keyPrefix ?? ''}${prefix}:addresses`));
      }
    });

    it('asks whose the data of version 0.1.0 is, before it goes on with it or without it', async () => {
      const [prefix, plain] = [newPrefix(), await connect()];
      const old = await start(plain, { prefix });
      await old.ask('old');
      await old.close();
      // Version 0.1.0 wrote the same keys, whatever the keyPrefix, apart from this one.
      await plain.del(`${prefix}:begun`);

      const [mine, other] = await Promise.all(['a:', 'b:'].map((keyPrefix) => connect({ keyPrefix })));
      assert.match((await refusal(start(mine, { prefix }))).fix, /useKeyPrefix: false/);
      const bot = await start(mine, { prefix, useKeyPrefix: false });
      assert.equal(await bot.ask('new', { key: 'k' }), 'old|new');
      await refusal(start(other, { prefix }));
      await (await start(other, { prefix, useKeyPrefix: true })).close();
      assert.equal(await (await start(other, { prefix })).ask('afresh'), 'afresh');
    });

    it('refuses a server that evicts or does not persist, unless that is accepted', async () => {
      for (const [settings, fix] of [
        [['--appendonly', 'no'], /^Set "appendonly yes" on/],
        [['--maxmemory-policy', 'volatile-lru'], /^Set "maxmemory-policy noeviction" on/],
      ]) {
        const client = await connect({}, await startRedis([...settings, '--rename-command', 'CONFIG', '']));
        const problem = await refusal(start(client));
        assert.match(problem.fix, fix);
        assert.match(problem.fix, /acceptDataLoss: true/);
        assert.deepEqual(await client.keys('*'), []);
        assert.equal(await (await start(client, { acceptDataLoss: true })).ask('hi'), 'hi');
      }
    });

    it('tells of a server that syncs a write after it has confirmed it', async () => {
      const client = await connect({}, await startRedis());
      async function logOfStart(options) {
        const platform = new FakePlatform();
        await (await start(client, options, platform)).close();
        return platform.logs.join();
      }
      assert.match(await logOfStart(), /"appendfsync everysec".*Set "appendfsync always"/);
      assert.equal(await logOfStart({ acceptDataLoss: true }), '');
      await client.config?.('SET', 'appendfsync', 'always');
      await client.configSet?.('appendfsync', 'always');
      assert.equal(await logOfStart(), '');
    });

    it('serves a user who may touch only the prefixed keys and may not ask INFO, and says so', async () => {
      const url = await startRedis(['--user', 'default', 'on', 'nopass', '~a:*', '+@all', '-info']);
      const platform = new FakePlatform();
      const bot = await start(await connect({ keyPrefix: 'a:', enableReadyCheck: false }, url), {}, platform);
      assert.equal(await bot.ask('hi'), 'hi');
      assert.match(platform.logs[0], /does not say whether it evicts or persists/);
    });

    it('refuses a node of a cluster by name', async () => {
      const client = await connect(
        {},
        await startRedis(['--cluster-enabled', 'yes', '--cluster-port', String(await freePort())]),
      );
      assert.match((await refusal(start(client))).message, /node of a Redis Cluster/);
    });

    it('works through Sentinel, and refuses the Sentinel itself by name', async () => {
      const master = new URL(await startRedis());
      const url = await startRedis(['--sentinel'], `sentinel monitor main 127.0.0.1 ${master.port} 1\n`);
      const nodes = [{ host: '127.0.0.1', port: Number(new URL(url).port) }];
      const client =
        server.client === 'ioredis'
          ? new Redis({ name: 'main', sentinels: nodes })
          : await createSentinel({ name: 'main', sentinelRootNodes: nodes }).connect();
      onCleanup(() => (server.client === 'ioredis' ? client.disconnect() : client.destroy()));
      const bot = await start(client);
      await bot.ask('one');
      assert.equal(await bot.ask('two'), 'one|two');
      assert.match((await refusal(start(await connect({}, url)))).message, /is a Redis Sentinel/);
    });
  },
  ['redis', 'ioredis'],
);
