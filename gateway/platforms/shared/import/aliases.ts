import { createHash } from 'node:crypto';
import { maskTokenShapes } from '../../../core/secrets.ts';
import { digitsOf, withAsciiDigits, withDigits } from './digits.ts';

/** The end of a phone number is the same however its start is written. */
const TAIL_LENGTH = 7;
const FIRST_TAIL = 5_550_000;
const SHORTEST_ID = 5;
const LONGEST_PHRASE = 128;
const MAX_TRIES = 20;

/** Consonants and vowels, so that a made-up word can be read. */
const ALPHABETS: [letter: RegExp, consonants: string, vowels: string][] = [
  [/[a-z]/, 'bdfgklmnprstvz', 'aeiou'],
  [/\p{sc=Latin}/u, 'çñšž', 'áéóüö'],
  [/\p{sc=Cyrillic}/u, 'бвгдзклмнпрст', 'аеиоу'],
  [/\p{sc=Greek}/u, 'βγδκλμνπρτ', 'αειο'],
];

/** Scripts in which a name can touch the words around it. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const WORD = /\p{L}[\p{L}\p{M}]*/gu;
const ENDING = /[\p{Ll}\p{Lo}\p{M}]{0,3}/uy;
const LETTER = /\p{L}/u;

const SECRET =
  /(?<=(?:token|secret|password|api_?key|signature)=)[^\s&"']{6,}|(?<=\b(?:sk-|gh[pos]_|xox[bp]-|AIza))[\w-]{16,}|(?<=\beyJ)[\w.-]{30,}/gi;

/** What may join the parts of a phone number, but more often stands between two numbers. */
const LOOSE_JOINT = String.raw`\)?\p{Zs}?/\p{Zs}?|\p{Zs}\p{Pd}\p{Zs}`;
const BETWEEN_JOINTS = new RegExp(`(${LOOSE_JOINT})`, 'u');
/** With such joints, a phone number starts with a sign, a zero or an area code. */
const PHONE_START = /^(\+|0\d|\d{2,3}\)? ?\/ ?\d{3}[^/]*$)/;
const LEADING_DATES =
  /^(?:(?:[12]\d{3}([-./])\d\d?\1\d\d?|\d\d?([-./])\d\d?\2(?:\d{4}|\d\d(?![-./]\d)))(?!\d)\D*)+/;

/** The next part of a text. The first four are known for personal by their form alone. */
const PART = new RegExp(
  [
    String.raw`(?<mail>[\w.+-]{1,64})(?=@[\w-]{1,63}\.\w)`,
    String.raw`(?<=\b(?:t|telegram)\.(?:me|dog)/(?:joinchat/|addlist/|%2B|(?=\+))|\bjoin\?invite=|chat\.whatsapp\.com/(?:invite/)?|whatsapp\.com/channel/)(?!invite/)(?<invite>\+?[\w-]{4,})`,
    String.raw`(?<=(?<![\w.+-])@|(?:^|\s)/\w{1,64}@|\b(?:t|telegram)\.(?:me|dog)/)(?!joinchat/|addlist/)(?<handle>[a-z]\w{3,})`,
    String.raw`(?<=wamid\.)(?<wamid>[\w+/=-]+)`,
    String.raw`(?<digits>\+?\p{Nd}(?:(?:[\p{Zs}\p{Cf}().\p{Pd}]{0,2}|${LOOSE_JOINT})\p{Nd})*)`,
    String.raw`^/[a-z]+|(?:(?!${UNSPACED.source})[\p{L}\p{M}])+|[^]`,
  ].join('|'),
  'iuy',
);

/** A fraction, a round sum or a list of figures. */
const NO_PHONE = /^\d+\.\d+$|^[1-9].*000\D?000$|^(\d\D){3}/;

/** Lower case, letter by letter, so that no position moves. */
const fold = (text: string) =>
  text.replace(/\p{Lu}/gu, (letter) =>
    letter.toLowerCase().length === letter.length ? letter.toLowerCase() : letter,
  );

function isPhone(text: string): boolean {
  const { length } = digitsOf(text);
  if (text.startsWith('+')) return length >= 8;
  return length >= (/^0|\D/.test(text) ? 9 : 10) && (length < 20 || /\D/.test(text)) && !NO_PHONE.test(text);
}

/** Another character of the same kind. */
function likeness(character: string, index: number, chance: number): string {
  if (/\d/.test(character)) return String(1 + (chance % 9));
  if (!LETTER.test(character)) return character;
  const letters = ALPHABETS.find(([letter]) => letter.test(character))?.[1 + (index % 2)] as
    string | undefined;
  if (letters) return letters[chance % letters.length]!;
  const block = character.codePointAt(0)! & ~127;
  const neighbours = Array.from({ length: 128 }, (_, step) =>
    String.fromCodePoint(block + ((chance + step) % 128)),
  );
  return neighbours.find((other) => LETTER.test(other))!;
}

/**
 * Made-up names and numbers in place of real ones, the same wherever they appear. Each has the length, the script
 * and the signs of the real one: offsets stay right, and so does a bug that an underscore in a name sets off. None is
 * computed from the real one, so none can be traced back.
 */
export class Aliases {
  /** What is looked for in texts, in lower case, and the lengths that start with each character. */
  private readonly phrases = new Set<string>();
  private readonly lengths = new Map<string, number[]>();
  /** The ends of the numbers that are looked for, or the whole of a short one. */
  private readonly numbers = new Set<string>();
  private readonly words = new Map<string, string>();
  private readonly madeUp = new Set<string>();
  private readonly tails = new Map<string, string>();
  private readonly serials = new Map<string, number>();
  private drawn = 0;
  private lastTail = FIRST_TAIL;

  /** From here on, each word of a person's name is replaced in texts. */
  learnName(name: string): void {
    for (const word of name.match(WORD) ?? []) this.learnPhrase(word);
    this.learnPhrase(name);
  }

  /** The same for a username or a title, but only as a whole. */
  learnPhrase(given: string): void {
    const text = fold(given.trim());
    if (text.length < 2 || text.length > LONGEST_PHRASE || !LETTER.test(text) || this.phrases.has(text))
      return;
    for (const phrase of [text, text.normalize(), text.normalize('NFD').replace(/[\u0300-\u036f]/g, '')]) {
      this.phrases.add(phrase);
      const lengths = this.lengths.get(phrase[0]!) ?? [];
      if (!lengths.includes(phrase.length))
        this.lengths.set(
          phrase[0]!,
          [...lengths, phrase.length].toSorted((a, b) => b - a),
        );
    }
  }

  learnNumber(number: string): void {
    const digits = digitsOf(number);
    if (digits.length >= SHORTEST_ID) this.numbers.add(digits.slice(-TAIL_LENGTH));
  }

  /** Replaces every word and every figure. */
  name(name: string): string {
    return name.replace(/\p{L}[\p{L}\p{M}]*|\p{Nd}+/gu, (run) => {
      if (!LETTER.test(run)) return this.number(run);
      const alias = [...this.word(fold(run))];
      const cased = (letter: string, index: number) => {
        const other = /\p{Lu}/u.test(letter) ? alias[index]!.toUpperCase() : alias[index]!;
        return other.length === letter.length ? other : alias[index];
      };
      return [...run].map(cased).join('');
    });
  }

  /** An id or a phone number. Its first digits stay, and with them its country and its size. */
  number(number: string): string {
    const digits = digitsOf(number);
    if (digits.length < TAIL_LENGTH) return withDigits(number, this.word(digits));
    const head = digits.slice(0, -TAIL_LENGTH);
    const start = head.length > 6 ? head.slice(0, 4) + this.word(head.slice(4)) : head;
    return withDigits(number, start + this.tail(digits.slice(-TAIL_LENGTH)));
  }

  /** A count, for an id that means nothing to a bot. */
  serial(id: string): number {
    return this.serials.get(id) ?? this.serials.set(id, this.serials.size + 1).size;
  }

  /** Replaces what has been learnt, and whatever looks like a token, an address, a username or a phone number. */
  text(given: string): string {
    const text = maskTokenShapes(given).replace(SECRET, (secret) => '*'.repeat(secret.length));
    const folded = fold(text);
    let result = '';
    while (result.length < text.length) {
      PART.lastIndex = result.length;
      const { 0: part, groups: { mail, invite, handle, wamid, digits } = {} } = PART.exec(text)!;
      const personal = mail ?? invite ?? handle ?? wamid ?? this.phraseAt(text, folded, result.length);
      if (personal) result += this.name(personal);
      else result += digits ? withDigits(digits, digitsOf(this.stretch(withAsciiDigits(digits)))) : part;
    }
    return result;
  }

  /** A longer name may have an ending, as in "Marias". One of two letters counts only with a capital. */
  private phraseAt(text: string, folded: string, start: number): string | undefined {
    for (const length of this.lengths.get(folded[start]!) ?? []) {
      const end = start + length;
      if (end > text.length || !this.phrases.has(folded.slice(start, end))) continue;
      const found = text.slice(start, end);
      if (UNSPACED.test(found)) return found;
      ENDING.lastIndex = end;
      const ending = ENDING.exec(text)![0].length;
      const isWhole = ending === 0 && !/^\p{Lu}{2}$/u.test(text.slice(end - 1, end + 1));
      if (
        length === 2
          ? isWhole && !/^\p{Ll}/u.test(found)
          : isWhole || (length >= 5 && ending > 0 && ending <= 2)
      )
        return found;
    }
    return undefined;
  }

  /** A stretch of ASCII digits and the signs between them. */
  private stretch(text: string): string {
    const [dates = ''] = LEADING_DATES.exec(text) ?? [];
    const rest = text.slice(dates.length);
    const pieces = rest.split(BETWEEN_JOINTS);
    const replaced = pieces.map((piece) => (/\d/.test(piece) ? this.figures(piece) : piece)).join('');
    const isJoined = pieces.length > 1 && replaced === rest && PHONE_START.test(rest);
    return dates + (isJoined ? this.figures(rest) : replaced);
  }

  private figures(text: string): string {
    const isKnown = (run: string) => this.numbers.has(run.slice(-TAIL_LENGTH));
    if (text.match(/\d+/g)!.some((run) => isKnown(run) || isPhone(run)))
      return text.replace(/\d+/g, (run) => (isKnown(run) || isPhone(run) ? this.number(run) : run));
    const digits = digitsOf(text);
    let replaced = '';
    while (replaced.length < digits.length) {
      const tail = digits.slice(replaced.length, replaced.length + TAIL_LENGTH);
      replaced += tail.length === TAIL_LENGTH && this.numbers.has(tail) ? this.tail(tail) : tail[0];
    }
    if (replaced !== digits) return withDigits(text, replaced);
    return isPhone(text) ? this.number(text) : text;
  }

  private tail(real: string): string {
    while (!this.tails.has(real)) {
      const alias = String(++this.lastTail);
      if (alias !== real && !this.numbers.has(alias)) this.tails.set(real, alias);
    }
    return this.tails.get(real)!;
  }

  private word(real: string): string {
    for (let tries = 1; !this.words.has(real); tries++) {
      const chances = createHash('sha256').update(String(this.drawn++)).digest();
      const alias = Array.from(real, (each, index) => likeness(each, index, chances[index % 32]!)).join('');
      const isTaken =
        alias === real || [this.phrases, this.numbers, this.madeUp].some((set) => set.has(alias));
      if (isTaken && tries < MAX_TRIES) continue;
      this.words.set(real, alias);
      this.madeUp.add(alias);
    }
    return this.words.get(real)!;
  }
}
