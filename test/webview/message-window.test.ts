import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { readHistory, readLater } from '../../gateway/core/history.ts';
import {
  MAX_SHOWN,
  PAGE_SIZE,
  windowOf,
  withEarlier,
  withLater,
  withMarker,
  withMessage,
} from '../../webview/message-window.ts';
import { INBOX, makeCore } from '../support/core.ts';

const STEP = fc.constantFrom('earlier', 'earlier', 'later', 'arrive', 'arrive away', 'mark');
const idsOf = (items) => items.map(({ id }) => id);

describe('the window on a thread', () => {
  it('is always an unbroken, bounded stretch of it, with the markers that belong there', () => {
    const property = fc.property(
      fc.nat(700),
      fc.integer({ min: 1, max: 2 }),
      fc.array(STEP, { maxLength: 40, size: 'max' }),
      (length, spacing, steps) => {
        const core = makeCore();
        const thread = core.threads.mint(INBOX, 'ada');
        const isDrawn = ({ id }) => id % spacing === 0;
        const mark = () => core.ledger.mark({ kind: 'time-passed', durationMs: 1 });
        for (let index = 0; index < length; index++) {
          if (index % 7 === 0) mark();
          core.answer(thread, 'old');
        }
        const read = (offsetId) => readHistory(core.state, thread, { limit: PAGE_SIZE, offsetId });
        let shown = windowOf(read());

        for (const step of steps) {
          const [first, last] = [shown.messages[0], shown.messages.at(-1)];
          if (step === 'earlier' && shown.hasEarlier) shown = withEarlier(shown, read(first.id), isDrawn);
          if (step === 'later' && shown.hasLater)
            shown = withLater(shown, readLater(core.state, thread, last.id, PAGE_SIZE), isDrawn);
          if (step.startsWith('arrive'))
            shown = withMessage(shown, core.answer(thread, 'new'), step === 'arrive away', isDrawn);
          if (step === 'mark') {
            mark();
            shown = withMarker(shown, core.state.markers.at(-1));
          }

          const all = idsOf(core.state.history(thread.id));
          const start = Math.max(0, all.indexOf(shown.messages[0]?.id));
          const end = start + shown.messages.length;
          assert.deepEqual(idsOf(shown.messages), all.slice(start, end));
          assert.deepEqual([shown.hasEarlier, shown.hasLater], [start > 0, end < all.length]);
          assert.ok(shown.messages.filter(isDrawn).length <= MAX_SHOWN);
          const belongs = ({ afterMessageId: after }) =>
            (start === 0 || after >= all[start]) && after < (all[end] ?? Infinity);
          assert.deepEqual(idsOf(shown.markers), idsOf(core.state.markers.filter(belongs)));
        }
      },
    );
    fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
