// TDLib works on bytes, so its idea of case, space and number is narrower than JavaScript's.

/** For use inside a character class. */
export const SPACES = String.raw` \t\r\n\v\0`;

/** Stands for bytes that are not UTF-8, which a later check refuses. */
export const BROKEN_CHARACTER = '\ud800';

export const isWellFormed = (text: string): boolean => !/\p{Surrogate}/u.test(text);

export const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (run) => run.toLowerCase());

/** Errors count UTF-8 bytes, though entities count UTF-16 code units. */
export const byteOffset = (text: string, index: number): number => byteLength(text.slice(0, index));

export const byteLength = (text: string): number => new TextEncoder().encode(text).length;

/** What a sticky pattern matches at `index`, if anything. */
export function matchAt(pattern: RegExp, text: string, index: number): string {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0] ?? '';
}

/** Where the run of `characters` before `end` starts. A pattern ending in `+$` would take quadratic time. */
export function runStart(text: string, characters: RegExp, end = text.length, limit = 0): number {
  let start = end;
  while (start > limit && characters.test(text.charAt(start - 1))) start--;
  return start;
}
