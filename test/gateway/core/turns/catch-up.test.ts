import assert from 'node:assert/strict';
import { setImmediate as tick } from 'node:timers/promises';
import { State } from '../../../../gateway/core/state.ts';
import { judgeArrival } from '../../../../gateway/core/turns/gates.ts';
import { searchChatHistory } from '../../../../gateway/core/turns/history-tools.ts';
import { echo, makeBot, MINUTE, never } from '../../../support/turns.ts';

describe('offline catch-up', () => {
  for (const [age, turn] of [
    [15 * MINUTE, 'done'],
    [15 * MINUTE + 1, 'recorded'],
  ]) {
    it(`leaves a message that waited ${age} ms ${turn}`, async () => {
      const bot = makeBot();
      const message = bot.send('hi');
      await bot.advance(age);
      assert.equal((await bot.start().ended(message)).turn, turn);
      assert.equal(bot.turns.length, turn === 'done' ? 1 : 0);
    });
  }

  it('counts a message without a timestamp as fresh', () => {
    assert.equal(judgeArrival({ isOwnEcho: false, sender: [] }, { freshnessWindow: 1 }, Date.now()), 'turn');
  });

  it('records a stale backlog unread, with its own times and in true order, for the next live turn', async () => {
    // The first message is the slowest to resolve.
    const identity = async ({ message }) => (message.text === 'one' && (await tick()), 'ada');
    const bot = makeBot(echo, { identity, freshnessWindow: MINUTE });
    const whatsapp = bot.mint('ada', 'whatsapp');
    const backlog = [];
    for (const [text, thread] of [
      ['one', whatsapp],
      ['two', bot.thread],
      ['three', whatsapp],
    ]) {
      backlog.push(bot.send(text, thread));
      await bot.advance(2 * MINUTE);
    }
    const live = await bot.start().ask('live', whatsapp);

    assert.deepEqual(
      [...backlog, live].map(({ turn, delivery }) => `${turn} ${delivery}`),
      [...Array(3).fill('recorded delivered'), 'done read'],
    );
    assert.deepEqual(
      bot.transcripts
        .list({ userKey: 'ada' })
        .slice(0, 3)
        .map(({ text, timestamp }) => [text, timestamp]),
      backlog.map(({ text, timestamp }) => [text, timestamp]),
    );
    assert.deepEqual(
      bot.turns[0].context.map(({ text, timestamp }) => [text, (bot.realTime.now - timestamp) / MINUTE]),
      [
        ['one', 6],
        ['three', 2],
        ['live', 0],
      ],
    );
  });

  for (const when of ['live', 'queued']) {
    it(`drops own echoes and senders off the allowlist, ${when}`, async () => {
      const bot = makeBot(echo, { allow: ['ada'] });
      const [own, outsider] = [bot.mint('ada', 'whatsapp'), bot.mint('lin')];
      if (when === 'live') bot.start();
      const dropped = [
        bot.threads.recordEcho(own, { author: 'shop', text: 'typed on the phone' }),
        bot.send('/help', outsider),
      ];
      if (when === 'queued') bot.start();
      await Promise.all([...dropped.map(bot.ended), bot.ask('hi', own)]);

      assert.deepEqual(
        dropped.map(({ turn }) => turn),
        ['ignored', 'ignored'],
      );
      assert.deepEqual(
        bot.turns.map(({ context }) => context.map(({ text }) => text)),
        [['hi']],
      );
      assert.deepEqual([bot.texts(outsider), bot.transcripts.count({ userKey: 'lin' })], [['/help'], 0]);
    });
  }

  it('gives the next turn what was only recorded, however old, and nothing else of that age', async () => {
    const bot = makeBot().start();
    await bot.ask('answered');
    bot.crash();
    bot.send('missed');
    await bot.advance(8 * 24 * 60 * MINUTE);
    await bot.start().ask('live');
    await bot.ask('later');
    assert.deepEqual(
      bot.turns.slice(1).map(({ context }) => context.map(({ text }) => text)),
      [
        ['missed', 'live'],
        ['live', 'echo: live', 'later'],
      ],
    );
  });

  it('gives no turn to a message that was deleted while it waited, and obeys no such command', async () => {
    const bot = makeBot();
    const deleted = ['oops', '/reset'].map((text) => bot.send(text));
    for (const message of deleted) bot.act('deleteMessage', bot.thread, 'ada', message);
    await bot.start().ask('hi');
    assert.deepEqual(
      [deleted.map(({ turn }) => turn), bot.thread.resets, bot.texts()],
      [['ignored', 'ignored'], [], ['oops', '/reset', 'hi', 'echo: hi']],
    );
  });

  it('takes up neither a cut-off turn nor the one behind it, once their messages are deleted', async () => {
    const bot = makeBot(never).start();
    const messages = ['first', 'second'].map((text) => bot.send(text));
    await bot.settle();
    bot.crash();
    bot.start();
    for (const message of messages) bot.act('deleteMessage', bot.thread, 'ada', message);
    await Promise.all(messages.map(bot.ended));
    assert.deepEqual([bot.turns.length, bot.texts()], [1, ['first', 'second']]);
  });

  it('flags deleted text in the history, the tools’ answers and the transcript', async () => {
    const bot = makeBot().start();
    bot.act('deleteMessage', bot.thread, 'ada', await bot.ask('my pin'));
    await bot.ask('hi');
    const turn = bot.turns[1];
    const tooled = JSON.parse(await searchChatHistory.execute(turn, { query: 'pin' })).messages;
    const { history, transcripts } = turn;
    for (const found of [
      await history.search('pin'),
      await history.read(),
      await transcripts.list(),
      tooled,
    ]) {
      assert.deepEqual(
        found.slice(0, 2).map(({ text, isDeleted }) => [text, isDeleted]),
        [
          ['my pin', true],
          ['echo: my pin', undefined],
        ],
      );
    }
  });

  it('flags the entry of a deleted message in a record that was stored without the flag', async () => {
    const bot = makeBot().start();
    const message = await bot.ask('my pin');
    message.isDeleted = true;
    assert.equal(State.restore(bot.state.snapshot()).transcripts.get('ada').entries[0].isDeleted, true);
  });
});
