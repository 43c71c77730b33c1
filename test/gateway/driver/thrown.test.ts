import assert from 'node:assert/strict';
import { ThrownError } from '../../../gateway/driver/thrown.ts';

function thrownIn(output) {
  const thrown = new ThrownError();
  for (const line of output.split('\n')) thrown.onOutput(line);
  return thrown.message;
}

describe('an error that a bot logs', () => {
  const NODE = 'TypeError: no\n    at go (/shop/bot.js:3:9)';
  const PYTHON = 'Traceback (most recent call last):\n  File "/shop/bot.py", line 3, in go\nKeyError: 1';
  const chatter = 'polling\n'.repeat(6000);

  it('is known by its stack, however much is printed around it', () => {
    for (const [output, message] of [
      [`${chatter}It failed: ${NODE}\n${chatter}`, 'TypeError: no'],
      [`No error handlers are registered, logging exception.\n${PYTHON}`, 'KeyError: 1'],
      [JSON.stringify({ level: 50, err: { stack: NODE } }), 'TypeError: no'],
      [JSON.stringify({ exc_info: PYTHON }), 'KeyError: 1'],
      ['SoldOut: tea\n    at file:///shop/bot.mjs:3:9 {', 'SoldOut: tea'],
    ])
      assert.equal(thrownIn(output), message);
  });

  it('is no remark, warning or quoted message', () => {
    for (const output of [
      'Error: retrying\n  at noon\n  at 10:30:00',
      '(node:7) DeprecationWarning: old\n    at go (/shop/bot.js:3:9)',
      'Trace: here\n    at go (/shop/bot.js:3:9)',
      JSON.stringify({ text: PYTHON }),
    ])
      assert.equal(thrownIn(output), undefined, output);
  });
});
