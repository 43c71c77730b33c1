import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { Exchange } from '../../../gateway/driver/exchange.ts';
import { Pace } from '../../../gateway/driver/pace.ts';
import { wordingOf } from '../../../gateway/driver/unprompted.ts';

const replyOf = (text, run) => ({
  message: { text },
  isNew: true,
  wording: wordingOf(text, 'Ada'),
  at: 0,
  run,
});

function answeredWith(texts, isReturning = false) {
  const exchange = new Exchange({ user: 'ada', userName: 'Ada' }, '/start', 1, isReturning);
  exchange.heard.push(...texts.map((text) => replyOf(text, 1)));
  return exchange;
}

function paceOf(...samples) {
  const pace = new Pace(30_000, false);
  pace.samples.push(...samples);
  return pace;
}

const Answer = fc.array(fc.constantFrom('Hi', 'Hello', 'Menu', 'Bye'), { minLength: 1, maxLength: 5 });

describe('telling one answer from two', () => {
  it('never takes an answer that the bot has given unprovoked for two', () => {
    fc.assert(
      fc.property(fc.array(Answer, { minLength: 1 }), Answer, (firsts, again) => {
        const pace = paceOf(...firsts.map((texts) => answeredWith(texts)), answeredWith(again, true));
        for (const texts of firsts) assert.notEqual(pace.timesAnswered(answeredWith(texts)), 'twice');
      }),
      { seed: 6 },
    );
  });

  it('always knows a steady bot’s two answers, though the second is that for a returning user', () => {
    fc.assert(
      fc.property(Answer, Answer, (first, again) => {
        const pace = paceOf(answeredWith(first), answeredWith(first), answeredWith(again, true));
        assert.equal(pace.timesAnswered(answeredWith(first)), 'once');
        assert.equal(pace.timesAnswered(answeredWith([...first, ...again])), 'twice');
      }),
      { seed: 6 },
    );
  });

  it('does not call it two answers when a known user is greeted afresh', () => {
    const pace = paceOf(answeredWith(['Welcome!', 'Menu']), answeredWith(['Menu'], true));
    assert.equal(pace.timesAnswered(answeredWith(['Welcome!', 'Menu'], true)), 'unclear');
  });

  it('counts neither an apology, nor what a later run added to a sample', () => {
    const sample = answeredWith(['Ticket 17']);
    sample.heard.push(replyOf('Ticket 17', 2));
    const pace = paceOf(sample, answeredWith(['Ticket 18']));
    assert.equal(pace.timesAnswered(answeredWith(['Sorry, I was away.', 'Ticket 19'])), 'once');
    assert.equal(pace.timesAnswered(answeredWith(['Ticket 19', 'Ticket 20'])), 'twice');
  });
});
