// Digits of any script. Unicode keeps each script's in a row, from zero.

const DIGIT = /\p{Nd}/gu;

function valueOf(digit: string): number {
  if (digit <= '9') return Number(digit);
  let below = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0)! - below - 1))) below++;
  return below % 10;
}

export const withAsciiDigits = (text: string) => text.replace(DIGIT, (digit) => String(valueOf(digit)));

/** Only the digits, in ASCII. */
export const digitsOf = (text: string) => withAsciiDigits(text).replace(/\D/g, '');

/** Puts other digits in the places of a text's own, in the same script. */
export function withDigits(text: string, digits: string): string {
  let index = 0;
  return text.replace(DIGIT, (digit) =>
    String.fromCodePoint(digit.codePointAt(0)! - valueOf(digit) + Number(digits[index++])),
  );
}
