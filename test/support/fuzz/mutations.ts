import * as fc from 'fast-check';

const ODD_VALUES = [
  null,
  true,
  '',
  ' ',
  -1,
  0,
  1,
  2,
  1.5,
  1e30,
  '9'.repeat(30),
  '\ud800',
  '__proto__',
  [],
  {},
  [[]],
  [null],
  { toString: 1 },
];

/** Functions that damage bytes: each overwrites, inserts, removes or repeats some, or cuts the rest off. */
export const byteDamage = fc
  .tuple(fc.nat(), fc.nat(4), fc.uint8Array({ minLength: 1, maxLength: 3 }), fc.nat(400))
  .map(([place, kind, junk, length]) => (bytes) => {
    const at = place % (bytes.length + 1);
    const rest = [
      [junk, bytes.subarray(at + junk.length)],
      [junk, bytes.subarray(at)],
      [bytes.subarray(at + length)],
      [bytes.subarray(at, at + length), bytes.subarray(at)],
      [],
    ][kind];
    return Buffer.concat([bytes.subarray(0, at), ...rest]);
  });

/** Functions that put one of the words into a text, over some of it or not. A few repeat it, where a parser that backtracks would hang. */
export const textDamage = (words) =>
  fc
    .tuple(fc.nat(), fc.constantFrom(...words), fc.constantFrom(0, 0, 1, 5), fc.nat(99))
    .map(([place, word, length, chance]) => (text) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + word.repeat(chance ? 1 : 5000) + text.slice(at + length);
    });

const placesIn = (parent) =>
  Object.entries(parent).flatMap(([key, child]) => [
    [parent, key],
    ...(child && typeof child === 'object' ? placesIn(child) : []),
  ]);

/** Functions that give a copy of some JSON with one value removed, made odd, or taken from elsewhere in it. */
export const valueDamage = fc
  .tuple(fc.nat(), fc.nat(), fc.nat(3), fc.constantFrom(...ODD_VALUES))
  .map(([place, otherPlace, kind, odd]) => (json) => {
    const copy = structuredClone(json);
    const places = placesIn(copy);
    if (places.length === 0) return copy;
    const [[parent, key], [other, otherKey]] = [place, otherPlace].map((n) => places[n % places.length]);
    parent[key] = structuredClone([undefined, other[otherKey], odd, odd][kind]);
    return copy;
  });
