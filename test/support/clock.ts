import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { openLab } from '../../dist/index.js';
import { onCleanup } from './cleanup.ts';

export const HOUR = 3_600_000;

/** A lab that also has what its bot printed, as `output`. */
export async function openClockLab(folder, { ok = 'await say("ok")', ...options } = {}) {
  const output = [];
  const lab = await openLab({ folder, onOutput: (line) => output.push(line), ...options });
  onCleanup(lab.close);
  /** Has a bot that runs its messages run these lines, and waits until it has. */
  async function run(...lines) {
    await lab.say([...lines, ok].join('\n'));
    await lab.expect({ equals: 'ok' });
  }
  const texts = async (count) => (await lab.expect({ count })).map(({ text }) => text);
  return { ...lab, output, run, texts };
}

export const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });

export { timed } from '../bench/measure.ts';

/**
 * Sets random timers, lets random times pass, and holds what fired against a model. `start` is given each timer as
 * `[kind, hours, isRepeated, hours of the timer that it sets when it fires]`, and `read` gives `[id, hours since]`.
 */
export function assertTimersKeepOrder(lab, { kindCount, start, read, numRuns }) {
  const timer = fc.tuple(fc.nat(kindCount - 1), fc.integer({ min: 1, max: 30 }), fc.boolean(), fc.nat(5));
  const advances = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.array(timer, { maxLength: 8 }), advances, async (drawn, steps) => {
    // Each timer has a fraction of its own, so that no two are due within a minute of each other.
    const timers = drawn.map(([kind, hours, ...rest], id) => [kind, hours + (id + 1) / 37, ...rest]);
    const due = timers.flatMap(([, hours, isRepeated, followUp], id) =>
      Array.from({ length: isRepeated ? 36 : 1 }, (_, index) => hours * (index + 1)).flatMap((at) => [
        [`${id}`, at],
        ...(followUp > 0 ? [[`${id}+`, at + followUp]] : []),
      ]),
    );
    await start(timers);
    let passed = 0;
    for (const [index, hours] of steps.entries()) {
      // The half step keeps the end of an advance clear of every timer.
      const by = hours + (index === 0 ? 1 / 74 : 0);
      await lab.advance(`${Math.round(by * HOUR)}ms`);
      passed += by;
      const fired = (await read()).map(([id, at]) => [id, Math.floor(at * 37 + 0.01)]);
      const expected = due.filter(([, at]) => at < passed).map(([id, at]) => [id, Math.round(at * 37)]);
      const byTime = ([a, aAt], [b, bAt]) => aAt - bAt || a.localeCompare(b);
      assert.deepEqual(fired.toSorted(byTime), expected.toSorted(byTime));
      assert.deepEqual(
        fired.map(([, at]) => at),
        fired.map(([, at]) => at).toSorted((a, b) => a - b),
      );
    }
  });
  return fc.assert(property, { seed: 18, numRuns, endOnFailure: true });
}
