import ianaDomains from 'tlds' with { type: 'json' };
import { byteLength, lowerAscii, runStart } from './strings.ts';

// Which of the addresses in a text Telegram marks, after TDLib's is_email_address and fix_url.

/** Taken for part of the sentence, not of the address. */
export const TRAILING_PUNCTUATION = /[.:;,('?!`]/;

/** Telegram also knows two domains outside the DNS, and some that IANA has retired. */
const TOP_LEVEL_DOMAINS = new Set([
  ...ianaDomains,
  ...'onion ton'.split(' '),
  ...'bentley dabur dunlop kerrylogistics lancaster lipsy pramerica redstone'.split(' '),
]);

const MAX_PORT = 65_535;
const MAX_LABEL_BYTES = 63;
const LOOKALIKE_DOMAIN = 'teiegram.org';
const MAILBOX = /^(?:[\w-]{0,26}[.+]){0,10}[\w-]{1,35}$/;
const MAIL_DOMAIN = /^(?:(?!_|-)[\w-]{1,30}(?<!_|-)\.){1,6}[a-z]{2,8}$/i;
const URL_HEAD = /^((?:https?|ftp|tonsite):\/\/)?(?:[^/?#@]*@)?([^/?#]*)/i;

export const isPort = (digits: string): boolean =>
  /^0*[1-9]\d{0,4}$/.test(digits) && Number(digits) <= MAX_PORT;

export function isEmail(candidate: string): boolean {
  const at = candidate.indexOf('@');
  return at > 0 && MAILBOX.test(candidate.slice(0, at)) && MAIL_DOMAIN.test(candidate.slice(at + 1));
}

/** How much of a candidate is a URL: nothing, or all but the brackets and punctuation around it. */
export function urlLength(candidate: string): number {
  const [head = '', scheme, hostAndPort = ''] = URL_HEAD.exec(candidate) ?? [];
  if (!isLinkableHost(hostAndPort.replace(/:[^:]*$/, ''), scheme !== undefined)) return 0;
  const path = candidate.slice(head.length);
  return head.length + runStart(path, TRAILING_PUNCTUATION, balancedLength(path));
}

/** The chat bundles this file, so it can use neither Node's test nor Zod's. */
const IPV4 = /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/;

function isLinkableHost(host: string, hasScheme: boolean): boolean {
  if (IPV4.test(host)) return true;
  const labels = host.split('.');
  const [name, topLevel] = labels.slice(-2);
  if (name === undefined || topLevel === undefined || !labels.every(isLabel)) return false;
  if (!/[^\d.]/.test(host) || name.includes('_') || lowerAscii(host) === LOOKALIKE_DOMAIN) return false;
  if (topLevel.startsWith('xn--')) return /^xn--[a-zA-Z\d]{2,}$/.test(topLevel);
  return /^[^_-]{2,}$/u.test(topLevel) && (hasScheme || isKnownTopLevel(topLevel));
}

const isLabel = (label: string): boolean =>
  label !== '' && !label.endsWith('-') && byteLength(label) <= MAX_LABEL_BYTES;

/** A capital only at the start suggests a missing space between sentences, as in "done.It works". */
function isKnownTopLevel(label: string): boolean {
  const lowered = label.replaceAll('İ', 'I').toLowerCase();
  const isCapitalized = lowered !== label && lowered.slice(1) === label.slice(1);
  return !isCapitalized && TOP_LEVEL_DOMAINS.has(lowered);
}

/** A path ends before the first closing bracket that it did not open. */
function balancedLength(path: string): number {
  const depths = [0, 0, 0];
  for (const { 0: bracket, index } of path.matchAll(/[()[\]{}]/g)) {
    const opened = '([{'.indexOf(bracket);
    const kind = opened >= 0 ? opened : ')]}'.indexOf(bracket);
    const depth = (depths[kind] ?? 0) + (opened >= 0 ? 1 : -1);
    if (depth < 0) return index;
    depths[kind] = depth;
  }
  return path.length;
}
