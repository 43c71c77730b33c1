import { z } from 'zod';
import { Media } from '../core/content.ts';
import { describeMessage } from '../core/message-text.ts';
import { TranscriptRole } from '../core/model.ts';
import { isSeenIn, type Chat, type Output } from '../driver/chat-log.ts';
import { FOUND_SPANS, showDetails, STYLES } from '../driver/details.ts';
import {
  hasCounts,
  hasTests,
  outputTester,
  requireAbsent,
  requireCount,
  requireLate,
  requireNext,
  requireNone,
  type Subject,
} from '../driver/matching.ts';
import { readingsOf, textTester } from '../driver/patterns.ts';
import { hasEffect } from '../driver/symptoms.ts';
import { Unmet, type Patience } from '../driver/waiter.ts';
import { quote, showOutput } from '../driver/wording.ts';
import { defineAction, expectation, type StepContext } from './action.ts';
import {
  as,
  counts,
  COUNTS_DISAGREE,
  fields,
  given,
  hasOneCount,
  mistake,
  Part,
  patience,
  Pattern,
  Text,
  Wait,
  where,
} from './fields.ts';

const tests = {
  text: Part.optional().describe('It holds this text. Text between slashes is a pattern.'),
  equals: Text.optional().describe('It is exactly this text.'),
  matches: Pattern.optional().describe('It matches this regular expression.'),
  not: Part.optional().describe('None holds this text, once the bot has finished.'),
  ...counts,
};

const Whole = Part.optional().describe('All of it, or between slashes a pattern.');

const WantedButton = z.union([
  Text,
  z
    .strictObject({ text: Whole, url: Whole, data: Whole })
    .refine(
      (button) => given(button, 'text', 'url', 'data').length > 0,
      mistake('names no button', 'Give it a "text", a "url" or "data".'),
    ),
]);

const SpanType = z.enum([...STYLES, ...FOUND_SPANS]);
const WantedStyle = z.strictObject({ type: SpanType, text: Whole, url: Whole, language: Whole });

/** A bot that says nothing would pass any `not`, so it must first react to what a user has just done in the chat. */
async function requireAnswer(chat: Chat, step: Patience, { exchanges, waiter }: StepContext): Promise<void> {
  const exchange = exchanges.latestIn(chat);
  if (!exchange || !chat.log.isAwaiting) return;
  // Where a press arrives as a message, the platform has answered it, and not the bot.
  const isAnswered = () =>
    chat.log.outputs().length > 0 || hasEffect(exchange) || (exchange.isPressAnswered && !exchange.message);
  const ending = await waiter.forOutput(isAnswered, step);
  if (ending === 'met') return;
  const fix = ending === 'crashed' ? '' : ' If none need come, add "optional: true".';
  const why = `${waiter.explain(ending, step)}.${fix}`;
  throw new Unmet(`Expected an answer to ${chat.name}, but ${why}`, 'an answer', '(nothing)');
}

const message = expectation({
  name: 'expect',
  main: 'text',
  fields: fields('The bot sends or edits a message.', {
    ...tests,
    buttons: z
      .array(WantedButton)
      .optional()
      .describe(
        'It has these buttons, each a label or such as {text: Docs, url: …}. An empty list means none.',
      ),
    formatting: z
      .array(WantedStyle)
      .optional()
      .describe('It has these stretches, such as {type: bold, text: Total}. An empty list means none.'),
    media: z.enum(Media.shape.kind.options.flatMap(({ options }) => options)).optional(),
    notBefore: Wait.optional().describe('It comes no sooner than this after the last action.'),
    early: z.boolean().optional().describe('It may have come before the last action.'),
    optional: z.boolean().optional().describe('With only "not": the bot need not answer.'),
    toast: Part.optional().describe('The bot answers a press with a notice that holds this text.'),
    ...where,
    ...patience,
  })
    .refine(
      (step) =>
        given(step, ...Object.keys(tests), 'buttons', 'formatting', 'media', 'toast', 'notBefore').length > 0,
      mistake(
        'expects nothing',
        'Give it a text, in quotes if it starts with #. For any answer, give "atLeast: 1".',
      ),
    )
    .refine(
      (step) =>
        step.toast === undefined ||
        given(step, 'text', 'equals', 'matches', 'buttons', 'formatting', 'media', 'notBefore').length === 0,
      mistake('is about both a notice and a message', 'Give "toast" an "expect" of its own.'),
    )
    .refine(
      (step) => !step.optional || step.not !== undefined,
      mistake('is optional, which only "not" can be', 'Leave out "optional", or give "atMost".'),
    )
    .refine(hasOneCount, COUNTS_DISAGREE),
  async perform({ optional, ...step }, context) {
    const { participants, waiter, actedAt } = context;
    const chat = await participants.observe(step);
    const { log, name } = chat;
    const subject: Subject<Output> = {
      noun: step.toast === undefined ? ['message', 'messages'] : ['notice', 'notices'],
      place: `to ${name}`,
      read: () => log.latest(step.early).filter(isSeenIn(chat)),
      readVersions: () => log.outputs(step.early).filter(isSeenIn(chat)),
      missed: () => (step.early ? [] : log.missed()),
      passes: outputTester(step, chat),
      textsOf: (output) =>
        output.message ? [describeMessage(output.message), ...readingsOf(output.message)] : [output.toast],
      show: (output) => showOutput(output) + (output.message ? showDetails(step, output.message) : ''),
    };
    let found: Output[] = [];
    if (hasCounts(step)) found = await requireCount(waiter, step, subject);
    else if (hasTests(step) || step.notBefore) found = await requireNext(waiter, step, log, subject);
    else if (!optional) await requireAnswer(chat, step, context);
    const met = found[0]?.message;
    if (step.notBefore && met) {
      // A message that was edited is as early as its first version that passes.
      const first = log
        .outputs(step.early)
        .find((output) => output.message?.id === met.id && subject.passes(output));
      requireLate(actedAt, step.notBefore, first?.message ?? met, log);
    }
    await requireAbsent(waiter, step, subject);
    if (hasCounts(step))
      log.onCounted(step.atLeast && step.atMost === undefined ? found[step.atLeast - 1] : undefined);
    log.onJudged();
    return found.flatMap((output) => output.message ?? []);
  },
});

const silence = expectation({
  name: 'expect silence',
  aliases: ['silence', 'expect no reply'],
  main: 'quiet',
  fields: fields('The bot finishes, and says nothing more.', { ...where, ...patience }),
  async perform(step, { participants, waiter }) {
    const { log, name } = await participants.observe(step);
    await requireNone(waiter, step, 'silence', `towards ${name}`, async () => log.news().map(showOutput));
    log.onCounted();
    log.onJudged();
  },
});

const transcript = expectation({
  name: 'expect transcript',
  aliases: ['expect in transcript', 'expect in the transcript'],
  main: 'text',
  fields: fields('The user’s transcript has such an entry.', {
    ...tests,
    role: TranscriptRole.optional(),
    as,
    ...patience,
  })
    .refine(
      (step) => given(step, ...Object.keys(tests)).length > 0,
      mistake('expects nothing', 'Give it a text or a count.'),
    )
    .refine(hasOneCount, COUNTS_DISAGREE),
  async perform(step, { participants, waiter, transcriptOf }) {
    const { key } = participants.user(step.as ?? participants.current?.user);
    const read = () => transcriptOf(key, step.role);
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
    if (hasCounts(step) || hasTests(step)) await requireCount(waiter, step, subject);
    await requireAbsent(waiter, step, subject);
  },
});

export const expect = defineAction({ steps: [message, silence, transcript] });
