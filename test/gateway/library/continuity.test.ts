import assert from 'node:assert/strict';
import { NOTICES } from '../../../gateway/core/turns/commands.ts';
import { createContinuity, embeddedStore, memoryStore } from '../../../gateway/library/core.ts';
import { cuttable, describeOnServers, newPrefix } from '../../support/databases.ts';
import { refusal } from '../../support/gateway.ts';
import { FakePlatform } from '../../support/library.ts';
import { echo, never } from '../../support/turns.ts';
import { BOT_SECRET, BOT_TOKEN, makeFolder, readAll } from '../../support/workspace.ts';

describe('a bot on the library', () => {
  let platform;
  beforeEach(() => (platform = new FakePlatform()));
  const start = (options) => platform.start(memoryStore(), options);

  it('names a wrong option, and how to write it', async () => {
    const problem = (options) =>
      refusal(createContinuity({ handler: echo, store: memoryStore(), ...options }));
    assert.match((await problem({ handler: undefined })).message, /handler: must be a function/);
    assert.match((await problem({ turnTimout: '1s' })).message, /turnTimout/);
    assert.match((await problem({ lease: '10' })).fix, /a number and one unit/);
  });

  it('does not count a rate limit against the turn’s time', async () => {
    const bot = await start({ turnTimeout: '200ms' });
    platform.refusals.push({ kind: 'later', retryAfterMs: 500 });
    assert.equal(await bot.ask('hi'), 'echo: hi');
  });

  it('apologises for a refused reply, and goes on if the apology is refused too', async () => {
    const bot = await start();
    platform.refusals.push({ kind: 'refused' });
    assert.equal(await bot.ask('one'), NOTICES.failure);
    platform.refusals.push({ kind: 'refused' }, { kind: 'refused' });
    await bot.say('two');
    assert.equal(await bot.ask('three'), 'echo: three');
  });

  it('sends unawaited replies in order, though the first is put off', async () => {
    const bot = await start({ handler: (turn) => void ['a', 'b'].map((text) => turn.reply(text)) });
    platform.refusals.push({ kind: 'later' });
    await bot.say('hi');
    await platform.hears('b');
    assert.deepEqual(platform.texts(), ['a', 'b']);
  });

  it('takes what the platform carried, though it is blank or over the limit for sending', async () => {
    const bot = await start({ handler: (turn) => turn.reply(turn.message.text.slice(0, 9)) });
    assert.equal(await bot.ask('\u00a0'), '[blank]');
    assert.equal(await bot.ask('x'.repeat(500), { media: { kind: 'photo' } }), 'xxxxxxxxx');
  });

  it('splits a help that is longer than a message', async () => {
    const bot = await start({ help: 'x'.repeat(150) });
    assert.equal(await bot.ask('/help'), 'x'.repeat(100));
    await platform.until(() => platform.texts().join('').endsWith(NOTICES.help));
  });

  it('lets a user change only their own messages', async () => {
    const bot = await start({ handler: (turn) => turn.reply(turn.context.map(({ text }) => text).join()) });
    await bot.ask('a');
    for (const platformId of ['p1', 'p2']) await bot.say('forged', { kind: 'edit', platformId });
    await bot.say('', { kind: 'deletion', platformId: 'p2' });
    assert.equal(await bot.ask('b'), 'forged,a,b');
  });

  it('works on no more threads at once than it is told, and gets to them all', async () => {
    let [running, most] = [0, 0];
    const handler = async (turn) => {
      most = Math.max(most, ++running);
      await echo(turn);
      running--;
    };
    const bot = await start({ handler, concurrency: 2 });
    await Promise.all(Array.from({ length: 30 }, (_, index) => bot.say('hi', { accounts: [`${index}`] })));
    await platform.until(() => platform.sent.length === 30);
    assert.equal(most, 2);
  });

  it('reads only the end of a long thread to answer', async () => {
    const store = memoryStore();
    let bot = await platform.start(store, { threadHistory: { maxMessages: 10 } });
    for (let index = 0; index < 700; index++)
      bot.inlet.hold(platform.arrival('old', { sentAt: Date.now() - 3_600_000 }));
    await bot.inlet.flush();
    await bot.ask('last');
    await bot.close();

    let count = 0;
    const read = store.readMessages.bind(store);
    store.readMessages = (...args) => read(...args).then((page) => ((count += page.length), page));
    bot = await platform.start(store, { threadHistory: { maxMessages: 10 } });
    assert.equal(await bot.ask('hi'), 'echo: hi');
    assert.ok(count > 0 && count < 200, `It read ${count} messages`);
  });

  it('leaves neither a token nor an erased user on the disk', async () => {
    const folder = makeFolder();
    const onDisk = () => Object.values(readAll(folder)).join();
    const bot = await platform.start(embeddedStore(folder), {
      handler: (turn) => turn.reply(BOT_TOKEN).then(never),
      stopTimeout: '1ms',
    });
    await bot.ask(`private ${BOT_TOKEN}`, { accounts: ['4915550001'] });
    assert.match(onDisk(), /private/);
    assert.ok(!onDisk().includes(BOT_SECRET));
    await bot.erase('telegram:4915550001');
    await bot.close();
    assert.doesNotMatch(onDisk(), /private|4915550001/);
  });
});

describeOnServers('a store that is down', (server) => {
  it('is a clear error at the start and for a message, and what was held is answered later', async () => {
    const [line, platform] = [await cuttable(server.url), new FakePlatform()];
    const store = await server.connect(newPrefix(), line.url);
    const bot = await platform.start(store, { lease: '2s' });
    line.cut();
    const arrival = platform.arrival('held');
    bot.inlet.hold(arrival);
    const calls = [bot.inlet.receive(arrival), bot.inlet.flush(), platform.start(store, { lease: '2s' })];
    for (const { code, message } of await Promise.all(calls.map(refusal))) {
      assert.equal(code, 'store_unavailable');
      assert.match(message, /^(Redis|PostgreSQL) is unavailable: \w/);
    }
    line.restore();
    await platform.hears('echo: held');
    await bot.ask('next');
    assert.deepEqual(platform.texts(), ['echo: held', 'echo: next']);
  });
});
