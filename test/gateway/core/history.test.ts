import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { readHistory } from '../../../gateway/core/history.ts';
import { INBOX, makeCore } from '../../support/core.ts';

describe('thread history', () => {
  it('pages by either cursor without gaps or repeats, though the clock stalls or steps back', () => {
    const step = fc.constantFrom('say', 'answer', 'other thread', 'marker', 'tick', 'clock back');
    const property = fc.property(
      fc.array(step, { maxLength: 60, size: 'max' }),
      fc.integer({ min: 1, max: 7 }),
      (steps, limit) => {
        const core = makeCore();
        const [thread, other] = [core.threads.mint(INBOX, 'ada'), core.threads.mint(INBOX, 'lin')];
        const sent = [];
        for (const what of steps) {
          if (what === 'say' || what === 'answer') sent.push(core[what](thread, 'x'));
          if (what === 'other thread') core.say(other, 'x');
          if (what === 'marker') core.ledger.mark({ kind: 'bot-started', bot: 'shop' });
          core.realTime.now += { tick: 5, 'clock back': -1000 }[what] ?? 0;
        }
        for (const cursorAt of [({ id }) => ({ offsetId: id }), ({ timestamp }) => ({ before: timestamp })]) {
          const pages = [readHistory(core.state, thread, { limit })];
          while (pages[0].hasMore)
            pages.unshift(readHistory(core.state, thread, { limit, ...cursorAt(pages[0].messages[0]) }));
          assert.deepEqual(
            pages.flatMap(({ messages }) => messages),
            sent,
          );
          assert.deepEqual(
            pages.flatMap(({ markers }) => markers),
            core.state.markers,
          );
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('shows a thread only the markers of its own bot and lifetime', () => {
    const { threads, ledger, clock, state } = makeCore();
    const older = threads.mint(INBOX, 'lin');
    ledger.mark({ kind: 'gateway-restarted' });
    const thread = threads.mint(INBOX, 'ada');
    ledger.mark({ kind: 'bot-started', bot: 'other' });
    threads.reset(older);
    clock.advance(1000);
    assert.deepEqual(
      readHistory(state, thread, { limit: 30 }).markers.map(({ kind }) => kind),
      ['time-passed'],
    );
  });

  it('searches both sides in any letter case and script, taking every character literally', () => {
    const core = makeCore();
    const thread = core.threads.mint(INBOX, 'ada');
    const texts = ['Привет', 'Straße', 'ΟΔΟΣΗΜΑ', 'İstanbul', 'cafe\u0301', '100% a_b', 'a.*(b', 'axb'];
    for (const [index, text] of texts.entries()) core[index % 2 ? 'say' : 'answer'](thread, text);
    const search = (text) =>
      readHistory(core.state, thread, { limit: 30, text }).messages.map((message) => message.text);
    for (const [index, query] of [
      'пРИВЕТ',
      'STRASSE',
      'οδος',
      'istanbul',
      'CAFÉ',
      '% a_b',
      'a.*(',
    ].entries()) {
      assert.deepEqual(search(query), [texts[index]], query);
    }
  });
});
