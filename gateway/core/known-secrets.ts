/** Where a secret stands in a text. It has a name if it is the whole value of that variable, as it is. */
export interface Found {
  start: number;
  end: number;
  name?: string;
}

/** This much of a key is enough to know it by, as when it is wrapped over lines or loses a character to markup. */
const FRAGMENT_LENGTH = 12;
const KEY_CHARACTERS = /[\w+-]{12,}/g;
const RANDOM_LOOKING = /\d|[a-z][A-Z]/;
/** What stands at the end of a text that Threadlab has cut, and how little of a secret before it is let be. */
const CUT = '…';
const SHORTEST_CUT_SECRET = 4;
/** JSON inside JSON, or inside a URL. */
const MAX_ESCAPE_DEPTH = 2;

const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", '#x27': "'" };

/** The ways in which programs print a text: in a string literal, in a URL and in HTML. */
const ESCAPES: [pattern: RegExp, decode: (escape: string) => string][] = [
  [
    /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/g,
    (escape) =>
      escape.length > 2
        ? String.fromCharCode(Number.parseInt(escape.slice(2), 16))
        : (CONTROLS[escape.slice(1)] ?? escape.slice(1)),
  ],
  [
    /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi,
    (escape) => new URLSearchParams(`text=${escape}`).get('text')!,
  ],
  [/&(?:amp|lt|gt|quot|#39|#x27);/g, (escape) => ENTITIES[escape.slice(1, -1)]!],
];

/** Values that must not be shown, and the search for them in a text. */
export class KnownSecrets {
  private readonly names = new Map<string, string | undefined>();
  private readonly fragments = new Set<string>();

  get isEmpty(): boolean {
    return this.names.size === 0;
  }

  /** The first name that a value is given stands. */
  add(value: string, name?: string): void {
    this.names.set(value, this.names.get(value) ?? name);
  }

  addKey(key: string): void {
    for (const { fragment } of fragmentsOf(key))
      if (RANDOM_LOOKING.test(fragment)) this.fragments.add(fragment);
  }

  /** In order, and with no overlap. */
  findIn(text: string): Found[] {
    if (this.isEmpty) return [];
    const merged: Found[] = [];
    for (const found of this.search(text, 0).toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      const last = merged.at(-1);
      if (!last || found.start >= last.end) merged.push(found);
      else if (found.end > last.end) Object.assign(last, { end: found.end, name: undefined });
    }
    return merged;
  }

  private search(text: string, depth: number): Found[] {
    const found = this.searchAsWritten(text);
    for (const [pattern, decode] of depth < MAX_ESCAPE_DEPTH ? ESCAPES : []) {
      const decoded = text.replace(pattern, decode);
      const inner = decoded === text ? [] : this.search(decoded, depth + 1);
      if (inner.length === 0) continue;
      const origins = originsOf(text, pattern, decode);
      for (const { start, end } of inner) found.push({ start: origins[start]!, end: origins[end]! });
    }
    return found;
  }

  private searchAsWritten(text: string): Found[] {
    const found: Found[] = [];
    const isCut = text.includes(CUT);
    for (const [value, name] of this.names) {
      const opening = isCut ? value.slice(0, SHORTEST_CUT_SECRET) : value;
      for (let start = text.indexOf(opening); start >= 0; start = text.indexOf(opening, start + 1)) {
        let length = opening.length;
        while (length < value.length && text[start + length] === value[length]) length++;
        if (length === value.length) found.push({ start, end: start + length, name });
        else if (text[start + length] === CUT) found.push({ start, end: start + length });
      }
    }
    for (const { fragment, start } of this.fragments.size > 0 ? fragmentsOf(text) : [])
      if (this.fragments.has(fragment)) found.push({ start, end: start + FRAGMENT_LENGTH });
    return found;
  }
}

function* fragmentsOf(text: string): Generator<{ fragment: string; start: number }> {
  for (const { 0: run, index } of text.matchAll(KEY_CHARACTERS))
    for (let at = 0; at + FRAGMENT_LENGTH <= run.length; at++)
      yield { fragment: run.slice(at, at + FRAGMENT_LENGTH), start: index + at };
}

/** For each place in the decoded text, its end included, the place in the text that it came from. */
function originsOf(text: string, pattern: RegExp, decode: (escape: string) => string): number[] {
  const origins: number[] = [];
  let at = 0;
  for (const { 0: escape, index } of text.matchAll(pattern)) {
    while (at < index) origins.push(at++);
    for (let left = decode(escape).length; left > 0; left--) origins.push(index);
    at += escape.length;
  }
  while (at <= text.length) origins.push(at++);
  return origins;
}
