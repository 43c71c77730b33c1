import type { Span } from '../../../core/content.ts';
import { findBankCards } from './bank-cards.ts';
import { type Entity, sortEntities } from './entity.ts';
import { dropOverlaps } from './nesting.ts';
import { findAppLinks, findWebAddresses } from './url-search.ts';

// The entities that Telegram finds in any text, after TDLib's find_entities. Phone numbers are missing because
// only the closed back end finds them. The chat bundles this file too, so it and its imports use nothing of Node's.

const WORD = String.raw`\p{L}\p{N}_`;
const TAG = String.raw`\p{L}\p{Nd}_\u00b7\u0d80-\u0dff\u200c`;
const USERNAME = String.raw`@\w{3,32}`;

const MENTION = new RegExp(String.raw`(?<![${WORD}])@\w{3,32}(?![${WORD}])`, 'gu');
const COMMAND = new RegExp(String.raw`(?<![${WORD}/<>])/\w{1,64}(?:${USERNAME}|(?!@))(?![${WORD}/<>])`, 'gu');
const HASHTAG = new RegExp(`(?<![${TAG}])#([${TAG}]{1,256})(?:([${TAG}]+)|${USERNAME})?`, 'gu');
const CASHTAG = new RegExp(
  String.raw`(?<![$${TAG}])\$(?:1INCH|[A-Z]{1,8})(?:${USERNAME}|(?!${USERNAME}\b))(?![$${TAG}])`,
  'gu',
);

/** Each kind has one of these, and most messages have none. */
const ANY_SIGN = /[@/#$]|\.[^ ]|\d[\d -]{12}/;

/** Usernames have at least four characters, except these bots'. */
const SHORT_MENTIONS = new Set(['@gif', '@nft', '@pic', '@ufc', '@vid']);

export function findAutomatic(text: string): Entity[] {
  if (!ANY_SIGN.test(text)) return [];
  const matches = (type: 'bot_command' | 'cashtag', pattern: RegExp): Entity[] =>
    Array.from(text.matchAll(pattern), ({ 0: match, index }) => ({
      type,
      offset: index,
      length: match.length,
    }));
  return dropOverlaps(
    sortEntities([
      ...findMentions(text),
      ...matches('bot_command', COMMAND),
      ...findHashtags(text),
      ...matches('cashtag', CASHTAG),
      ...findBankCards(text),
      ...findAppLinks(text),
      ...findWebAddresses(text),
    ]),
  );
}

/** A text's own spans, and what Telegram would find around them. Bots are not told of bank cards. */
export function withAutomatic(text: string, spans: Span[]): Span[] {
  const opaque = spans.filter(({ type }) => ['code', 'pre', 'text_link'].includes(type));
  const found = findAutomatic(text).filter(
    ({ type, offset, length }) =>
      type !== 'bank_card_number' &&
      !spans.some((span) => span.type === type && span.offset === offset) &&
      opaque.every((span) => offset >= span.offset + span.length || offset + length <= span.offset),
  );
  return [...found.map((entity) => ({ ...entity })), ...spans].toSorted(
    (a, b) => a.offset - b.offset || b.length - a.length,
  );
}

function* findMentions(text: string): Generator<Entity> {
  for (const { 0: mention, index } of text.matchAll(MENTION)) {
    if (mention.slice(1).length >= 4 || SHORT_MENTIONS.has(mention.toLowerCase())) {
      yield { type: 'mention', offset: index, length: mention.length };
    }
  }
}

/** A tag that is too long is cut short, not dropped. */
function* findHashtags(text: string): Generator<Entity> {
  for (const { 0: match, 1: name = '', 2: excess = '', index } of text.matchAll(HASHTAG)) {
    if (/\p{L}/u.test(name) && text[index + match.length] !== '#') {
      yield { type: 'hashtag', offset: index, length: match.length - excess.length };
    }
  }
}
