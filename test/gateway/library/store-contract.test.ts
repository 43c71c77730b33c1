import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { NOTICES } from '../../../gateway/core/turns/commands.ts';
import { embeddedStore, memoryStore } from '../../../gateway/library/core.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { describeOnServers, newPrefix } from '../../support/databases.ts';
import { FakePlatform, recite } from '../../support/library.ts';
import { echo, makeBot, never } from '../../support/turns.ts';
import { makeFolder } from '../../support/workspace.ts';

const THREAD = 'telegram:1';
const [LID, BOTH, LID_THREAD] = [['a@lid'], ['1', 'a@lid'], 'telegram:a@lid'];
const textsOf = (messages) => messages.map(({ text }) => text);

describe('the store contract, in memory', () => contract(async () => memoryStore()));
describe('the store contract, embedded', () => contract(async () => embeddedStore(makeFolder())));
describeOnServers('the store contract', (server) => contract(() => server.connect(newPrefix())));

function contract(makeStore) {
  let store, platform;
  beforeEach(async () => ([store, platform] = [await makeStore(), new FakePlatform()]));

  it('refuses a commit under a lease that was taken over, given up or erased', async () => {
    await store.open(assert.fail);
    onCleanup(() => store.close());
    const [first, second] = ['a', 'b'].map((token) => ({ platform: 'telegram', threadId: THREAD, token }));
    const thread = { id: THREAD, bot: 'b', platform: 'telegram', user: '1', account: '1', pinned: true };
    const head = JSON.stringify({ thread: { ...thread, createdAt: 0, markersAfter: 0, resets: [] } });
    const batch = { head, messages: [], filings: [], taken: [], isUnfinished: true, leaseMs: 60_000 };
    await store.admit({ platform: 'telegram', addresses: [THREAD], key: 'k', body: 'a b' });
    const inbox = await store.readInbox(THREAD, 9);

    assert.equal(await store.claim(first, 1), '');
    while ((await store.waiting('telegram', 9)).length === 0) await delay(1);
    assert.equal(await store.claim(second, 60_000), '');
    assert.equal(await store.claim(first, 60_000), undefined);
    assert.deepEqual(await store.waiting('telegram', 9), []);

    const filings = [{ userKey: 'ada', body: '{}', keep: 9, ttlMs: 60_000 }];
    assert.equal(await store.commit(first, { ...batch, filings, taken: [inbox[0].seq] }), false);
    assert.deepEqual([await store.readInbox(THREAD, 9), await store.readEntries('ada')], [inbox, []]);

    assert.equal(await store.commit(second, { ...batch, leaseMs: 0 }), true);
    assert.equal(await store.commit(second, batch), false);
    assert.equal(await store.claim(first, 60_000), head);
    await store.erase(THREAD);
    assert.equal(await store.commit(first, batch), false);
  });

  it('gives a handler what the gateway gives it, over any conversation with restarts', async () => {
    const shapeOf = (messages) => messages.map(({ role, text }) => [role, text]);
    const observer = (seen) => async (turn) => {
      const { context, history, transcripts, message } = turn;
      const pages = [
        history.read({ limit: 3 }),
        history.read({ limit: 2, offsetId: context[0].id }),
        history.read({ limit: 2, before: context[0].timestamp }),
        history.search('ß%', { limit: 2 }),
        transcripts.list({ roles: ['user'] }),
      ];
      seen.push([context, ...(await Promise.all(pages))].map(shapeOf));
      if (message.text === 'forget') seen.push(await transcripts.delete());
      if (message.text === 'throw') throw new Error('No');
      await echo(turn);
    };
    const step = fc.constantFrom(
      'a',
      'SS% \0 \ud800',
      '"\\',
      'throw',
      'forget',
      '/reset',
      '/help',
      'restart',
    );
    let account = 0;
    const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
      const [ours, theirs, accounts] = [[], [], [String(++account)]];
      const settings = { transcripts: { maxPerUser: 5 }, threadHistory: { maxMessages: 4 } };
      const gateway = makeBot(observer(theirs), {
        ...settings,
        threadHistory: { maxMessages: 4, ttl: 1e9 },
      }).start();
      const start = () => platform.start(store, { ...settings, handler: observer(ours) });
      platform.channel.maxTextLength = 4096;
      let bot = await start();
      for (const text of steps) {
        if (text === 'restart') bot = await bot.close().then(start);
        else await Promise.all([gateway.ask(text), bot.say(text, { accounts })]);
        await settled(bot, `telegram:${account}`, gateway.texts().length);
      }
      assert.deepEqual(ours, theirs);
      assert.deepEqual(
        textsOf(await bot.history(`telegram:${account}`).read({ limit: 99 })),
        gateway.texts(),
      );
      await bot.close();
    });
    await fc.assert(property, { seed: 8, numRuns: 3 });
  });

  it('lets nothing that a platform can tell it block a thread', async () => {
    const platformId = fc.constantFrom('x', 'y', 'z', 'reply');
    const text = fc.oneof(
      fc.constantFrom('', ' ', '\0', '\ud800', '/stop', '/reset', 'long '.repeat(30)),
      fc.string({ unit: 'binary' }),
    );
    const arrival = fc.record({
      kind: fc.constantFrom('message', 'edit', 'deletion', 'sent', 'echo'),
      isOwn: fc.boolean(),
      platformId,
      replyTo: fc.option(platformId, { nil: undefined }),
      sentAt: fc.constantFrom(-1, 0, Date.now(), Number.MAX_SAFE_INTEGER),
      author: text,
      text,
      media: fc.option(fc.record({ kind: fc.constantFrom('photo', 'dice', 'poll'), name: text }), {
        nil: undefined,
      }),
    });
    const { send } = platform.channel;
    platform.channel.send = (...args) => send(...args).then(() => 'reply');
    const handler = (turn) =>
      turn.reply(`to ${turn.message.text}`.slice(0, 15), { media: { kind: 'photo', url: 'a' } });
    const bot = await platform.start(store, { handler });
    let account = 0;
    const property = fc.asyncProperty(
      fc.array(arrival, { minLength: 15, maxLength: 15 }),
      async (arrivals) => {
        const accounts = [String(++account)];
        await bot.ask('first', { accounts });
        for (const fields of arrivals) await bot.say('', { ...fields, accounts });
        await bot.say(`last ${account}`, { accounts });
        await platform.hears(`to last ${account}`);
      },
    );
    const longCaption = { kind: 'edit', isOwn: true, platformId: 'reply', text: 'long '.repeat(30) };
    await fc.assert(property, {
      seed: 8,
      numRuns: Number(process.env.RUNS ?? 8),
      endOnFailure: true,
      examples: [[[longCaption]]],
    });
  });

  it('answers a message once, however often it is delivered', async () => {
    const arrival = platform.arrival('one');
    let bot = await platform.start(store);
    await Promise.all([1, 2, 3].map(() => bot.inlet.receive(arrival)));
    await platform.hears('echo: one');
    await bot.close();
    bot = await platform.start(store);
    await bot.inlet.receive(arrival);
    await bot.ask('two');
    assert.deepEqual(platform.texts(), ['echo: one', 'echo: two']);
  });

  it('takes up a turn that was cut off, then its followers, and repeats no reply', async () => {
    const handler = async (turn) => {
      await turn.reply(`start ${turn.message.text}`);
      if (turn.attempt === 1 && turn.message.text === 'a') await never();
      await turn.reply(`end ${turn.message.text}`);
    };
    const bot = await platform.start(store, { handler, stopTimeout: '1ms' });
    await bot.ask('a');
    await settled(bot, THREAD, 2);
    await bot.say('b');
    await bot.close();
    await platform.start(store, { handler });
    await platform.hears('end b');
    assert.deepEqual(platform.texts(), ['start a', 'end a', 'start b', 'end b']);
  });

  it('records a long stale backlog, and still reaches its oldest message', async () => {
    const handler = async (turn) => {
      const [oldest] = await turn.history.search('old 0!');
      await turn.react('👍', oldest.id);
      await turn.reply(`${turn.context.length} ${turn.context.at(-2).text}`, { replyTo: oldest.id });
    };
    const sentAt = Date.now() - 8 * 3_600_000;
    let bot = await platform.start(store, { handler });
    for (let index = 0; index < 130; index++) bot.inlet.hold(platform.arrival(`old ${index}!`, { sentAt }));
    await settled(bot, THREAD, 130);
    await bot.close();
    bot = await platform.start(store, { handler });

    assert.equal(await bot.ask('now', { replyTo: 'p2' }), '100 old 129!');
    assert.deepEqual([platform.sent[0].replyTo.platformId, platform.reactions], ['p1', [['p1', '👍']]]);
    const [first, second] = await bot.history(THREAD).read({ limit: 1000 });
    assert.deepEqual([first.timestamp, platform.turns[0].message.replyTo], [sentAt, second.id]);
  });

  it('keeps one thread and one key for a user whose address changes, either way', async () => {
    const bot = await platform.start(store, { handler: (turn) => turn.reply(turn.userKey) });
    for (const accounts of [['1'], ['1', 'a@lid'], ['a@lid'], ['b@lid'], ['2', 'b@lid'], ['2']]) {
      await bot.ask('hi', { accounts });
    }
    assert.deepEqual(
      platform.sent.map(({ address, text }) => `${address} ${text.slice(9)}`),
      ['1 1', 'a@lid 1', 'a@lid 1', 'b@lid b@lid', 'b@lid b@lid', '2 b@lid'],
    );
  });

  it('makes one history of a number’s and its LID’s, once a message shows both', async () => {
    let bot = await platform.start(store, { handler: recite });
    await bot.ask('a');
    // It is stored before "c", and has a later time than that.
    await bot.ask('b', { accounts: LID, key: 'b', platformId: 'b' });
    await bot.ask('c', { sentAt: Date.now() - 60_000 });
    await bot.ask('d', { accounts: LID });
    await bot.say('b', { accounts: BOTH, key: 'b', platformId: 'b' });
    assert.equal(await bot.ask('e', { accounts: BOTH }), 'a|b|c|d|e');
    await bot.close();

    bot = await platform.start(store, { handler: recite });
    await bot.say('B', { accounts: LID, kind: 'edit', platformId: 'b' });
    assert.equal(await bot.ask('f', { accounts: LID }), 'a|B|c|d|e|f');
    await settled(bot, THREAD, 12);
    const history = await bot.history(LID_THREAD).read();
    assert.ok(history.every(({ threadId }) => threadId === THREAD));
    for (const [index, { timestamp }] of history.entries())
      assert.deepEqual(await bot.history(THREAD).read({ before: timestamp }), history.slice(0, index));
    const entries = await bot.transcripts.list({ userKey: THREAD, threadId: THREAD, roles: ['user'] });
    assert.deepEqual(textsOf(entries).toSorted(), [...'abcdef']);
    assert.equal(await bot.transcripts.count({ userKey: LID_THREAD }), 0);

    await bot.erase(LID_THREAD);
    assert.equal(await bot.transcripts.count({ userKey: THREAD }), 0);
    assert.equal(await bot.ask('g', { accounts: BOTH }), 'g');
  });

  it('merges a LID’s thread only after its turns, and keeps its reset', async () => {
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    const handler = (turn) =>
      (turn.message.text === 'slow' ? finished : Promise.resolve()).then(() => recite(turn));
    const bot = await platform.start(store, { handler, lease: '2s' });
    await bot.ask('forgotten');
    await bot.ask('/reset', { accounts: LID });
    await bot.say('slow', { accounts: LID });
    const locate = store.locate.bind(store);
    let looks = 0;
    // The third look comes after the first try at a merge.
    store.locate = (name) => (++looks === 3 && finish(), locate(name));
    await bot.say('both', { accounts: BOTH });
    await platform.hears('slow|both');
    assert.deepEqual(platform.texts().slice(2), ['slow', 'slow|both']);
  });

  for (const step of ['appendEntry', 'deleteEntries', 'merge']) {
    it(`finishes a merge that was cut off after ${step}, and files nothing twice`, async () => {
      const bot = await platform.start(store, { handler: recite, lease: '1s' });
      await bot.ask('a');
      await bot.ask('b', { accounts: LID });
      const original = store[step];
      store[step] = async (...args) => {
        await (store[step] = original).apply(store, args);
        throw new Error('Cut off');
      };
      assert.equal(await bot.ask('c', { accounts: BOTH }), 'a|b|c');
      assert.match(platform.logs.join(), /Cut off/);
      const entries = await bot.transcripts.list({ userKey: THREAD, roles: ['user'] });
      assert.deepEqual(textsOf(entries), [...'abc']);
    });
  }

  it('forgets a transcript after its retention, under any key', async () => {
    const entry = { userKey: "a:*'\0\ud800", role: 'system', text: 'x', platform: 'telegram', threadId: 't' };
    const { userKey } = entry;
    let bot = await platform.start(store);
    await bot.transcripts.append(entry);
    assert.equal((await bot.transcripts.list({ userKey }))[0].userKey, userKey);
    await bot.close();
    bot = await platform.start(store, { transcripts: { retention: '1ms' } });
    await bot.transcripts.append(entry);
    while (await bot.transcripts.count({ userKey })) await delay(1);
    await bot.close();
    bot = await platform.start(store);
    await bot.transcripts.append(entry);
    assert.deepEqual(await bot.transcripts.delete({ userKey }), { deleted: 1 });
  });

  it('erases one user, and never uses their ids again', async () => {
    let bot = await platform.start(store);
    await bot.ask('kept', { accounts: ['2'] });
    await bot.ask('secret');
    await settled(bot, THREAD, 2);
    const [, { id }] = await bot.history(THREAD).read();
    await bot.erase(THREAD);
    await bot.close();

    bot = await platform.start(store);
    assert.equal(await bot.ask('/reset'), NOTICES.reset);
    const [first] = await bot.history(THREAD).read();
    assert.deepEqual([first.text, first.id > id], ['/reset', true]);
    assert.ok(!textsOf(await bot.transcripts.list({ userKey: THREAD })).includes('secret'));
    assert.deepEqual(textsOf(await bot.transcripts.list({ userKey: 'telegram:2' })), ['kept', 'echo: kept']);
  });
}

/** A store tells nobody of a commit, so this polls. */
async function settled(bot, threadId, count) {
  while ((await bot.history(threadId).read({ limit: 1000 })).length < count) await delay(2);
}
