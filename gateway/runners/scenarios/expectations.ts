import prettyMs from 'pretty-ms';
import { parseDuration } from '../../core/duration.ts';
import { describeMessage } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import type { ChatLog, Output } from './chat-log.ts';
import { fold, readingsOf, textTester } from './patterns.ts';
import { Unmet, type Stage } from './stage.ts';
import type { Expect, StepFields } from './steps.ts';
import { labelsOf, quote, showCounts, showOutput, showPart, showTests } from './wording.ts';

const CAME_EARLY = 'One came before the last action: expect it there, or add "early: true".';
const SHOWN_ITEMS = 20;
/** A few too many can be placeholders that the bot will delete. This many is a bot that will not stop. */
const RUNAWAY_SURPLUS = 10;

/** What an expectation is about: a chat's window, or a transcript. */
interface Subject<Item> {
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
}

const listOf = (lines: string[]) => (lines.length > 0 ? lines.slice(-SHOWN_ITEMS).join('\n') : '(nothing)');

const hasTests = ({ text, equals, matches, buttons, media, toast }: Expect) =>
  [text, equals, matches, buttons, media, toast].some((test) => test !== undefined);
const hasCounts = ({ count, atLeast, atMost }: Expect) => (count ?? atLeast ?? atMost) !== undefined;

export const keysOf = ({ keyboard }: ChatLog) => keyboard?.rows.flat().map(({ text }) => text) ?? [];

function outputTester(step: Expect, log: ChatLog): (output: Output) => boolean {
  const [textPasses, toastPasses] = [textTester(step), textTester({ text: step.toast })];
  function hasButtons(message: Message, wanted: string[]): boolean {
    if (wanted.length === 0) return labelsOf(message).length === 0;
    const labels = [...labelsOf(message), ...keysOf(log)].map(fold);
    return wanted.every((label) => labels.includes(fold(label)));
  }
  return ({ message, toast }) =>
    message
      ? step.toast === undefined &&
        readingsOf(message).some(textPasses) &&
        (step.media === undefined || step.media === message.media?.kind) &&
        (step.buttons === undefined || hasButtons(message, step.buttons))
      : step.toast !== undefined && toastPasses(toast);
}

/** Waits for enough items, and where there is an upper bound, for the bot to finish. Gives those that pass. */
async function requireCount<Item>(stage: Stage, step: Expect, subject: Subject<Item>): Promise<Item[]> {
  const [least, most] = [step.count ?? step.atLeast ?? (hasCounts(step) ? 0 : 1), step.count ?? step.atMost];
  const passing = async () => (await subject.read()).filter(subject.passes);
  const until = async () => (await passing()).length >= least;
  const arrival = await stage.watch.wait({ until, isForOutput: true, timeoutMs: stage.timeoutMs(step) });
  const isRunaway = async () => (await passing()).length >= most! + RUNAWAY_SURPLUS;
  const ending =
    arrival === 'met' && most !== undefined
      ? await stage.watch.wait({ until: isRunaway, ...stage.finishing(step) })
      : arrival;
  const found = await passing();
  const isRight = found.length >= least && found.length <= (most ?? Infinity);
  if (isRight && (ending === 'met' || ending === 'finished')) return found;

  const expected = `${showCounts(step, subject.noun)}${showTests(step)}`;
  const tally = `there ${found.length === 1 ? 'was' : 'were'} ${found.length}`;
  const isTold = isRight || ending === 'crashed' || (found.length === 0 && arrival !== 'met');
  const why = !isTold
    ? tally
    : arrival === 'met'
      ? stage.explainUnfinished(ending, step)
      : stage.explain(ending, step);
  const hint = found.length < least && subject.missed().some(subject.passes) ? ` ${CAME_EARLY}` : '';
  throw new Unmet(
    `Expected ${expected} ${subject.place}, but ${why}.${hint}`,
    expected,
    listOf((await subject.read()).map(subject.show)),
  );
}

/** Waits for the bot to finish, and fails as soon as `find` gives anything. */
async function requireNone(
  stage: Stage,
  step: Expect,
  expected: string,
  place: string,
  find: () => Promise<string[]>,
) {
  const ending = await stage.watch.wait({
    until: async () => (await find()).length > 0,
    ...stage.finishing(step),
  });
  if (ending === 'finished') return;
  const found = await find();
  const why = ending === 'met' ? `there was ${found[0]}` : stage.explainUnfinished(ending, step);
  throw new Unmet(`Expected ${expected} ${place}, but ${why}.`, expected, listOf(found));
}

async function requireAbsent<Item>(stage: Stage, step: Expect, subject: Subject<Item>): Promise<void> {
  if (step.not === undefined) return;
  const holds = textTester({ text: step.not });
  const find = async () =>
    (await subject.readVersions()).filter((item) => subject.textsOf(item).some(holds)).map(subject.show);
  await requireNone(stage, step, `no ${subject.noun[0]} that ${showPart(step.not)}`, subject.place, find);
}

async function requireNext(
  stage: Stage,
  step: Expect,
  log: ChatLog,
  subject: Subject<Output>,
): Promise<Output[]> {
  const expected = `a ${subject.noun[0]}${showTests(step)}`;
  const claim = [expected, step.text, step.equals].join('\n');
  let found: Output | undefined;
  const until = () => (found = log.take(claim, subject.passes, step.early));
  const ending = await stage.watch.wait({ until, isForOutput: true, timeoutMs: stage.timeoutMs(step) });
  if (found) return [found];

  const outputs = log.unmatched();
  const last = outputs.at(-1);
  const why = [
    `${stage.explain(ending, step)}.`,
    last && `Its last was ${showOutput(last)}.`,
    subject.missed().some(subject.passes) && CAME_EARLY,
  ]
    .filter(Boolean)
    .join(' ');
  // Plain text against plain text makes a diff that can be read.
  const text = step.equals ?? step.text;
  const isPlain = typeof text === 'string' && !step.buttons && !step.media;
  const actual = listOf(
    outputs.map((output) => (isPlain ? subject.textsOf(output)[0]! : showOutput(output))),
  );
  throw new Unmet(`Expected ${expected} ${subject.place}, but ${why}`, isPlain ? text : expected, actual);
}

function requireLate({ actedAt }: Stage, notBefore: string, message: Message, { seenAt }: ChatLog): void {
  const elapsedMs = Math.max(0, seenAt.get(message)! - actedAt);
  if (elapsedMs >= parseDuration(notBefore)!) return;
  const [expected, actual] = [`no sooner than ${notBefore}`, `after ${prettyMs(elapsedMs)}`];
  throw new Unmet(`Expected ${quote(message.text)} ${expected}, but it came ${actual}.`, expected, actual);
}

export type Expectation = Extract<keyof StepFields, `expect${string}` | `wait${string}`>;

export const EXPECTATIONS: {
  [Name in Expectation]: (stage: Stage, step: StepFields[Name]) => Promise<Message[] | void>;
} = {
  async expect(stage, step) {
    const { log, name } = await stage.chatToJudge(step);
    const subject: Subject<Output> = {
      noun: step.toast === undefined ? ['message', 'messages'] : ['notice', 'notices'],
      place: `to ${name}`,
      read: () => log.latest(step.early),
      readVersions: () => log.outputs(step.early),
      missed: () => (step.early ? [] : log.missed()),
      passes: outputTester(step, log),
      textsOf: ({ message, toast }) =>
        message ? [describeMessage(message), ...readingsOf(message)] : [toast],
      show: showOutput,
    };
    let found: Output[] = [];
    if (hasCounts(step)) found = await requireCount(stage, step, subject);
    else if (hasTests(step) || step.notBefore) found = await requireNext(stage, step, log, subject);
    const met = found[0]?.message;
    if (step.notBefore && met) {
      // A message that was edited is as early as its first version that passes.
      const first = log
        .outputs(step.early)
        .find((output) => output.message?.id === met.id && subject.passes(output));
      requireLate(stage, step.notBefore, first?.message ?? met, log);
    }
    await requireAbsent(stage, step, subject);
    if (hasCounts(step))
      log.onCounted(step.atLeast && step.atMost === undefined ? found[step.atLeast - 1] : undefined);
    log.onJudged();
    return found.flatMap(({ message }) => message ?? []);
  },

  async 'expect silence'(stage, step) {
    const { log, name } = await stage.chatToJudge(step);
    await requireNone(stage, step, 'silence', `towards ${name}`, async () => log.news().map(showOutput));
    log.onCounted();
    log.onJudged();
  },

  async 'expect transcript'(stage, step) {
    const key = stage.user(step.as ?? stage.current?.user);
    const query = { key, roles: step.role, limit: stage.options.cast.config.transcripts.maxPerUser };
    const read = async () => (await stage.client('readTranscript', query)).entries;
    const passes = textTester(step);
    const subject: Subject<{ role: string; text: string }> = {
      noun: ['line', 'lines'],
      place: `in ${key}’s transcript`,
      read,
      readVersions: read,
      missed: () => [],
      passes: ({ text }) => passes(text),
      textsOf: ({ text }) => [text],
      show: ({ role, text }) => `${quote(text)} (${role})`,
    };
    if (hasCounts(step) || hasTests(step)) await requireCount(stage, step, subject);
    await requireAbsent(stage, step, subject);
  },

  async 'expect running'(stage, step) {
    const ending = await stage.watch.wait(stage.finishing(step));
    if (ending === 'finished' && stage.watch.state === 'running') return;
    const why = stage.explainUnfinished(ending, step);
    throw new Unmet(`Expected ${stage.bot} to finish and keep running, but ${why}.`, 'running', why);
  },

  async 'expect exit'(stage, step) {
    const { watch } = stage;
    const until = () => watch.crashes.shift() ?? watch.state === 'stopped';
    if ((await watch.wait({ until, timeoutMs: stage.timeoutMs(step) })) === 'met') return;
    throw new Unmet(`Expected ${stage.bot} to exit, but it is still running.`, 'an exit', 'running');
  },

  async 'wait until hit'(stage, step) {
    const { watch } = stage;
    await watch.wait({ until: () => watch.wasRefused, timeoutMs: stage.timeoutMs(step) });
    watch.wasRefused = false;
  },

  async 'wait until held'(stage, step) {
    const until = () => stage.watch.faults.some(({ held }) => held > 0);
    const ending = await stage.watch.wait({ until, isForOutput: true, timeoutMs: stage.timeoutMs(step) });
    if (ending === 'met') return;
    throw new Unmet(
      `Expected a call to hold, but ${stage.explain(ending, step)}.`,
      'a held call',
      '(nothing)',
    );
  },
};
