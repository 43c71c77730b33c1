import { SECRET_MARK } from '../core/secrets.ts';
import { escapePattern } from '../core/wording.ts';
import type { TextTest } from './patterns.ts';

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const DAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?';

/** What tends to differ from one run to the next, and what to expect in its place. The first match wins. */
const VARYING: [found: string, expected: string][] = [
  [String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`, String.raw`[\w-]+`],
  [String.raw`\d{4}-\d\d-\d\dT[\d:.]{5,16}Z?`, String.raw`\S+`],
  [String.raw`\d{1,4}(?:-\d\d?-|/\d\d?/|\.\d\d?\.)\d{1,4}`, String.raw`[\d./-]+`],
  [String.raw`${DAY}(?:${MONTH} \d\d?|\d\d? ${MONTH})`, '.+'],
  [String.raw`\d\d?:\d\d(?::\d\d)?\s[AP]M`, String.raw`[\d:]+\s[AP]M`],
  [String.raw`\d\d?:\d\d(?::\d\d)?`, String.raw`[\d:]+`],
  [String.raw`\d{1,9}(?:\.\d{1,20})?(?= ?ms\b)`, String.raw`[\d.]+`],
  [String.raw`\d{1,9}\.\d{4,}`, String.raw`[\d.]+`],
  [String.raw`\d{4,}|(?<=#)\d+`, String.raw`\d+`],
  // Letters and digits mixed, as in a random id.
  [
    String.raw`(?=\w{0,64}\d[a-zA-Z])(?=\w{0,64}[a-zA-Z])\w{6,}|(?=\w{0,64}[a-zA-Z]\d)\w{6,}`,
    String.raw`\w+`,
  ],
];
const ANY = new RegExp(
  String.raw`(?<!\w)(?:${VARYING.map(([found]) => `(${found})`).join('|')})(?=ms\b|\W|$)`,
  'g',
);

const escape = (text: string) => escapePattern(text).replaceAll('\n', '\\n');

export const varyingPartsOf = (text: string) => text.match(ANY) ?? [];

/** The exact text, or a pattern if it has ids, dates, times or secrets in it. What a user typed does not vary. */
export function testFor(text: string, typed: Set<string>): TextTest {
  if (SECRET_MARK.test(text)) {
    const between = text.split(SECRET_MARK).map((part) => patternFor(part, typed));
    return { matches: `^${between.join('[^]+')}$` };
  }
  let [pattern, end] = ['', 0];
  for (const { 0: found, index, ...groups } of text.matchAll(ANY)) {
    if (typed.has(found)) continue;
    pattern += escape(text.slice(end, index)) + VARYING.find((_, at) => groups[at + 1] !== undefined)![1];
    end = index + found.length;
  }
  return end === 0 ? { equals: text } : { matches: `^${pattern}${escape(text.slice(end))}$` };
}

/** The same as a part of a pattern. */
export const patternFor = (text: string, typed: Set<string>) =>
  testFor(text, typed).matches?.slice(1, -1) ?? escape(text);
