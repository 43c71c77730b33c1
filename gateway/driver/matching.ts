import prettyMs from 'pretty-ms';
import { parseDuration } from '../core/duration.ts';
import type { Message } from '../core/message.ts';
import { isSeenIn, keysOf, type Chat, type ChatLog, type Output } from './chat-log.ts';
import {
  buttonsTester,
  formattingTester,
  showWanted,
  type WantedButton,
  type WantedStyle,
} from './details.ts';
import { isPattern, readingsOf, textTester, type TextTest } from './patterns.ts';
import { Unmet, type Patience, type Waiter } from './waiter.ts';
import { quote } from './wording.ts';

// How an expectation is held against what the bot has sent, and how its failure is told.

interface Expect extends TextTest, Patience {
  count?: number;
  atLeast?: number;
  atMost?: number;
  not?: string;
  toast?: string;
  buttons?: WantedButton[];
  formatting?: WantedStyle[];
  media?: string;
  early?: boolean;
}

const CAME_EARLY = 'One came before the last action: expect it there, or add "early: true".';
const SHOWN_ITEMS = 20;
/** A few too many can be placeholders that the bot will delete. This many is a bot that will not stop. */
const RUNAWAY_SURPLUS = 10;

/** What an expectation is about: a chat's window, or a transcript. */
export interface Subject<Item> {
  noun: [one: string, many: string];
  place: string;
  /** Each item once, as it is now. */
  read(): Item[] | Promise<Item[]>;
  /** Also what items said before they were edited. */
  readVersions(): Item[] | Promise<Item[]>;
  /** What a step would have seen, had it come before the last action. */
  missed(): Item[];
  passes(item: Item): boolean;
  /** The ways in which it can be read. A failure shows the first. */
  textsOf(item: Item): string[];
  show(item: Item): string;
  /** A sentence on how these items, none of which passes, fall short. */
  explain?(items: Item[]): string;
}

const listOf = (lines: string[]) => (lines.length > 0 ? lines.slice(-SHOWN_ITEMS).join('\n') : '(nothing)');

export const hasTests = ({ text, equals, matches, buttons, formatting, media, toast }: Expect) =>
  [text, equals, matches, buttons, formatting, media, toast].some((test) => test !== undefined);
export const hasCounts = ({ count, atLeast, atMost }: Expect) => (count ?? atLeast ?? atMost) !== undefined;

export function outputTester(step: Expect, chat: Chat): (output: Output) => boolean {
  const [textPasses, toastPasses] = [textTester(step), textTester({ text: step.toast })];
  const hasButtons = step.buttons && buttonsTester(step.buttons, () => keysOf(chat));
  const hasFormatting = step.formatting && formattingTester(step.formatting);
  return ({ message, toast }) =>
    message
      ? step.toast === undefined &&
        isSeenIn(chat)({ message }) &&
        readingsOf(message).some(textPasses) &&
        (step.media === undefined || step.media === message.media?.kind) &&
        (hasButtons?.(message) ?? true) &&
        (hasFormatting?.(message) ?? true)
      : step.toast !== undefined && toastPasses(toast);
}

/** Waits for enough items, and where there is an upper bound, for the bot to finish. Gives those that pass. */
export async function requireCount<Item>(
  waiter: Waiter,
  step: Expect,
  subject: Subject<Item>,
): Promise<Item[]> {
  const [least, most] = [step.count ?? step.atLeast ?? (hasCounts(step) ? 0 : 1), step.count ?? step.atMost];
  const passing = async () => (await subject.read()).filter(subject.passes);
  const until = async () => (await passing()).length >= least;
  const arrival = await waiter.forOutput(until, step);
  const isRunaway = async () => (await passing()).length >= most! + RUNAWAY_SURPLUS;
  const ending = arrival === 'met' && most !== undefined ? await waiter.forEnd(isRunaway, step) : arrival;
  const found = await passing();
  const isRight = found.length >= least && found.length <= (most ?? Infinity);
  if (isRight && (ending === 'met' || ending === 'finished')) return found;

  const expected = `${showCounts(step, subject.noun)}${showTests(step)}`;
  const tally = `there ${found.length === 1 ? 'was' : 'were'} ${found.length}`;
  const isTold = isRight || ending === 'crashed' || (found.length === 0 && arrival !== 'met');
  const why = !isTold
    ? tally
    : arrival === 'met'
      ? waiter.explainUnfinished(ending, step)
      : waiter.explain(ending, step);
  const all = await subject.read();
  const sentences = [
    `Expected ${expected} ${subject.place}, but ${why}.`,
    found.length === 0 && least > 0 && all.length > 0 && subject.explain?.(all),
    found.length < least && subject.missed().some(subject.passes) && CAME_EARLY,
  ];
  throw new Unmet(sentences.filter(Boolean).join(' '), expected, listOf(all.map(subject.show)));
}

/** Waits for the bot to finish, and fails as soon as `find` gives anything. */
export async function requireNone(
  waiter: Waiter,
  step: Expect,
  expected: string,
  place: string,
  find: () => Promise<string[]>,
) {
  const ending = await waiter.forEnd(async () => (await find()).length > 0, step);
  if (ending === 'finished') return;
  const found = await find();
  const why = ending === 'met' ? `there was ${found[0]}` : waiter.explainUnfinished(ending, step);
  throw new Unmet(`Expected ${expected} ${place}, but ${why}.`, expected, listOf(found));
}

export async function requireAbsent<Item>(
  waiter: Waiter,
  step: Expect,
  subject: Subject<Item>,
): Promise<void> {
  if (step.not === undefined) return;
  const holds = textTester({ text: step.not });
  const find = async () =>
    (await subject.readVersions()).filter((item) => subject.textsOf(item).some(holds)).map(subject.show);
  await requireNone(waiter, step, `no ${subject.noun[0]} that ${showPart(step.not)}`, subject.place, find);
}

export async function requireNext(
  waiter: Waiter,
  step: Expect,
  log: ChatLog,
  subject: Subject<Output>,
): Promise<Output[]> {
  const expected = `a ${subject.noun[0]}${showTests(step)}`;
  const claim = [expected, step.text, step.equals].join('\n');
  let found: Output | undefined;
  const until = () => (found = log.take(claim, subject.passes, step.early));
  const ending = await waiter.forOutput(until, step);
  if (found) return [found];

  const outputs = log.unmatched();
  const last = outputs.at(-1);
  const why = [
    `${waiter.explain(ending, step)}.`,
    last && `Its last was ${subject.show(last)}.`,
    subject.missed().some(subject.passes) && CAME_EARLY,
  ]
    .filter(Boolean)
    .join(' ');
  // Plain text against plain text makes a diff that can be read.
  const text = step.equals ?? step.text;
  const isPlain = text !== undefined && !step.buttons && !step.formatting && !step.media;
  const actual = listOf(
    outputs.map((output) => (isPlain ? subject.textsOf(output)[0]! : subject.show(output))),
  );
  throw new Unmet(`Expected ${expected} ${subject.place}, but ${why}`, isPlain ? text : expected, actual);
}

export function requireLate(actedAt: number, notBefore: string, message: Message, { seenAt }: ChatLog): void {
  const elapsedMs = Math.max(0, seenAt.get(message)! - actedAt);
  if (elapsedMs >= parseDuration(notBefore)!) return;
  const [expected, actual] = [`no sooner than ${notBefore}`, `after ${prettyMs(elapsedMs)}`];
  throw new Unmet(`Expected ${quote(message.text)} ${expected}, but it came ${actual}.`, expected, actual);
}

const showPart = (part: string) => (isPattern(part) ? `matches ${part}` : `holds ${quote(part)}`);

/** Such as ` that holds "Hello" and has the button "Yes"`, or nothing. */
function showTests({ text, equals, matches, toast, buttons, formatting, media }: Expect): string {
  const [labels, styles] = [buttons, formatting].map((wanted) => wanted?.map(showWanted).join(', '));
  const tests = [
    ...[text, toast].map((part) => part && showPart(part)),
    equals && `is ${quote(equals)}`,
    matches && `matches ${matches}`,
    media && `is of the kind ${media}`,
    buttons && (labels ? `has the buttons ${labels}` : 'has no buttons'),
    formatting && (styles ? `has the formatting ${styles}` : 'has no formatting'),
  ].filter(Boolean);
  return tests.length > 0 ? ` that ${tests.join(' and ')}` : '';
}

function showCounts({ count, atLeast, atMost }: Expect, [one, many]: [string, string]): string {
  const bounds = [
    count !== undefined && `exactly ${count}`,
    atLeast !== undefined && `at least ${atLeast}`,
    atMost !== undefined && `at most ${atMost}`,
  ].filter(Boolean);
  return bounds.length > 0
    ? `${bounds.join(' and ')} ${(count ?? atMost ?? atLeast) === 1 ? one : many}`
    : `a ${one}`;
}
