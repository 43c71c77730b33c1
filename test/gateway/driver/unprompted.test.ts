import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { Exchange } from '../../../gateway/driver/exchange.ts';
import { textTester } from '../../../gateway/driver/patterns.ts';
import { UnpromptedMessages, wordingOf } from '../../../gateway/driver/unprompted.ts';

/** Plays what a bot sends after one message, as [text, milliseconds after it]. Gives the texts of the answer. */
function answerAmong(unprompted, sent, { hasBacklog = false } = {}) {
  const exchange = Object.assign(new Exchange({ user: 'ada' }, '/start', 1, false), {
    hasBacklog,
  });
  for (const [text, afterMs] of sent) {
    const activity = {
      message: { text },
      isNew: true,
      wording: wordingOf(text, 'Ada'),
      at: exchange.sentAt + afterMs,
    };
    unprompted.judge(activity, exchange, [...exchange.heard]);
    exchange.heard.push(activity);
  }
  return exchange.replies.map(({ message }) => message.text);
}

const ticks = (count, firstMs, periodMs, textOf) =>
  Array.from({ length: count }, (_, index) => [textOf(index), firstMs + index * periodMs]);
const Schedule = fc.record({
  firstMs: fc.integer({ min: 30, max: 5000 }),
  periodMs: fc.integer({ min: 500, max: 60_000 }),
});

describe('telling unprompted messages from answers', () => {
  it('knows a message that comes again and again, and then knows it in any chat', () => {
    fc.assert(
      fc.property(Schedule, ({ firstMs, periodMs }) => {
        const unprompted = new UnpromptedMessages(false);
        const prices = ticks(3, firstMs, periodMs, (index) => `Ada, the price is ${index}.5 (up)`);
        assert.deepEqual(answerAmong(unprompted, [['Subscribed', 20], ...prices]).slice(0, 1), [
          'Subscribed',
        ]);
        assert.deepEqual(
          answerAmong(unprompted, [
            ['Ada, the price is 7 (up)', 5],
            ['Subscribed', 20],
          ]),
          ['Subscribed'],
        );
        const [isIgnored] = unprompted.patterns.map((text) => textTester({ text }));
        assert.deepEqual(['Bo, the price is -1,200 (up)', 'Subscribed'].map(isIgnored), [true, false]);
      }),
      { seed: 16 },
    );
  });

  it('gives patterns that take a number for a number, and so leave answers alone', () => {
    for (const textOf of [(index) => `${index}.5`, (index) => `12:0${index} -1,200e3`]) {
      const unprompted = new UnpromptedMessages(false);
      answerAmong(unprompted, [['You said: a b', 20], ...ticks(3, 700, 2000, textOf)]);
      const [isIgnored] = unprompted.patterns.map((text) => textTester({ text }));
      assert.deepEqual([textOf(9), 'You said: a b'].map(isIgnored), [true, false]);
    }
  });

  it('knows a schedule by its beat, where the wording is new each time or that of the answer', () => {
    for (const textOf of [(index) => `Quote ${'abcdefg'[index]}`, () => 'Subscribed']) {
      const unprompted = new UnpromptedMessages(false);
      assert.deepEqual(answerAmong(unprompted, [['Subscribed', 20], ...ticks(6, 700, 2000, textOf)]), [
        'Subscribed',
      ]);
      assert.deepEqual(
        answerAmong(unprompted, [
          ['Subscribed', 20],
          [textOf(6), 900],
        ]),
        ['Subscribed'],
      );
    }
  });

  it('leaves an answer its parts, however slow, and a backlog its answers', () => {
    const parts = [
      ['One moment', 20],
      ['Looking', 1020],
      ['Found it', 2020],
      ['Anything else?', 6000],
    ];
    assert.equal(answerAmong(new UnpromptedMessages(false), parts).length, 4);
    const backlog = ticks(5, 900, 900, () => 'Hello');
    assert.equal(answerAmong(new UnpromptedMessages(false), backlog, { hasBacklog: true }).length, 5);
  });

  it('does not take a slow bot that answers itself for one on a schedule', () => {
    assert.equal(
      answerAmong(
        new UnpromptedMessages(true),
        ticks(12, 2000, 2000, () => 'Pardon?'),
      ).length,
      12,
    );
  });
});
