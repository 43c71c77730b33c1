import { maskForLog } from '../../core/secrets.ts';

/** Twice Telegram's longest message, which may be all surrogate pairs. */
const MAX_STRING_LENGTH = 8192;
/** Longer than any token, so that the cut cannot leave part of one unmasked. */
const MASK_MARGIN = 1024;
const MAX_DEPTH = 32;
const BYTES_PER_VALUE = 32;
const MAX_PAYLOAD_BYTES = 2 ** 20;
const SECRET_FIELD = /^((secret|provider|access|verify)_token|token)$/i;

/** A request or a response as it was at the time, without file bytes, and roughly what it costs to keep. */
export class Payload {
  bytes = 0;
  private readonly value: unknown;

  constructor(value: unknown) {
    this.value = this.copy(value, 0);
  }

  /** Masking waits until here, since most calls are never read. */
  read(): unknown {
    const json = JSON.stringify(this.value, (name, value: unknown) => {
      if (typeof value === 'string')
        return SECRET_FIELD.test(name) ? '*'.repeat(value.length) : maskForLog(value);
      if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([field, inner]) => [maskForLog(field), inner]));
    });
    return json && JSON.parse(json);
  }

  private copy(value: unknown, depth: number): unknown {
    this.bytes += BYTES_PER_VALUE;
    if (typeof value === 'string') return this.copyText(value);
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Uint8Array) return `[${value.length} bytes]`;
    if (depth === MAX_DEPTH) return '[nested too deeply]';
    const copy = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
    for (const name of Object.keys(value)) {
      const isFull = this.bytes > MAX_PAYLOAD_BYTES;
      this.bytes += name.length;
      // As a field of a plain object, it would set the prototype.
      copy[name === '__proto__' ? '[__proto__]' : name] = isFull
        ? '[the rest is left out]'
        : this.copy(Reflect.get(value, name), depth + 1);
      if (isFull) break;
    }
    return copy;
  }

  private copyText(text: string): string {
    this.bytes += 2 * Math.min(text.length, MAX_STRING_LENGTH);
    if (text.length <= MAX_STRING_LENGTH) return text;
    const start = maskForLog(text.slice(0, MAX_STRING_LENGTH + MASK_MARGIN)).slice(0, MAX_STRING_LENGTH);
    // A slice would keep the whole text alive.
    return structuredClone(`${start}… [${text.length} characters in all]`);
  }
}
