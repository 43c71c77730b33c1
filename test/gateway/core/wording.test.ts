import assert from 'node:assert/strict';
import { printable } from '../../../gateway/core/wording.ts';
import { quote } from '../../../gateway/driver/wording.ts';

describe('text in a report', () => {
  it('spells out control characters, and keeps lines and tabs', () => {
    const shown = printable('a\x1b[2J\r\n\tb\rc\x9b');
    assert.equal(shown, 'a\\u001b[2J\n\tb\\u000dc\\u009b');
    assert.equal(printable(shown), shown);
  });

  it('is never cut inside a character', () => {
    assert.equal(quote(`${'a'.repeat(299)}🎉🎉`), `"${'a'.repeat(299)}🎉…"`);
  });
});
