import { endOf, type Entity, type MarkedText, sortEntities, spanBetween } from './entity.ts';
import { runStart } from './strings.ts';

// The characters that Telegram removes or replaces, after TDLib's clean_input_string and fix_formatted_text.

/** Carriage returns, separators, direction overrides, and the combining marks that draw over other lines. */
const REMOVED = /[\r\u2028-\u202e]|\u030a|\u0333|\u033f/g;
const CONTROL = /[^\n -\uffff]/g;
const REPEATED_DIRECTION_MARK = /[\u200e\u200f](?=[\u200e\u200f])/g;
const VISIBLE =
  /[^ \n\u00a0\u1680\u180e\u2000-\u200f\u202f\u205f\u2800\u3000\ufeff\ufffc\u{e0000}-\u{e007f}]/u;

export const cleanString = (text: string): string =>
  text.replace(REMOVED, '').replace(CONTROL, ' ').replace(REPEATED_DIRECTION_MARK, '\u200c');

const UNCLEAN = /^[ \n]|[ \n]$|[^\n -\u{10ffff}]|[\u030a\u0333\u033f\u200e\u200f\u2028-\u202e\p{Surrogate}]/u;

/** Whether cleaning and trimming would leave it as it is. */
export const isClean = (text: string): boolean => !UNCLEAN.test(text) && !isBlank(text);

export const isBlank = (text: string): boolean => !VISIBLE.test(text);

/** Cleans the text and keeps each entity on the characters that it covered. */
export function cleanText({ text, entities }: MarkedText): MarkedText {
  const removed = new Set(Array.from(text.matchAll(REMOVED), ({ index }) => index));
  const positions = [0];
  for (let index = 0, kept = 0; index < text.length; index++) {
    if (!removed.has(index)) kept++;
    positions.push(kept);
  }
  return { text: cleanString(text), entities: moveEntities(entities, (index) => positions[index] ?? 0) };
}

/** Only spaces and line breaks go, and at the start only those that come before every entity. */
export function trimText({ text, entities }: MarkedText): MarkedText {
  const end = runStart(text, /[ \n]/);
  const start = Math.min(text.search(/[^ \n]|$/), entities[0]?.offset ?? end, end);
  return {
    text: text.slice(start, end),
    entities: sortEntities(moveEntities(entities, (index) => Math.min(index, end) - start)),
  };
}

function moveEntities(entities: Entity[], move: (index: number) => number): Entity[] {
  return entities
    .map((entity) => ({ ...entity, ...spanBetween(move(entity.offset), move(endOf(entity))) }))
    .filter(({ length }) => length > 0);
}
