import { type Entity, spanBetween } from './entity.ts';
import { byteLength, lowerAscii, matchAt, runStart } from './strings.ts';
import { isEmail, isPort, TRAILING_PUNCTUATION, urlLength } from './url-rules.ts';

// Finds what looks like an address in running text; url-rules.ts decides whether it is one.

/** Spaces and General Punctuation, except joiners and dashes. */
const BREAKS = String.raw`\p{Z}\u2000-\u200b\u200e\u200f\u2016-\u206f`;
const DOMAIN_PART = String.raw`[\w.~-]|[^\0-\u00bf${BREAKS}]`;

const DOMAIN_CHARACTER = new RegExp(DOMAIN_PART, 'u');
const DOMAIN_OR_AT = new RegExp(`(?:@|${DOMAIN_PART})*`, 'uy');
const USERINFO_CHARACTER = new RegExp(String.raw`[^\n/[\]{}()'\x60<>"@«»${BREAKS}]`, 'u');
const SCHEME_CHARACTER = /[a-zA-Z\d+-]|[^\p{ASCII}\p{Z}]/u;
const PATH = new RegExp(String.raw`[^\n<>"«»${BREAKS}]*`, 'uy');
const PORT = /:\d*/y;
const DOTS = /\.*/y;
const GLUED_TO_PREVIOUS = /(?<=[\p{L}\p{N}_/#@])[^]/uy;
const WEB_SCHEME = /(?:(?<!^s)http|https|(?<!^[st])ftp|tonsite)$/;
/** TDLib marks only the last three letters of "tonsite". */
const APP_LINK = /(?<=(tg|ton|(?<=tons)ite)):\/\/[\w-]{1,253}/gi;
const MIN_APP_LINK_BYTES = 'tg://a'.length;

export function* findAppLinks(text: string): Generator<Entity> {
  const skipPath = pathSkipper(text);
  let end = 0;
  for (const { 0: match, 1: scheme = '', index } of text.matchAll(APP_LINK)) {
    // TDLib stops looking once too little is left for the shortest link.
    if (index < end || byteLength(text.slice(end, end + MIN_APP_LINK_BYTES)) < MIN_APP_LINK_BYTES) continue;
    end = skipPath(index + match.length);
    yield { type: 'url', ...spanBetween(index - scheme.length, end) };
  }
}

/** Grows a candidate outwards from each dot, never reaching back into text that was already settled. */
export function* findWebAddresses(text: string): Generator<Entity> {
  const skipPath = pathSkipper(text);
  let settled = 0;
  for (let dot = text.indexOf('.'); dot >= 0; dot = text.indexOf('.', settled)) {
    if (text[dot + 1] === ' ') {
      settled = dot + 2;
      continue;
    }
    const domainTail = matchAt(DOMAIN_OR_AT, text, dot);
    const end = runStart(text, /\./, skipPath(skipPort(text, dot + domainTail.length)), dot + 1);
    const start = findStart(text, dot, settled, domainTail.includes('@'));
    if (start === undefined) {
      settled = text.lastIndexOf('.', end - 1) + 1;
      continue;
    }
    const entity = end > dot + 1 && classify(text.slice(start, end), start);
    if (entity) yield entity;
    settled = end + matchAt(DOTS, text, end).length;
  }
}

/** Extends a domain leftwards over its userinfo and scheme. Undefined when what precedes it rules it out. */
function findStart(text: string, dot: number, limit: number, isDotInUserinfo: boolean): number | undefined {
  let start = runStart(text, isDotInUserinfo ? USERINFO_CHARACTER : DOMAIN_CHARACTER, dot, limit);
  if (start > limit && text[start - 1] === '@') {
    const at = start - 1;
    start = runStart(text, USERINFO_CHARACTER, at, limit);
    if (isDotInUserinfo || start === at) return undefined;
  }
  if (start === limit) return start;

  const schemeEnd = start - '://'.length;
  if (schemeEnd < limit || !text.startsWith('://', schemeEnd)) {
    return matchAt(GLUED_TO_PREVIOUS, text, start) ? undefined : start;
  }
  const word = text.slice(runStart(text, SCHEME_CHARACTER, schemeEnd, limit), schemeEnd);
  const scheme = WEB_SCHEME.exec(lowerAscii(word))?.[0];
  return scheme === undefined ? undefined : schemeEnd - scheme.length;
}

function skipPort(text: string, index: number): number {
  const port = matchAt(PORT, text, index);
  return isPort(port.slice(1)) ? index + port.length : index;
}

/**
 * Gives the end of the path that starts at an index, if one does. Indexes only grow, and the last scan is
 * remembered because a text like "?.?.?." starts a path at every other character.
 */
function pathSkipper(text: string): (index: number) => number {
  let scanEnd = 0;
  let pathEnd = 0;
  return (index) => {
    if (!/[/?#]/.test(text.charAt(index))) return index;
    if (index >= scanEnd) {
      scanEnd = index + matchAt(PATH, text, index).length;
      pathEnd = runStart(text, TRAILING_PUNCTUATION, scanEnd, index);
    }
    if (pathEnd > index + 1) return pathEnd;
    return text[index] === '/' ? index + 1 : index;
  };
}

function classify(candidate: string, offset: number): Entity | undefined {
  const address = candidate.replace(/^mailto:/, '');
  if (isEmail(address)) {
    return { type: 'email', offset: offset + candidate.length - address.length, length: address.length };
  }
  const length = urlLength(candidate);
  return length > 0 ? { type: 'url', offset, length } : undefined;
}
