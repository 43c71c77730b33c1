import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { TelegramError } from '../../../../../gateway/platforms/telegram/errors.ts';
import { format } from './tables.ts';

const RUNS = { seed: 4096, numRuns: 600 };
const WORDS = ['a', ' ', '\n', '\r', '🙂', '\u0333', '.', 'a.com', '/go', '#tag', '@user', '&lt;', '\\'];
const WRAPPERS = {
  HTML: ['<b>…</b>', '<i>…</i>', '<pre>…</pre>', '<a>…</a>', '<a href="a.b">…</a>', '<blockquote>…</>', '<…'],
  MarkdownV2: ['*…*', '_…_', '||…||', '`…`', '[…]', '[…](a.b)', '\n>…\n', '\\…'],
  Markdown: ['*…*', '_…_', '```…```', '[…]', '[…](a.b)', '[…'],
};
const TYPES = ['bold', 'italic', 'spoiler', 'code', 'blockquote', 'text_link', 'text_mention'];

const markup = (wrappers, depth) => {
  const word = fc.constantFrom(...WORDS);
  const wrapped = () =>
    fc
      .tuple(fc.constantFrom(...wrappers), markup(wrappers, depth - 1))
      .map(([wrapper, content]) => wrapper.replace('…', content));
  return fc
    .array(depth > 0 ? fc.oneof(word, wrapped()) : word, { maxLength: 4 })
    .map((parts) => parts.join(''));
};

function assertSoundOrRefused(raw, options) {
  let result;
  try {
    result = format(raw, options);
  } catch (error) {
    if (error instanceof TelegramError && error.status === 400) return;
    throw error;
  }
  // Entities that nest, in order, each lie within the last one that is still open.
  const openEnds = [result.text.length];
  let lastOffset = 0;
  for (const { offset, length } of result.entities) {
    while (openEnds.length > 1 && openEnds.at(-1) <= offset) openEnds.pop();
    assert.ok(offset >= lastOffset && length > 0 && offset + length <= openEnds.at(-1));
    openEnds.push(offset + length);
    lastOffset = offset;
  }
}

describe('Telegram formatting: any input gives sorted, nested entities or a 400', () => {
  for (const [parseMode, wrappers] of Object.entries(WRAPPERS)) {
    it(`holds for ${parseMode}`, () => {
      const raw = fc.oneof({ arbitrary: markup(wrappers, 2), weight: 5 }, fc.string({ unit: 'binary' }));
      fc.assert(
        fc.property(raw, (text) => assertSoundOrRefused(text, { parseMode })),
        RUNS,
      );
    });
  }

  it('holds for explicit entities', () => {
    const raw = fc.string({ unit: fc.constantFrom(...WORDS), minLength: 8 });
    const entity = fc.record({
      type: fc.constantFrom(...TYPES),
      offset: fc.nat(8),
      length: fc.nat(8),
      url: fc.constant('a.b'),
      user: fc.constantFrom({ id: 7 }, { id: 8 }),
    });
    const json = fc.oneof(
      { arbitrary: fc.array(entity), weight: 5 },
      fc.array(fc.jsonValue({ maxDepth: 2 })),
    );
    fc.assert(
      fc.property(raw, json, (text, entities) => assertSoundOrRefused(text, { entities })),
      RUNS,
    );
  });

  it('gives a plain text the same with no parse mode as with "none", which takes the long way', () => {
    const odd = [...'\t\0\x7f\u00a0\u030a\u033f\u200e\u200f\u2027\u2028\u202e\u202f\u3000\ufeff\ud83d'];
    const outcome = (text, options) => {
      try {
        return format(text, options);
      } catch ({ message }) {
        return message;
      }
    };
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...WORDS, ...odd), maxLength: 4 }), (text) =>
        assert.deepEqual(outcome(text), outcome(text, { parseMode: 'none' })),
      ),
      { ...RUNS, numRuns: 20_000 },
    );
  });

  it('holds for hostile texts of the greatest length', () => {
    for (const [parseMode, raw] of [
      ['HTML', '<b>'.repeat(10_922)],
      ['HTML', '<a>x'.repeat(4096) + '</a>'.repeat(4096)],
      ['MarkdownV2', '[x'.repeat(10_922) + ']'.repeat(10_922)],
      ['Markdown', '[x]'.repeat(10_922)],
      ...['.', '@', '?.', 'a.', '.@', 'a.b/('].map((unit) => ['', unit.repeat(32_768 / unit.length)]),
    ]) {
      assertSoundOrRefused(raw, { parseMode });
    }
  });
});
