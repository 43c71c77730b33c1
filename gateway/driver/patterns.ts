import { createContext, Script } from 'node:vm';
import { fail } from '../core/errors.ts';
import type { Message } from '../core/message.ts';

const MAX_MATCH_MS = 1000;
const BETWEEN_SLASHES = /^\/(.+)\/([imsuv]*)$/s;

/** All that is given must hold for one text. */
export interface TextTest {
  /** A part of it, or between slashes a pattern. */
  text?: string;
  equals?: string;
  matches?: string;
}

/** Without the flags that would make a test depend on the one before. */
const patternText = ({ source, flags }: RegExp) => `/${source}/${flags.replace(/[dgy]/g, '')}`;

function plainValue(value: unknown): unknown {
  if (value instanceof RegExp) return patternText(value);
  if (Array.isArray(value)) return value.map(plainValue);
  return value?.constructor === Object ? plainFields(value) : value;
}

/** A step's fields as a file can hold them. */
export const plainFields = (fields: object): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(fields)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, plainValue(value)]),
  );

export const isPattern = (text: string) => BETWEEN_SLASHES.test(text);

/** Takes it with or without slashes. Throws a SyntaxError. */
export function compilePattern(text: string): RegExp {
  const [, source = text, flags = ''] = BETWEEN_SLASHES.exec(text) ?? [];
  // Without the flag, \p{L} would match the text "p{L}".
  const needsUnicode = /\\[pPu]\{/.test(source) && !/[uv]/.test(flags);
  return new RegExp(source.normalize(), needsUnicode ? `${flags}u` : flags);
}

const search = new Script('pattern.test(text)');
let context: object | undefined;

/** The gateway shares this thread, so a pattern that backtracks without end is cut short. */
function matches(pattern: RegExp, text: string): boolean {
  context = Object.assign(context ?? createContext(), { pattern, text });
  try {
    return search.runInContext(context, { timeout: MAX_MATCH_MS });
  } catch {
    return fail(
      'scenario_invalid',
      `The pattern ${pattern} took over a second on one message.`,
      'Rewrite it without a repeat inside a repeat, such as (a+)+.',
    );
  }
}

/** What looks the same is the same: `Intl` puts no-break spaces in prices and times. */
export const fold = (text: string) => text.normalize().replace(/\p{Zs}/gu, ' ');

/** As it was sent, and as WhatsApp shows it: without the marks around *bold* and the like. */
export function readingsOf({ text, spans = [] }: Message): string[] {
  let [shown, end] = ['', 0];
  for (const { offset, length } of spans.filter(({ type }) => type === 'markup')) {
    shown += text.slice(end, offset);
    end = offset + length;
  }
  return end === 0 ? [text] : [text, shown + text.slice(end)];
}

/** A test of a text. It remembers its answers, since a wait asks again at each event. */
export function textTester({ text: part, equals, matches: pattern }: TextTest): (text: string) => boolean {
  const isLiteral = part !== undefined && !isPattern(part);
  const patterns = [isLiteral ? undefined : part, pattern].flatMap((each) =>
    each ? compilePattern(each) : [],
  );
  const test = (text: string) =>
    (!isLiteral || fold(text).includes(fold(part))) &&
    (equals === undefined || fold(text) === fold(equals)) &&
    patterns.every((each) => matches(each, text) || (fold(text) !== text && matches(each, fold(text))));
  const answers = new Map<string, boolean>();
  return (text) => answers.get(text) ?? answers.set(text, test(text.normalize())).get(text)!;
}

/** A test of a value, which must be all of `wanted` unless that is a pattern. */
export const wholeTextTester = (wanted: string) =>
  textTester(isPattern(wanted) ? { text: wanted } : { equals: wanted });
