import { badRequest } from './errors.ts';
import { cleanString, isBlank } from './formatting/cleaning.ts';

// Telegram shortens a title or a description that is too long, instead of refusing it.

const WIDE_SPACE = /[\u1680\u180e\u2000-\u200a\u202f\u205f\u2800\u3000\ufffc\u{e0000}-\u{e007f}]/gu;

/** Trimmed and cut to a number of code points. With nothing visible in it, it is empty. */
export function cleanDescription(text: string, maxLength: number): string {
  const spaced = cleanString(text).replace(WIDE_SPACE, ' ');
  const cut = [...spaced.trim()].slice(0, maxLength).join('').trim();
  return isBlank(cut) ? '' : cut;
}

/** The same, on one line and with single spaces. */
export const cleanName = (text: string, maxLength: number) =>
  cleanDescription(text, maxLength).replace(/[ \n\u00a0]+/g, ' ');

const MAX_RANK_LENGTH = 16;
const EMOJI = /\p{Emoji_Presentation}|\ufe0f/u;

/** An administrator's title or a member's tag. Unlike other names, it is refused if it is too long. */
export function readRank(text: string, kind: 'CUSTOM_TITLE' | 'TAG'): string | undefined {
  const rank = cleanString(text).trim();
  if (EMOJI.test(rank)) badRequest(`${kind}_EMOJI_NOT_ALLOWED`);
  return [...rank].length > MAX_RANK_LENGTH ? badRequest(`${kind}_INVALID`) : rank || undefined;
}
