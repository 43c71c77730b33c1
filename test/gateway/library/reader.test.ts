import assert from 'node:assert/strict';
import { join } from 'node:path';
import { createPostgresState } from '@chat-adapter/state-pg';
import { createRedisState } from '@chat-adapter/state-redis';
import { Config } from '../../../gateway/config/schema.ts';
import { createTranscripts } from '../../../gateway/library/core.ts';
import { readKeptTranscripts } from '../../../gateway/library/reader/kept-transcripts.ts';
import { CLIENTS, cuttable, describeOnServers, newPrefix } from '../../support/databases.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { FakePlatform } from '../../support/library.ts';
import { TEST_ENV } from '../../support/processes.ts';
import { makeFolder, readAll, ROOT } from '../../support/workspace.ts';

const parse = (store) => Config.safeParse({ bots: [{ name: 'shop', platforms: ['telegram'], store }] });
const read = (store, env) => readKeptTranscripts(parse(store).data.bots[0], join(ROOT, 'dist'), env);

describe('a bot’s "store" setting', () => {
  it('refuses a password, without repeating it', () => {
    for (const url of [
      'redis://:hunter2@localhost',
      'postgres://a:hun/ter2@localhost',
      'postgres://localhost?password=hunter2',
    ]) {
      const { error } = parse({ url });
      assert.match(error.message, /holds a password/);
      assert.doesNotMatch(error.message, /ter2/);
    }
  });

  it('names a variable that is not set, and does not show one that is no URL', async () => {
    assert.match((await refusal(read({ url: '${env.URL}' }, {}))).message, /needs URL, which is not set/);
    for (const URL of ['hunter2', 'redis://localhost:2/hunter2@localhost']) {
      assert.match(
        (await refusal(read({ url: '${env.URL}' }, { URL }))).message,
        /^The store’s URL is not a [^2]*$/,
      );
    }
  });
});

describeOnServers(
  'reading a bot’s own store',
  (server) => {
    const { password } = new URL(server.url);
    const withPlaceholder = (url) => url.replace(password, '${env.PASSWORD}');

    it('gives both stored shapes, and counts what is not an entry', async () => {
      const prefix = `${newPrefix()}[*]`;
      const bot = await new FakePlatform().start(await server.connect(prefix));
      await bot.ask('hello');
      await bot.close();
      const createState = server.client === 'pg' ? createPostgresState : createRedisState;
      const state = createState({ client: await CLIENTS[server.client](server.url), keyPrefix: prefix });
      await state.connect();
      const theirs = createTranscripts(state);
      const entry = { role: 'user', text: 'one side', platform: 'telegram', threadId: 't' };
      await Promise.all(['lin', 'gone'].map((userKey) => theirs.delete({ userKey })));
      await state.appendToList('transcripts:user:lin', 7);
      await theirs.append({ ...entry, userKey: 'lin' });

      const kept = await read({ url: withPlaceholder(server.url), prefix }, { PASSWORD: password });
      assert.deepEqual(
        kept.transcripts.map((one) => [
          one.userKey,
          one.shape,
          one.unreadable,
          ...one.entries.map(({ text }) => text),
        ]),
        [
          ['lin', 'chat-sdk', 1, 'one side'],
          ['telegram:1', 'threadlab', 0, 'hello', 'echo: hello'],
        ],
      );
      assert.deepEqual([kept.place, kept.hasMore], [server.url.replace(/\/\/.*@/, '//'), false]);
    });

    it('serves it on the control API, with the password in no answer, log or file', async () => {
      const prefix = newPrefix();
      const bot = await new FakePlatform().start(await server.connect(prefix));
      await bot.ask('hello');
      await bot.close();
      const stores = {
        shop: withPlaceholder(server.url),
        wrong: server.url.replace(password, '${env.PASSWORD}${env.MORE}'),
      };
      const bots = Object.entries(stores).map(([name, url]) => ({
        name,
        platforms: ['telegram'],
        store: { url, prefix },
      }));
      const env = { ...TEST_ENV, PASSWORD: password, MORE: 'x' };
      const gateway = await serve(makeFolder({ 'threadlab.json': { bots } }), ['--no-start'], { env });
      const answers = await Promise.all(
        ['/bots/shop/store', '/bots/wrong/store', '/bots'].map((path) => gateway.http('GET', path)),
      );
      assert.deepEqual(
        answers.map(({ status }) => status),
        [200, 503, 200],
      );
      assert.equal(answers[0].body.transcripts[0].entries[1].text, 'echo: hello');
      const shown = [
        answers,
        gateway.events,
        gateway.run.stdout,
        gateway.run.stderr,
        readAll(gateway.folder),
      ];
      assert.ok(!JSON.stringify(shown).includes(password));
    });

    it('picks the most recent of many, under the keys that the bot gave', async () => {
      const prefix = newPrefix();
      const store = await server.connect(prefix);
      await store.open();
      const keys = Array.from({ length: 120 }, (_, index) => `"user"\\${index}`);
      for (const [timestamp, userKey] of keys.entries()) {
        const entry = { id: 'a', role: 'user', text: 'hi', platform: 'telegram', threadId: 't', timestamp };
        await store.appendEntry({ userKey, body: JSON.stringify(entry), keep: 9, ttlMs: 60_000 + timestamp });
      }
      const { transcripts, hasMore } = await read({ url: '${env.URL}', prefix }, { URL: server.url });
      assert.deepEqual(
        [transcripts.map(({ userKey }) => userKey), hasMore],
        [keys.slice(20).toReversed(), true],
      );
    });

    it('says why it cannot, and shows no password', async () => {
      const wrong = await refusal(read({ url: withPlaceholder(server.url) }, { PASSWORD: 'hun/ter#2' }));
      assert.match(wrong.message, /^Could not read .*(WRONGPASS|password authentication failed)/);
      const line = await cuttable(server.url);
      line.cut();
      const down = await refusal(read({ url: '${env.URL}' }, { URL: line.url }));
      assert.equal(down.code, 'store_unavailable');
      assert.doesNotMatch(JSON.stringify([wrong, down]), new RegExp(`ter(#|%23)2|${password}`));
    });
  },
  ['redis', 'pg'],
);
