import { isMapping, quoteLongIntegers } from '../../core/json.ts';
import { nestsTooDeeply } from '../../core/limits.ts';
import { badRequest } from './errors.ts';

export class Upload {
  constructor(
    readonly name: string,
    readonly bytes: Uint8Array,
  ) {}
}

/** A call's parameters as Telegram sees them: whatever the encoding, each is text, and absent means empty. */
export class Params {
  /** As the bot sent them, for the traffic log. */
  readonly given: Record<string, unknown>;
  private readonly body: Record<string, unknown>;

  /** Of two texts with one name, the query's wins. An upload may share its name with either. */
  constructor(body: unknown, query?: unknown) {
    this.body = isMapping(body) ? body : {};
    this.given = isMapping(query) ? { ...this.body, ...query } : this.body;
    for (const name in this.given) if (this.has(name)) shallow(this.given[name]);
  }

  has(name: string): boolean {
    return Object.hasOwn(this.given, name) && !(this.given[name] instanceof Upload);
  }

  text(name: string): string {
    if (!this.has(name)) return '';
    const value = this.given[name];
    return typeof value === 'object' ? JSON.stringify(value) : String(value);
  }

  required(name: string): string {
    return this.text(name) || badRequest(`parameter "${name}" is required`);
  }

  /** Those of the named texts that are not empty. */
  pick<Name extends string>(...names: Name[]): Partial<Record<Name, string>> {
    const texts: Partial<Record<Name, string>> = {};
    for (const name of names) if (this.text(name)) texts[name] = this.text(name);
    return texts;
  }

  upload(name: string): Upload | undefined {
    const value = this.body[name];
    return value instanceof Upload ? value : undefined;
  }

  /** Reads the leading digits, so that anything else is zero. */
  integer(name: string, fallback = 0, min = -Infinity, max = Infinity): number {
    const given = this.given[name];
    const value = Number.isSafeInteger(given) ? Number(given) : leadingInteger(this.text(name), fallback);
    return Math.min(max, Math.max(min, value));
  }

  boolean(name: string): boolean {
    return ['true', 'yes', '1'].includes(this.text(name).trim().toLowerCase());
  }

  /** Malformed JSON is refused with `refusal`, or without one counts as absent. */
  json(name: string, refusal?: string): unknown {
    const text = this.text(name);
    return text === '' ? undefined : shallow(parseJson(text, refusal));
  }
}

const leadingInteger = (text: string, fallback: number) =>
  text === '' ? fallback : Number(/^-?\d{1,18}/.exec(text)?.[0] ?? 0);

/** Wherever Telegram takes a 64-bit id as a number, it also takes it as a string, which keeps all its digits. */
export function parseJson(text: string, refusal?: string): unknown {
  try {
    return parseLeniently(quoteLongIntegers(text));
  } catch {
    return refusal === undefined ? undefined : badRequest(refusal);
  }
}

/** Telegram takes a raw line break in a string, as a shell script sends it, and an escape of any character. */
function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const repair = (token: string) =>
      /^\\["\\/bfnrtu]/.test(token) ? token : JSON.stringify(token.at(-1)).slice(1, -1);
    return JSON.parse(
      text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?/gs, (string) => string.replace(/\\.|[^ -\uffff]/gs, repair)),
    );
  }
}

const shallow = (value: unknown) =>
  nestsTooDeeply(value) ? badRequest("can't parse parameter value: Too big object depth") : value;
