import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { Bot } from 'grammy';
import { NOTICES } from '../../../gateway/core/turns/commands.ts';
import { createContinuity, embeddedStore, memoryStore } from '../../../gateway/library/core.ts';
import { connectGrammy } from '../../../gateway/library/grammy.ts';
import { postgresStore } from '../../../gateway/library/postgres.ts';
import { redisStore } from '../../../gateway/library/redis.ts';
import { onCleanup } from '../../support/cleanup.ts';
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

  it('refuses a URL in place of a client, without repeating it', () => {
    for (const makeStore of [redisStore, postgresStore])
      assert.throws(() => makeStore('redis://:hunter2@localhost'), /Store needs a \w+\. [^2]*$/);
  });

  it('refuses a continuity that was not awaited, or that has another Telegram bot', async () => {
    const starting = start();
    assert.throws(() => connectGrammy(new Bot('1:a'), starting), /await createContinuity/);
    const bot = await starting;
    for (const token of ['1:a', '1:b']) connectGrammy(new Bot(token), bot);
    assert.throws(() => connectGrammy(new Bot('2:a'), bot), /already has another Telegram bot/);
  });

  it('keeps a reply for as long as Telegram refuses the token', async () => {
    const continuity = await start();
    const bot = new Bot('1:a', { botInfo: { id: 1 } });
    const answers = [{ ok: false, error_code: 401, description: 'Unauthorized' }];
    bot.api.config.use(async (_, __, { text }) => {
      if (answers.length > 0) return answers.pop();
      platform.note(platform.sent, { text });
      return { ok: true, result: { message_id: 2 } };
    });
    connectGrammy(bot, continuity);
    const message = {
      message_id: 1,
      date: Math.floor(Date.now() / 1000),
      chat: { id: 5, type: 'private' },
      text: 'hi',
    };
    await bot.handleUpdate({ update_id: 1, message });
    await platform.hears('echo: hi');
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

  it('sends a notice again that the platform put off', async () => {
    const bot = await start({ handler: () => assert.fail('a bug') });
    for (const [text, notice] of [
      ['hi', NOTICES.failure],
      ['/reset', NOTICES.reset],
    ]) {
      platform.refusals.push({ kind: 'later' });
      assert.equal(await bot.ask(text), notice);
    }
  });

  it('gives the next turn all that was only recorded, however old', async () => {
    const store = memoryStore();
    const bot = await platform.start(store);
    const sentAt = Date.now() - 8 * 24 * 3_600_000;
    for (const text of ['one', 'two']) await bot.say(text, { sentAt });
    await bot.close();
    await (await platform.start(store)).ask('live');
    assert.deepEqual(
      platform.turns[0].context.map(({ text }) => text),
      ['one', 'two', 'live'],
    );
  });

  it('gives no turn to a message whose deletion waited behind it', async () => {
    const bot = await createContinuity({ store: memoryStore(), handler: echo });
    onCleanup(() => bot.close());
    const oops = platform.arrival('oops');
    const others = ['a', 'b', 'c', 'd', 'e', 'f'].map((text) => platform.arrival(text));
    const deletion = platform.arrival('', { kind: 'deletion', platformId: oops.platformId });
    for (const arrival of [oops, ...others, deletion]) await bot.inlet.receive(arrival);
    bot.inlet.attach(platform.channel);
    await platform.hears('echo: f');
    assert.deepEqual(
      platform.texts(),
      others.map(({ text }) => `echo: ${text}`),
    );
  });

  it('flags deleted text in the history and the transcript', async () => {
    const bot = await start();
    await bot.ask('my pin', { platformId: 'pin' });
    await bot.say('', { kind: 'deletion', platformId: 'pin' });
    await bot.ask('hi');
    const { threadId, userKey } = platform.turns[0];
    for (const found of [
      await bot.history(threadId).search('pin'),
      await bot.transcripts.list({ userKey }),
    ]) {
      assert.deepEqual(
        found.filter(({ text }) => text.includes('pin')).map(({ isDeleted }) => isDeleted),
        [true, undefined],
      );
    }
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

  for (const [kind, whose] of [
    ['message', 'the user’s'],
    ['sent', 'the bot’s own'],
  ]) {
    it(`reads only the end of a long thread of ${whose} messages`, async () => {
      const store = memoryStore();
      const options = { threadHistory: { maxMessages: 10 }, identity: () => 'ada' };
      let bot = await platform.start(store, options);
      await bot.ask('first');
      const sentAt = Date.now() - 3_600_000;
      for (let index = 0; index < 700; index++) bot.inlet.hold(platform.arrival('old', { kind, sentAt }));
      while ((await bot.history('telegram:1').read({ limit: 1000 })).length < 702) await delay(2);
      await bot.close();

      let count = 0;
      const read = store.readMessages.bind(store);
      store.readMessages = (...args) => read(...args).then((page) => ((count += page.length), page));
      bot = await platform.start(store, options);
      await bot.say('news', { kind: 'sent' });
      assert.equal(await bot.ask('hi'), 'echo: hi');
      await bot.close();
      assert.ok(count > 0 && count < 300, `It read ${count} messages`);
      const entries = await bot.transcripts.list({ userKey: 'ada', limit: 3 });
      assert.deepEqual(
        entries.map(({ text }) => text),
        ['news', 'hi', 'echo: hi'],
      );
    });
  }

  it('takes up a turn that lies further back than a context reaches', async () => {
    const [store, threadHistory] = [memoryStore(), { maxMessages: 2 }];
    const bot = await platform.start(store, { handler: never, threadHistory, stopTimeout: '1ms' });
    await bot.say('cut off');
    for (let index = 0; index < 200; index++) bot.inlet.hold(platform.arrival('news', { kind: 'sent' }));
    while ((await bot.history('telegram:1').read({ limit: 1000 })).length < 201) await delay(2);
    await bot.close();
    await platform.start(store, { threadHistory });
    await platform.hears('echo: cut off');
  });

  it('closes only after a step that has begun, and begins no other', async () => {
    const store = memoryStore();
    const { inlet, close } = await platform.start(store);
    const decrypting = inlet.whileOpen(() => delay(20).then(() => inlet.hold(platform.arrival('late'))));
    const closing = close();
    assert.equal((await refusal(inlet.whileOpen(assert.fail))).code, 'store_unavailable');
    await Promise.all([decrypting, closing]);
    await platform.start(store);
    await platform.hears('echo: late');
  });

  it('leaves a folder of other files as it is', async () => {
    const files = { '.gitignore': 'node_modules', 'media/cat.png': 'cat' };
    const folder = makeFolder(files);
    const before = readAll(folder);
    assert.match(
      (await refusal(platform.start(embeddedStore(folder)))).message,
      /is not a store: it holds media/,
    );
    assert.deepEqual(readAll(folder), before);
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
