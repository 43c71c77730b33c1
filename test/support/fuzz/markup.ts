import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { findWhatsAppSpans } from '../../../gateway/platforms/shared/whatsapp-text.ts';
import { TelegramError } from '../../../gateway/platforms/telegram/errors.ts';
import { format } from '../../gateway/platforms/telegram/formatting/tables.ts';

const TOKENS = [
  ...`* _ __ ~ || \` \`\`\` [ ] ( ) ![ ]( > **> \\ < </ /> & &# &#x ; = " ' a é 🙂 \ud83d \u202e \0 0 99999999999 . : @ # $ /
    <b> </b> <i> </i> <a </a> href= <pre> </pre> <code </code> class="language- <span class="tg-spoiler"> </span>
    <blockquote expandable> </blockquote> <tg-emoji emoji-id= </tg-emoji> <tg-time unix= format= </tg-time>
    http:// a.com tg://user?id=7 tg://emoji?id=1 tg://time?unix=1 &lt; %`.split(/\s+/),
  ' ',
  '\n',
  '\r',
];

const soup = fc.string({ unit: fc.constantFrom(...TOKENS), maxLength: 14, size: 'max' });
/** Some are repeated up to the greatest length, where a parser that backtracks would hang. */
const text = fc.oneof(
  { arbitrary: soup, weight: 200 },
  fc
    .string({ unit: fc.constantFrom(...TOKENS), minLength: 1, maxLength: 3 })
    .map((unit) => ''.padEnd(32_000, unit)),
);

function assertWithin(plain, spans) {
  for (const { offset, length } of spans)
    assert.ok(offset >= 0 && length > 0 && offset + length <= plain.length);
}

/** Any text gives spans that lie within it, or on Telegram a 400. */
export function fuzzMarkup(runs) {
  const property = fc.property(text, (raw) => {
    assertWithin(raw, findWhatsAppSpans(raw));
    for (const parseMode of ['', 'HTML', 'Markdown', 'MarkdownV2']) {
      try {
        const formatted = format(raw, { parseMode });
        assertWithin(formatted.text, formatted.entities);
      } catch (error) {
        if (!(error instanceof TelegramError && error.status === 400)) throw error;
      }
    }
  });
  fc.assert(property, { ...runs, unbiased: true });
}
