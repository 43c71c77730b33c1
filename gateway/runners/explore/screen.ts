import { deepLinksIn } from '../../actions/open-link.ts';
import { isPayable } from '../../actions/pay.ts';
import type { Message } from '../../core/message.ts';
import type { Platform } from '../../core/model.ts';
import { keyboardOf } from '../../core/keyboards.ts';
import type { Exchange } from '../../driver/exchange.ts';
import { wordingOf } from '../../driver/unprompted.ts';
import { MARKERS } from '../check/testers.ts';
import { say, send, type Move } from './move.ts';

/** Past this many buttons of one kind, they are a list, and only a sample is pressed. */
const MAX_ALIKE = { numbered: 12, prefixed: 24 };
const MAX_LINKS = 3;
export const STAND_IN = /Stand-in (?:answer|transcript) [a-z]{6}/i;
const RANDOM_ID = /\b(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{6,}\b/gi;
const DATE_WORD =
  /\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|June|July|August|September|October|November|December)\b/g;

/** What the bot showed in answer to one action. */
export interface View {
  text: string;
  /** Its words and controls, with names, numbers and dates set aside. The second also sets aside what was typed. */
  keys: [string, string];
  /** The same for its controls alone. */
  controlsKey: string;
  controls: Move[];
  /** The deep links in it. They may lead to another bot, or differ by user. */
  links: Move[];
  /** How many like buttons are not among the controls. */
  unsampled: number;
  /** The user's app has opened a reply to it. */
  forcesReply: boolean;
}

export const shapeOf = (text: string) =>
  wordingOf(
    text
      .replace(MARKERS, '')
      .replace(new RegExp(STAND_IN, 'gi'), '0')
      .replace(RANDOM_ID, '0')
      .replace(DATE_WORD, '0'),
    '\0',
  );

function sample(moves: Move[], kindOf: (move: Move) => string, most: number): Move[] {
  const kinds = new Map<string, Move[]>();
  for (const move of moves) kinds.set(kindOf(move), [...(kinds.get(kindOf(move)) ?? []), move]);
  const longest = (alike: Move[]) =>
    alike.toSorted((a, b) => JSON.stringify(b).length - JSON.stringify(a).length)[0];
  const kept = [...kinds.values()].flatMap((alike) =>
    alike.length > most ? [alike[0], alike.at(-1), longest(alike)] : alike,
  );
  return moves.filter((move) => kept.includes(move));
}

function controlsOf(message: Message, user: string): Move[] {
  const { buttons = [], poll } = message;
  const moves = buttons
    .flat()
    .flatMap(({ text: label, data }, position): Move[] =>
      data === undefined ? [] : [{ origin: 'control', label, step: { do: 'press', button: data }, position }],
    );
  const options = poll && !poll.isClosed ? poll.options : [];
  for (const { text } of options)
    moves.push({ origin: 'answer', label: `a vote for ${text}`, step: { do: 'vote', options: [text] } });
  if (isPayable(message, user))
    moves.push({ origin: 'control', label: 'a payment', step: { do: 'pay', wait: false } });
  return moves;
}

/** A link goes by the words that the user sees on it. */
const linksOf = (message: Message, platform: Platform): Move[] =>
  deepLinksIn(message, platform).map((url) => {
    const span = message.spans?.find((each) => each.url === url);
    const button = message.buttons?.flat().find((each) => each.url === url);
    const label = button?.text ?? (span ? message.text.slice(span.offset, span.offset + span.length) : url);
    return { origin: 'words', label, step: { do: 'open link', url } };
  });

/** `typed` is the free text that this user has sent, and `names` what they are called. */
export function viewOf({ chat }: Exchange, shown: Message[], names: string[], typed: string[]): View {
  const keyboard = chat.log.thread && keyboardOf(chat.log.thread, chat.user);
  const isBrought = shown.some(({ id }) => id === keyboard?.messageId);
  const keys = (isBrought ? keyboard!.rows.flat() : []).flatMap(({ text, asks }) =>
    asks === 'other' ? [] : asks ? send('control', `a ${asks}`) : say('control', text),
  );
  const all = [...shown.flatMap((message) => controlsOf(message, chat.user)), ...keys];
  const dataOf = ({ step, label }: Move) => (step.do === 'press' ? step.button : label);
  const numbered = sample(all, (move) => shapeOf(dataOf(move)), MAX_ALIKE.numbered);
  const controls = sample(numbered, (move) => /^.*[:_|=]/.exec(dataOf(move))?.[0] ?? '', MAX_ALIKE.prefixed);

  const text = shown.map((message) => message.text).join('\n');
  const without = (parts: string[], whole: string) =>
    parts.toSorted((a, b) => b.length - a.length).reduce((rest, part) => rest.replaceAll(part, '\0'), whole);
  // A list with one more line of the same kind is the same screen.
  const shaped = (whole: string) => [...new Set(shapeOf(whole).split('\n'))].join('\n');
  const controlsKey = shaped(without(names, all.map(({ label }) => label).join('\n')));
  return {
    text,
    keys: [shaped(without(names, text)), shaped(without([...names, ...typed], text))].map(
      (words) => `${words}\n${controlsKey}`,
    ) as View['keys'],
    controlsKey,
    controls,
    links: shown.flatMap((message) => linksOf(message, chat.log.thread!.platform)).slice(0, MAX_LINKS),
    unsampled: all.length - controls.length,
    forcesReply: shown.some(({ id }) => id === keyboard?.replyTo),
  };
}
