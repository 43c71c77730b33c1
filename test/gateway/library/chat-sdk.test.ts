import assert from 'node:assert/strict';
import { createIoRedisState } from '@chat-adapter/state-ioredis';
import { createMemoryState } from '@chat-adapter/state-memory';
import { createPostgresState } from '@chat-adapter/state-pg';
import { createRedisState } from '@chat-adapter/state-redis';
import { Chat, ConsoleLogger } from 'chat';
import { createTranscripts, memoryStore } from '../../../gateway/library/core.ts';
import { CLIENTS, describeOnServers, newPrefix } from '../../support/databases.ts';
import { FakePlatform } from '../../support/library.ts';

const ADAPTERS = { redis: createRedisState, ioredis: createIoRedisState, pg: createPostgresState };
const POLICY = { maxPerUser: 3, retention: '1h', storeFormatted: true };
const userKey = 'ada';
const textsOf = (entries) => entries.map(({ text }) => text);

describe('transcripts on the Chat SDK’s state, in memory', () => {
  interchange(async () => createMemoryState());

  it('give a list an expiry only if a retention is set, as the SDK does', async () => {
    const ttls = [];
    const state = {
      getList: async () => [],
      appendToList: async (_, __, { ttlMs }) => void ttls.push(ttlMs),
    };
    for (const settings of [{}, { retention: '1h' }]) {
      await createTranscripts(state, settings).append({
        userKey,
        role: 'user',
        text: 'a',
        platform: 'telegram',
        threadId: 't',
      });
      const bot = await new FakePlatform().start(memoryStore(), { transcripts: { state, ...settings } });
      await bot.ask('hi');
      await bot.close();
      assert.deepEqual(ttls.splice(0), Array(3).fill(settings.retention && 3_600_000));
    }
  });

  it('cost a turn no second attempt, however long the adapter takes no writes', async () => {
    let refusals = 3;
    const state = {
      getList: async () => [],
      appendToList: async () => assert.ok(refusals-- <= 0, 'It is read-only'),
    };
    const bot = await new FakePlatform().start(memoryStore(), { lease: '1s', transcripts: { state } });
    assert.equal(await bot.ask('hi'), 'echo: hi');
  });

  for (const when of ['before', 'after']) {
    it(`file each entry once, though the adapter fails ${when} it stores one`, async () => {
      const state = createMemoryState();
      await state.connect();
      const append = state.appendToList.bind(state);
      state.appendToList = async (...args) => {
        state.appendToList = append;
        if (when === 'after') await append(...args);
        throw new Error('Cut off');
      };
      const platform = new FakePlatform();
      const bot = await platform.start(memoryStore(), {
        lease: '1s',
        identity: () => userKey,
        transcripts: { state },
      });
      await bot.ask('hi');
      await bot.close();
      assert.match(platform.logs[0], /The state adapter is unavailable: Cut off/);
      assert.deepEqual(textsOf(await state.getList('transcripts:user:ada')), ['hi', 'echo: hi']);
    });
  }
});

describeOnServers('transcripts on the Chat SDK’s state', ({ client, url }) =>
  interchange(async () =>
    ADAPTERS[client]({
      client: await CLIENTS[client](url),
      keyPrefix: newPrefix(),
      logger: new ConsoleLogger('silent'),
    }),
  ),
);

function interchange(makeState) {
  let state, ours, theirs;
  beforeEach(async () => {
    state = await makeState();
    await state.connect();
    ours = createTranscripts(state, POLICY);
    const settings = { userName: 'shop', adapters: {}, state, identity: () => null, logger: 'silent' };
    theirs = new Chat({ ...settings, transcripts: POLICY }).transcripts;
  });
  const entry = (text) => ({
    role: 'user',
    text,
    platformMessageId: '7',
    formatted: { type: 'root', children: [] },
  });
  const ourAppend = (text) => ours.append({ ...entry(text), userKey, platform: 'telegram', threadId: 't' });
  const theirAppend = (text, name = 'telegram') =>
    theirs.append({ id: 't', adapter: { name } }, entry(text), { userKey });

  it('are stored in one shape, under one cap, and read alike by both', async () => {
    await ourAppend('dropped');
    await theirAppend('a');
    await ourAppend('a');
    await theirAppend('b', 'slack');
    const [first, second] = await state.getList('transcripts:user:ada');
    assert.deepEqual({ ...second, id: first.id, timestamp: first.timestamp }, first);
    for (const query of [{}, { platforms: ['slack'] }, { limit: 2 }, { roles: ['assistant'] }]) {
      assert.deepEqual(await ours.list({ userKey, ...query }), await theirs.list({ userKey, ...query }));
    }
    assert.deepEqual(textsOf(await ours.list({ userKey })), ['a', 'a', 'b']);
  });

  it('are deleted by either with the same tombstone, which neither shows', async () => {
    for (const deleter of [ours, theirs]) {
      await Promise.all([ourAppend('a'), theirAppend('b')]);
      assert.deepEqual(await deleter.delete({ userKey }), { deleted: 2 });
      assert.deepEqual(await state.getList('transcripts:user:ada'), [{ ['__chatSdkTombstone']: true }]);
      for (const reader of [ours, theirs])
        assert.deepEqual([await reader.list({ userKey }), await reader.count({ userKey })], [[], 0]);
    }
  });

  it('hold both sides of a handler’s turn, and give it what the SDK wrote', async () => {
    await theirAppend('earlier', 'slack');
    const handler = async (turn) => turn.reply(textsOf(await turn.transcripts.list()).join());
    const bot = await new FakePlatform().start(memoryStore(), {
      handler,
      identity: () => userKey,
      transcripts: { state },
    });
    await bot.ask('hi');
    await bot.close();
    assert.deepEqual(textsOf(await theirs.list({ userKey })), ['earlier', 'hi', 'earlier,hi']);
  });
}
