import { countOf } from '../../../core/wording.ts';
import { APOLOGY, hasEffect, RAW_ERROR, saying } from '../../../driver/symptoms.ts';
import type { Capabilities } from '../../../platforms/definition.ts';
import { adviceOnRefusal } from '../../check/advice.ts';
import { Judged } from '../../check/outcome.ts';
import { SAMPLES, type Sample } from '../../check/samples.ts';
import type { Profile } from '../../check/testers.ts';
import type { Edge } from '../graph.ts';
import { judge, type Duty } from '../judge.ts';
import { describeMove, isCommand, MARKER, send, textOf, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import type { Walk } from '../walk.ts';
import { Walker } from '../walker.ts';
import { asFarAsItGoes, walkThrough, walkUpTo, type Try } from './try.ts';

const LONGEST = 4096;

/** What people really write where any text will do. */
const TEXTS: [what: string, text: (room: number) => string][] = [
  ['a text with _ * [ . ! < & in it', () => 'a_b 2*3 [c 1.5! <d & `e'],
  ['a text with accents', () => 'Café señor, Привет'],
  ['a text with emoji', () => 'Good 👍🏽 day 🎉'],
  ['a text with / @ \' and "', () => `O'Neil "Jo" a/b@c 100%`],
  ['a text of several lines', () => 'First line\nSecond line'],
  ['the longest text', (room) => `${''.padEnd(room - 1, 'long text ')}x`],
];
/** Where a number, a date or the like is asked for. */
const MISFITS = ['abc', '0', '-1', '2,5', '99999999999999999999'];
const FILES: Sample[] = ['a sticker', 'a photo', 'a voice message', 'a document', 'a location', 'a contact'];

const PROFILES: [what: string, profile: Profile][] = [
  [
    'a user with no last name or username',
    { name: 'Tester', lastName: undefined, username: undefined, language: 'none' },
  ],
  [
    'a user with _ * [ . ! < in their name',
    { name: 'Tester_*[x.!<y', lastName: 'Müller 🌸', username: 'odd_tester', language: 'pt-br' },
  ],
];

/** The moves that follow an edge on its furthest path, best one that shows again what was typed. */
function restAfter({ graph }: Walk, edge: Edge): Move[] {
  const later = graph.sound.filter(
    (other) => other.isAfter(edge) && (other.recalls || other.to?.way === other),
  );
  const furthest = later.findLast(({ recalls }) => recalls) ?? later.at(-1);
  return furthest?.path.slice(edge.depth) ?? [];
}

function inPlaceOf(edge: Edge, rest: Move[], move: Move, duty: Duty) {
  const place =
    isCommand(edge.move) && edge.move.input !== undefined
      ? ` in ${textOf(edge.move)!.split(' ')[0]}`
      : edge.from?.isQuestion && edge.depth > 2
        ? ` in answer to its question`
        : '';
  return {
    family: `wrong-input ${move.label}`,
    async run(stage: Stage) {
      const walker = await walkUpTo(stage, edge);
      stage.charge = { drill: 'wrong-input', after: `${move.label}${place}`, screen: edge.from?.id };
      const turn = await walker.do(move, { isOwed: duty.onSilence !== undefined });
      if (duty.onSilence && !hasEffect(turn.exchange) && stage.mode === 'alone')
        await walkThrough(stage, edge);
      await judge(stage, turn, duty);
      if (!hasEffect(turn.exchange)) return;
      for (const next of rest) {
        stage.charge.after = `${move.label}${place}, and then ${describeMove(next)}`;
        const goesOn = walker.do(next).then((later) => judge(stage, later, { onError: duty.onError }));
        await asFarAsItGoes(goesOn);
      }
    },
  };
}

/** Where nothing asked for a file, a small one first shows whether the bot downloads any. */
function largestFileAt(
  edge: Edge,
  isAsked: boolean,
  { method, maxBytes }: NonNullable<Capabilities['downloads']>,
) {
  const label = `a document of over ${maxBytes / 2 ** 20} MB`;
  const move: Move = {
    origin: 'answer',
    label,
    step: { do: 'say', ...SAMPLES['a document'], size: maxBytes + 1 },
  };
  return {
    family: `wrong-input ${label}`,
    async run(stage: Stage) {
      if (!isAsked) {
        const cut = stage.mode === 'proof' ? stage.driver.log.bookmark() : undefined;
        const walker = await walkUpTo(stage, edge);
        stage.charge = { drill: 'wrong-input', after: 'a document', screen: edge.from?.id };
        await walker.do(send('answer', 'a document'));
        if ((await stage.driver.client('listCalls', { method, limit: 1 })).calls.length === 0) return;
        cut?.();
      }
      const walker = await walkUpTo(stage, edge);
      stage.charge = { drill: 'wrong-input', after: label, screen: edge.from?.id };
      const turn = await walker.do(move);
      // No bot can get this file, so an apology is the right answer, and a scenario must pass on one.
      if (saying(turn.exchange, APOLOGY) && !saying(turn.exchange, RAW_ERROR)) return;
      // A download names no chat, so its refusal is no part of the exchange.
      const refused = turn.wave.strayCalls.find((call) => call.method === method);
      await judge(stage, turn, { onError: 'fail', onSilence: refused && 'fail' }).catch((error: unknown) => {
        const isFinding = error instanceof Judged && error.outcome.verdict !== 'skipped';
        throw isFinding && refused
          ? new Judged({ ...error.outcome, advice: adviceOnRefusal(refused) })
          : error;
      });
    },
  };
}

/** Anyone can make a link that opens the bot with any parameter, and advertisers do. */
function fromLink(opening: Edge) {
  const step = { do: 'say', text: `${textOf(opening.move)} from_a-link` } as const;
  const move: Move = { origin: 'habit', label: 'a deep link with a parameter that it does not know', step };
  return inPlaceOf(opening, [], move, { onError: 'warn' });
}

function triesOn(walk: Walk, edge: Edge) {
  const { input = '' } = edge.move;
  const prefix = textOf(edge.move)?.slice(0, -input.length) ?? '';
  const isFree = input.includes(MARKER);
  const rest = restAfter(walk, edge);
  const typing = (label: string, text: string): Move => ({
    origin: 'answer',
    label,
    step: { do: 'say', text: prefix + text },
    input: text,
  });
  // Of several arguments, only the last can be any text.
  const before =
    isFree && prefix
      ? input.slice(0, Math.max(0, input.lastIndexOf(' ', input.length - MARKER.length - 2) + 1))
      : '';
  const texts = TEXTS.map(([what, text]) =>
    typing(what, before + text(LONGEST - prefix.length - before.length)),
  );
  const isAnswered = edge.turn !== undefined && hasEffect(edge.turn.exchange);
  const isAsked = edge !== walk.unknownText;
  return [
    ...(isFree ? texts : [...MISFITS.map((text) => typing(JSON.stringify(text), text)), texts[0]!]).map(
      (move) =>
        inPlaceOf(edge, rest, move, {
          onError: 'fail',
          onSilence: isFree && isAnswered ? 'warn' : undefined,
        }),
    ),
    ...(prefix ? [] : FILES).map((sample) =>
      inPlaceOf(edge, rest, send('answer', sample), { onError: isAsked ? 'fail' : 'warn' }),
    ),
    // The user starts over in the middle of the dialogue, and then answers its question after all.
    ...(isAsked && !prefix
      ? [
          inPlaceOf(
            edge,
            [edge.move, ...rest],
            { ...edge.path[0]!, label: describeMove(edge.path[0]!) },
            { onError: 'warn' },
          ),
        ]
      : []),
  ];
}

export const wrongInput: Try = {
  id: 'wrong-input',
  plan({ walk, people, platform }) {
    const { graph, inputs, unknownText } = walk;
    const wantsFile = graph.sound.filter(
      ({ move, to }) => move.origin === 'answer' && move.step.do === 'say' && !textOf(move) && to,
    );
    const places = new Set([
      ...(unknownText && !unknownText.hasFailed ? [unknownText] : []),
      ...inputs,
      ...wantsFile,
    ]);
    const { downloads } = platform.capabilities;
    const takesFile = wantsFile.filter(
      ({ move: { step } }) => step.do === 'say' && (step.photo ?? step.document),
    );
    const asked = [...new Map(takesFile.toReversed().map((edge) => [edge.from, edge])).values()];
    const unasked = unknownText && !unknownText.hasFailed ? [unknownText] : [];
    const largest = downloads
      ? [...asked, ...unasked].map((edge) => largestFileAt(edge, edge !== unknownText, downloads))
      : [];
    const byProfile = (people === Infinity ? graph.tours : []).flatMap((tour) =>
      PROFILES.map(([what, profile]) => ({
        family: `wrong-input ${what}`,
        async run(stage: Stage) {
          const walker = await Walker.open(stage, 0, profile);
          for (const { move, from } of tour.edges) {
            stage.charge = {
              drill: 'wrong-input',
              after: `${describeMove(move)} from ${what}`,
              screen: from?.id,
            };
            await judge(stage, await walker.do(move), { onError: 'fail' });
          }
        },
      })),
    );
    return [
      ...byProfile.slice(0, 4),
      ...(walk.opening?.isSound ? [fromLink(walk.opening)] : []),
      ...largest,
      ...[...places].flatMap((edge) => triesOn(walk, edge)),
      ...byProfile.slice(4),
    ];
  },
  passed: (count) =>
    `It coped with ${countOf(count, 'odd text, file or name', 'odd texts, files and names')}.`,
  advice: {
    cause: 'The bot assumes that what it gets is short, plain text of the kind that it asked for.',
    cure: 'Check the kind and the form of each answer, and tell the user what is wanted when it does not fit.',
  },
};
