import { z } from 'zod';
import { shortened } from '../core/wording.ts';
import { requireCount, type Subject } from '../driver/matching.ts';
import { wholeTextTester } from '../driver/patterns.ts';
import type { CallDetail } from '../network/traffic/schema.ts';
import { defineAction, expectation } from './action.ts';
import { counts, COUNTS_DISAGREE, fields, given, hasOneCount, patience, Text } from './fields.ts';

const SHOWN_LENGTH = 500;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const showValue = (value: unknown) => shortened(JSON.stringify(value ?? {}), SHOWN_LENGTH);

/**
 * Gives the ways in which a parameter differs from what is wanted. An object needs only the fields that are named,
 * and a list needs all its items. Many clients send every value as text, so 7 is also "7", false is "False", and
 * an object may be in JSON.
 */
function comparerOf(wanted: unknown, path = ''): (actual: unknown) => string[] {
  const differs = (actual: unknown) => [
    `${path || 'the request'} was ${actual === undefined ? 'absent' : showValue(actual)}, not ${wanted === null ? 'absent' : showValue(wanted)}`,
  ];
  if (wanted === null) return (actual) => (actual === undefined || actual === null ? [] : differs(actual));
  if (isObject(wanted)) {
    const parts = Object.entries(wanted).map(
      ([name, part]) => [name, comparerOf(part, path ? `${path}.${name}` : name)] as const,
    );
    return (sent) => {
      const actual = typeof sent === 'string' ? fromJson(sent) : sent;
      if (!isObject(actual) || (Array.isArray(wanted) && actual.length !== wanted.length))
        return differs(actual);
      return parts.flatMap(([name, compare]) =>
        compare(Object.hasOwn(actual, name) ? actual[name] : undefined),
      );
    };
  }
  const text = String(wanted);
  const passes =
    typeof wanted === 'boolean'
      ? (sent: string) => [text, String(Number(wanted))].includes(sent.toLowerCase())
      : wholeTextTester(text);
  return (actual) =>
    actual !== undefined && passes(isObject(actual) ? JSON.stringify(actual) : String(actual))
      ? []
      : differs(actual);
}

const resultOf = ({ status, reason = '' }: CallDetail) =>
  status === undefined ? 'no answer' : `${status} ${reason}`.trimEnd();

const showCall = (call: CallDetail) => `${call.method} ${showValue(call.request)}: ${resultOf(call)}`;

const isAccepted = ({ status = Infinity, reason }: CallDetail) => status < 400 && reason === undefined;

const step = expectation({
  name: 'expect call',
  main: 'method',
  fields: fields('The bot makes a call, and it is accepted.', {
    method: Text.describe('As the traffic log names it, such as refundStarPayment.'),
    params: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('It has these parameters, and maybe others. Text between slashes is a pattern.'),
    status: z.int().min(100).max(599).optional().describe('It gets this status, such as 400 for a refusal.'),
    ...counts,
    early: z.boolean().optional().describe('It may have been made before the last action.'),
    ...patience,
  }).refine(hasOneCount, COUNTS_DISAGREE),
  async perform(expected, { waiter, calls, bot }) {
    const { method, params = {}, status, early } = expected;
    const compare = comparerOf(params);
    const differencesOf = (call: CallDetail) => [
      ...compare(call.request ?? {}),
      ...((status === undefined ? isAccepted(call) : call.status === status)
        ? []
        : [`it got ${resultOf(call)}`]),
    ];
    let all: CallDetail[] = [];
    const read = async () => (all = await calls.read(method)).filter((call) => early || !calls.isEarly(call));
    const tests = [
      `of ${method}`,
      expected.params && `with ${showValue(params)}`,
      status && `with the status ${status}`,
    ];
    const nounOf = (noun: string) =>
      [status ? noun : `successful ${noun}`, ...tests].filter(Boolean).join(' ');
    const subject: Subject<CallDetail> = {
      noun: [nounOf('call'), nounOf('calls')],
      place: `from ${bot}`,
      read,
      readVersions: read,
      missed: () => (early ? [] : all.filter((call) => calls.isEarly(call))),
      passes: (call) => differencesOf(call).length === 0,
      textsOf: (call) => [showCall(call)],
      show: showCall,
      explain(others) {
        const [nearest] = others.map(differencesOf).toSorted((a, b) => a.length - b.length);
        return `In the nearest, ${nearest!.join('; ')}.`;
      },
    };
    const times = calls.claim(JSON.stringify([method.toLowerCase(), params, status]));
    const isRepeat = times > 1 && given(expected, ...Object.keys(counts)).length === 0;
    await requireCount(waiter, isRepeat ? { ...expected, atLeast: times } : expected, subject);
  },
});

export const expectCall = defineAction({ steps: [step] });
