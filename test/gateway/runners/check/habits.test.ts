import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { Exchange } from '../../../../gateway/runners/check/exchange.ts';
import { Habits } from '../../../../gateway/runners/check/habits.ts';

function answeredWith(texts, isReturning = false) {
  const exchange = new Exchange({ person: { key: 'ada', name: 'Ada' } }, '/start', 1, isReturning);
  exchange.replies.push(...texts.map((text) => ({ message: { text }, at: 0, run: 1 })));
  return exchange;
}

function habitsOf(...samples) {
  const habits = new Habits(30_000, false);
  habits.samples.push(...samples);
  return habits;
}

const Answer = fc.array(fc.constantFrom('Hi', 'Hello', 'Menu', 'Bye'), { minLength: 1, maxLength: 5 });

describe('telling one answer from two', () => {
  it('never takes an answer that the bot has given unprovoked for two', () => {
    fc.assert(
      fc.property(fc.array(Answer, { minLength: 1 }), Answer, (firsts, again) => {
        const habits = habitsOf(...firsts.map((texts) => answeredWith(texts)), answeredWith(again, true));
        for (const texts of firsts) assert.notEqual(habits.timesAnswered(answeredWith(texts)), 'twice');
      }),
      { seed: 6 },
    );
  });

  it('always knows a steady bot’s two answers, though the second is that for a returning user', () => {
    fc.assert(
      fc.property(Answer, Answer, (first, again) => {
        const habits = habitsOf(answeredWith(first), answeredWith(first), answeredWith(again, true));
        assert.equal(habits.timesAnswered(answeredWith(first)), 'once');
        assert.equal(habits.timesAnswered(answeredWith([...first, ...again])), 'twice');
      }),
      { seed: 6 },
    );
  });

  it('does not call it two answers when a known user is greeted afresh', () => {
    const habits = habitsOf(answeredWith(['Welcome!', 'Menu']), answeredWith(['Menu'], true));
    assert.equal(habits.timesAnswered(answeredWith(['Welcome!', 'Menu'], true)), 'unclear');
  });

  it('counts neither an apology, nor what a later run added to a sample', () => {
    const sample = answeredWith(['Ticket 17']);
    sample.replies.push({ message: { text: 'Ticket 17' }, at: 0, run: 2 });
    const habits = habitsOf(sample, answeredWith(['Ticket 18']));
    assert.equal(habits.timesAnswered(answeredWith(['Sorry, I was away.', 'Ticket 19'])), 'once');
    assert.equal(habits.timesAnswered(answeredWith(['Ticket 19', 'Ticket 20'])), 'twice');
  });
});
