import { stripVTControlCharacters } from 'node:util';
import type { Native } from '../../core/content.ts';
import { refuse } from '../../core/errors.ts';
import { nestsTooDeeply } from '../../core/limits.ts';
import { LOG_IMPORTERS } from '../../platforms/importers.ts';
import type {
  Conversation,
  ImportContext,
  Logged,
  LogImporter,
} from '../../platforms/shared/import/importer.ts';
import { isMapping, isReadable, mapMappings } from '../../core/json.ts';
import { CUT, readLiteral, STRING } from './literals.ts';

// Finds the payloads in a log, whatever a logger has put around them.

/** How deep a payload may lie in texts within texts, or in brackets that are no value. */
const MAX_LAYERS = 4;
/** A payload nests about ten deep, and a scenario takes little more. */
const MAX_DEPTH = 20;
const OPENS_VALUE = /\{\s*\\*["'\w]/;
/** A field that every payload has one of. Whatever has none is not parsed. */
const WORTH_READING = /update_id|message_id|chat_instance|entry|wamid|messaging_product/;

const CUT_SHORT = 'Left out: payloads of which the logger printed parts as [Object] or [Array]';
const DAMAGED = 'Left out: payloads that are cut short or damaged';
const LOG_JSON =
  'Log each payload whole, as JSON: with JSON.stringify in Node, and json.dumps or to_json() in Python.';

interface Stretch {
  start: number;
  end: number;
}

/** The outermost closed brackets, and the quoted texts outside them, in one pass. One that never closes hides nothing. */
function stretchesIn(text: string): Stretch[] {
  const token = /\b(?:Update|Message|CallbackQuery)\(|[{}()]|(?<![\w\\])b?["'`]/g;
  const string = new RegExp(STRING, 'y');
  const stretches: Stretch[] = [];
  const open: { start: number; closer: string }[] = [];
  for (let match; (match = token.exec(text));) {
    const [{ 0: sign, index: start }, top] = [match, open.at(-1)];
    if (/["'`]/.test(sign)) {
      string.lastIndex = token.lastIndex - 1;
      const [quoted] = string.exec(text) ?? [];
      // In a log's own words, a quote may be an apostrophe, or may stand before a payload that is not escaped.
      const holdsValue = quoted !== undefined && OPENS_VALUE.test(quoted) && quoted.lastIndexOf('}') > 0;
      if (holdsValue) stretches.push({ start, end: string.lastIndex });
      if (holdsValue || (quoted && top)) token.lastIndex = string.lastIndex;
    } else if (sign === top?.closer) {
      while ((stretches.at(-1)?.start ?? -1) > top.start) stretches.pop();
      stretches.push({ start: open.pop()!.start, end: start + 1 });
    } else if (sign === '{') open.push({ start, closer: '}' });
    else if (sign.length > 1 || (sign === '(' && top?.closer === ')')) open.push({ start, closer: ')' });
  }
  return stretches;
}

/** A process manager starts every line with the same prefix, and the closing brace stands right after it. */
function withoutPrefixes(source: string): string {
  const width = source.length - source.lastIndexOf('\n') - 2;
  return source.replace(/\n(.*)/g, (_, line: string) => `\n${line.slice(width)}`);
}

function readStretch(source: string): unknown {
  if (!source.startsWith('b'))
    return readLiteral(source) ?? (source.includes('\n') ? readLiteral(withoutPrefixes(source)) : undefined);
  const bytes = readLiteral(source.slice(1));
  return typeof bytes === 'string' ? Buffer.from(bytes, 'latin1').toString() : undefined;
}

interface Found {
  importer: LogImporter;
  payload: Native;
  isWhole: boolean;
}

function payloadsInValue(value: unknown, layer: number): Found[] {
  if (typeof value === 'string') return payloadsInText(value, layer + 1).flatMap(({ found }) => found);
  if (Array.isArray(value)) return value.flatMap((item) => payloadsInValue(item, layer));
  if (!isMapping(value)) return [];
  for (const form of ['whole', 'around'] as const)
    for (const importer of LOG_IMPORTERS) {
      const payload = importer[form](value);
      if (payload) return [{ importer, payload, isWhole: form === 'whole' }];
    }
  return payloadsInValue(Object.values(value), layer);
}

const isPlainField = (value: unknown) =>
  typeof value === 'string' ? value !== CUT && !WORTH_READING.test(value) : typeof value !== 'object';

function payloadsInText(text: string, layer = 0): (Stretch & { found: Found[] })[] {
  if (layer > MAX_LAYERS || !WORTH_READING.test(text)) return [];
  return stretchesIn(text).flatMap(({ start, end }) => {
    const source = text.slice(start, end);
    if (!WORTH_READING.test(source)) return [];
    const value = readStretch(source);
    const found = isReadable(value) ? payloadsInValue(value, layer) : [];
    if (found.length > 0) return [{ start, end, found }];
    // A logger's own record may name an update's id. It holds no payload, and is not damaged either.
    if (isMapping(value) && Object.values(value).every(isPlainField)) return [{ start, end, found }];
    if (typeof value === 'object') return [];
    return payloadsInText(source.slice(1, -1), layer + 1).map((inner) => ({
      ...inner,
      start: start + 1 + inner.start,
      end: start + 1 + inner.end,
    }));
  });
}

/** Gives the line of each position, for positions that only rise. */
function lineCounter(text: string): (position: number) => number {
  let [line, nextBreak] = [1, text.indexOf('\n')];
  return (position) => {
    for (; nextBreak >= 0 && nextBreak < position; line++) nextBreak = text.indexOf('\n', nextBreak + 1);
    return line;
  };
}

/** The lines on which a payload starts that is in none of these stretches. */
function damagedLines(text: string, read: Stretch[]): number[] {
  const signs = new RegExp(LOG_IMPORTERS.map(({ sign }) => sign.source).join('|'), 'g');
  const [lineAt, lines] = [lineCounter(text), new Set<number>()];
  let next = 0;
  for (const { index, 0: sign } of text.matchAll(signs)) {
    while ((read[next]?.end ?? Infinity) <= index) next++;
    if (index + sign.length <= (read[next]?.start ?? Infinity)) lines.add(lineAt(index));
  }
  return [...lines];
}

const inOneOrder = (fields: Native) =>
  Object.fromEntries(Object.entries(fields).toSorted(([a], [b]) => (a < b ? -1 : 1)));

/** Gives undefined for a text that has no sign of a payload. */
export function readLog(given: string, context: ImportContext): Conversation | undefined {
  const { notes } = context;
  const text = stripVTControlCharacters(given).replace(/\r\n?/g, '\n');
  const stretches = payloadsInText(text);
  const damaged = damagedLines(text, stretches);
  const lineAt = lineCounter(text);
  const all = stretches.flatMap(({ start, found }) =>
    found.map((each) => ({ ...each, line: lineAt(start) })),
  );
  // Beside a whole payload, or what is left of one, a message is a part of that or an answer to a call.
  const found =
    damaged.length > 0 || all.some(({ isWhole }) => isWhole) ? all.filter(({ isWhole }) => isWhole) : all;
  if (found.length === 0)
    return damaged.length > 0
      ? refuse(
          `The payload on line ${damaged[0]} is cut short or damaged, and the log has no other.`,
          LOG_JSON,
        )
      : undefined;
  if (!found[0]!.isWhole)
    notes.choices.push('The log has no whole payloads, so only its messages and presses are read.');
  for (const line of damaged) notes.add(DAMAGED, line);

  const { importer } = found[0]!;
  const seen = new Set<string>();
  const log = found.flatMap(({ line, ...each }): Logged[] => {
    const payload = importer.mend?.(each.payload) ?? each.payload;
    const json = JSON.stringify(mapMappings(payload, inOneOrder));
    const reason =
      (each.importer !== importer && 'Left out: payloads of another platform than the first') ||
      (json.includes(JSON.stringify(CUT)) && CUT_SHORT) ||
      (nestsTooDeeply(payload, MAX_DEPTH) && DAMAGED) ||
      (seen.size === seen.add(json).size &&
        'Left out: payloads that were logged again. To deliver one twice, add "redeliver"');
    if (reason) notes.add(reason, line);
    return reason ? [] : [{ payload, line }];
  });
  if (log.length === 0)
    refuse(
      `The payload on line ${found[0]!.line} is not whole: console.log prints its inner parts as [Object] or [Array].`,
      LOG_JSON,
    );
  return importer.read(log, context);
}
