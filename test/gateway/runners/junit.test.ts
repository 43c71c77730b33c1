import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJUnit } from '../../../gateway/runners/junit.ts';
import { makeFolder } from '../../support/workspace.ts';

describe('a JUnit report', () => {
  it('counts each outcome, and keeps any text as text', () => {
    const path = join(makeFolder(), 'new/report.xml');
    const text = '\u0000\u001b \ud800 <b> & "x" ]]> 🎉';
    const outcomes = ['passed', 'failed', 'error', 'skipped'];
    writeJUnit(
      path,
      outcomes.map((outcome) => ({ suite: text, name: text, outcome, durationMs: 1500, message: text })),
    );
    const xml = readFileSync(path, 'utf8');
    assert.match(xml, /<testsuites tests="4" failures="1" errors="1" skipped="1">/);
    assert.ok(
      xml.includes(String.raw`<failure message="\u0000\u001b \ud800 &lt;b> &amp; &quot;x&quot; ]]> 🎉">`),
    );
    assert.doesNotMatch(xml, /[^\P{Cc}\n]/u);
    const outsideText = xml.replace(/<!\[CDATA\[.*?\]\]>/gs, '').replace(/"[^"]*"/g, '');
    assert.doesNotMatch(outsideText, /<b>|&|\]\]>/);
  });
});
