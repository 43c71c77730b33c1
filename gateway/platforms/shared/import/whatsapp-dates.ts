import { refuse } from '../../../core/errors.ts';
import { digitsOf } from './digits.ts';
import type { DateOrder, ImportContext } from './importer.ts';

// The time at the start of each message of a WhatsApp export, which is in the phone's own format.

const DAY_MS = 86_400_000;

/** Marks of direction, which phones put around the parts of a date. */
export const MARKS = /[\u200E\u200F\u061C\u202A-\u202E\u2066-\u2069\uFEFF]/g;

const D = String.raw`\p{Nd}`;
const GAP = String.raw`[\s\u200E\u200F\u061C\u202A-\u202E\uFEFF]{0,4}`;
const WORDS = String.raw`[^\p{Nd}\[\]\n:]{0,24}?`;
const DATE = String.raw`(?<date>(?<a>${D}{1,4})${GAP}(?<sign>[-./年년])${GAP}(?<b>${D}{1,2})${GAP}[-./月월]${GAP}(?<c>${D}{1,4}))(?!${D})`;
const TIME = String.raw`(?<hour>${D}{1,2})(?:[:.]| h )(?<minute>${D}{2})(?:(?:[:.]| min )(?<second>${D}{2}))?(?!${D})`;
/** In Vietnam, the time comes first. */
const STAMPS = [
  [DATE, TIME],
  [TIME, DATE],
].map(
  ([first, second]) =>
    new RegExp(
      String.raw`^${GAP}(?<bracket>\[)?${GAP}${first}(?<before>${WORDS})${second}(?<after>${WORDS})(?<end>\]${GAP}|\s[-–—]\s|:\s)`,
      'u',
    ),
);

export interface Stamp {
  line: number;
  /** Android's dash, an iPhone's brackets, or the colon of older iPhones. */
  style: string;
  length: number;
  date: string;
  sign: string;
  parts: [number, number, number];
  hour: number;
  /** The time past the hour. */
  ms: number;
  /** Such as "pm", along with any word such as "at". */
  words: string;
}

const numberOf = (digits = '0') => Number(digitsOf(digits));

const foldWords = (words: string) => words.toLowerCase().replace(/[^\p{L}\p{M}]/gu, '');

export function readStamp(text: string, line: number): Stamp | undefined {
  const match = STAMPS[0]!.exec(text) ?? STAMPS[1]!.exec(text);
  if (!match) return undefined;
  const { bracket, date, sign, a, b, c, before, hour, minute, second, after, end } = match.groups!;
  if (Boolean(bracket) !== end!.startsWith(']')) return undefined;
  return {
    line,
    style: bracket ?? (end!.startsWith(':') ? ':' : '-'),
    length: match[0].length,
    date: date!.replace(MARKS, ''),
    sign: sign!,
    parts: [numberOf(a), numberOf(b), numberOf(c)],
    hour: numberOf(hour),
    ms: (numberOf(minute) * 60 + numberOf(second)) * 1000,
    words: foldWords(before! + after!),
  };
}

/** Those of WhatsApp's languages, the commonest first. */
const LOCALES =
  `en es pt id hi ar de fr it ru tr zh zh-TW ja ko nl pl uk fa he th vi ms fil bn ur mr ta te gu kn ml pa sw af sq az
  bg ca hr cs da et fi el hu ga kk lo lv lt mk nb ro sr sk sl sv uz`.split(/\s+/);

let periods: Map<string, Set<number>> | undefined;

/** The hours that each word for a part of the day stands for, such as "pm", "下午" or "abends". */
function periodsOfDay(): Map<string, Set<number>> {
  if (periods) return periods;
  periods = new Map();
  for (const dayPeriod of [undefined, 'short', 'long'] as const)
    for (const locale of LOCALES) {
      const format = new Intl.DateTimeFormat(locale, {
        hour: 'numeric',
        hour12: true,
        dayPeriod,
        timeZone: 'UTC',
      });
      const own = new Map<string, Set<number>>();
      for (let hour = 0; hour < 24; hour++) {
        const part = format
          .formatToParts(Date.UTC(2000, 0, 1, hour, 30))
          .find(({ type }) => type === 'dayPeriod');
        const word = foldWords(part?.value ?? '');
        own.set(word, (own.get(word) ?? new Set()).add(hour));
      }
      for (const [word, hours] of own) if (word && !periods.has(word)) periods.set(word, hours);
    }
  return periods;
}

/** Makes a reader of the hour from 0 to 23. */
function clockOf(stamps: Stamp[]): (stamp: Stamp) => number {
  if (stamps.some(({ hour }) => hour > 12) || stamps.every(({ words }) => !words)) return ({ hour }) => hour;
  if (stamps.every(({ words }) => /[ap]m$/.test(words)))
    return ({ hour, words }) => (hour % 12) + (words.endsWith('pm') ? 12 : 0);
  const known = new Map<string, Set<number> | undefined>();
  // The word may follow another, such as the "г." after a year.
  const lookUp = (words: string) =>
    Array.from(words, (_, start) => words.slice(start))
      .filter((word) => word === words || word.length > 1)
      .map((word) => periodsOfDay().get(word))
      .find(Boolean);
  return ({ hour, words }) => {
    if (!known.has(words)) known.set(words, lookUp(words));
    return [hour % 12, (hour % 12) + 12].find((each) => known.get(words)?.has(each)) ?? hour;
  };
}

/** The start of its day, or NaN if there is no such date. Other calendars than the Gregorian have up to 31 days too. */
function dayOf({ parts }: Stamp, order: DateOrder): number {
  const [day, month, year] = Array.from('dmy', (part) => parts[order.indexOf(part)]!) as [
    number,
    number,
    number,
  ];
  const isValid = day >= 1 && day <= 31 && month >= 1 && month <= 12;
  return isValid ? Date.UTC(year < 100 ? 2000 + year : year, month - 1, day) : NaN;
}

const gapsOf = (days: number[]) => days.slice(1).map((day, index) => day - days[index]!);

function readingOf(stamps: Stamp[], order: DateOrder) {
  const days = stamps.map((stamp) => dayOf(stamp, order));
  const gaps = gapsOf(days);
  const backwards = gaps.filter((gap) => gap < -DAY_MS).length;
  return { order, gaps, backwards, span: Math.abs(days.at(-1)! - days[0]!) };
}

/** Whether the year comes first. 26/03/14 and 26/04/20 are taken to be five weeks apart, and not six years. */
function hasYearFirst(stamps: Stamp[], { notes }: ImportContext): boolean {
  const [{ parts, date, line }] = stamps as [Stamp];
  if (parts[0] > 31) return true;
  // No export is from 2012 or before, and from 13 on the first part is no month.
  if (parts[0] <= 12) return false;
  const readings = [readingOf(stamps, 'dmy'), readingOf(stamps, 'ymd')];
  if (readings.some(({ gaps, span }) => [span, ...gaps].some(Number.isNaN))) return false;
  const [best, rival] = readings.toSorted((a, b) => a.backwards - b.backwards || a.span - b.span);
  if (best!.backwards === rival!.backwards && best!.gaps.some((gap, index) => gap !== rival!.gaps[index])) {
    const ambiguous = `The date ${date} on line ${line} is ambiguous: its day or its year may come first`;
    if (rival!.span - best!.span < 300 * DAY_MS)
      refuse(`${ambiguous}.`, 'Give --dates dmy for the day, or --dates ymd for the year.');
    if (best!.order === 'ymd' || best!.span >= 30 * DAY_MS)
      notes.choices.push(
        `${ambiguous}. It is read as ${best!.order}, which makes the chat much shorter. If that is wrong, give --dates ${rival!.order}.`,
      );
  }
  return best!.order === 'ymd';
}

/** The one order in which all dates exist and follow each other. */
function orderOf(stamps: Stamp[], context: ImportContext): DateOrder {
  const { dates, notes } = context;
  const [first] = stamps as [Stamp];
  const misfitOf = (order: DateOrder) => stamps.find((stamp) => Number.isNaN(dayOf(stamp, order)));
  const isYearFirst = !dates && hasYearFirst(stamps, context);
  // No country writes the month first with dots.
  const usual: DateOrder[] = isYearFirst ? ['ymd'] : first.sign === '.' ? ['dmy'] : ['dmy', 'mdy'];
  const [tried, fallbacks]: DateOrder[][] = dates ? [[dates], []] : [usual, ['mdy', 'dmy', 'ymd']];
  const fitting = tried!.filter((order) => !misfitOf(order));
  if (fitting.length === 0) {
    const other = fallbacks!.find((order) => !misfitOf(order));
    if (other) return other;
    const { date, line } = misfitOf(tried![0]!)!;
    refuse(
      `Line ${line} has the date ${date}, which does not exist in the order ${tried![0]}.`,
      'Give the right order with --dates dmy, mdy or ymd, or export the chat again.',
    );
  }
  const readings = fitting.map((order) => readingOf(stamps, order));
  const [best, rival] = readings.toSorted((a, b) => a.backwards - b.backwards);
  if (rival?.backwards !== best!.backwards) return best!.order;
  const ambiguous = ({ date, line }: Stamp) =>
    `The date ${date} on line ${line} is ambiguous: its day or its month may come first`;
  const differsAt = best!.gaps.findIndex((gap, index) => gap !== rival.gaps[index]);
  if (differsAt >= 0)
    refuse(
      `${ambiguous(stamps.slice(differsAt).find(({ parts: [a, b] }) => a !== b) ?? first)}.`,
      'Give --dates dmy for the day, or --dates mdy for the month.',
    );
  notes.choices.push(`${ambiguous(first)}. The gaps are the same either way, so --dates is not needed.`);
  return best!.order;
}

/** The time of each, as if the phone were on UTC. Only the gaps between them are used. */
export function timesOf(stamps: Stamp[], context: ImportContext): number[] {
  const [order, hourOf] = [orderOf(stamps, context), clockOf(stamps)];
  return stamps.map((stamp) => dayOf(stamp, order) + hourOf(stamp) * 3_600_000 + stamp.ms);
}
