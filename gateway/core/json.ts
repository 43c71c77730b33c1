import type { Native } from './content.ts';
import { MAX_JSON_DEPTH } from './limits.ts';

// Reading JSON whose shape nothing has checked.

export const isMapping = (value: unknown): value is Native =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The objects in what should be a list of them. */
export const itemsOf = (list: unknown): Native[] => (Array.isArray(list) ? list.filter(isMapping) : []);

export const fieldsOf = (value: unknown): Native => (isMapping(value) ? value : {});

/** `fields` are names with spaces between them. */
export const hasOnly = (value: Native, fields: string) =>
  Object.keys(value).every((name) => fields.split(' ').includes(name));

/** A copy in which each object, from the innermost out, is what `change` makes of it. */
export function mapMappings<Value>(value: Value, change: (copy: Native) => Native): Value {
  if (Array.isArray(value)) return value.map((item) => mapMappings(item, change)) as Value;
  if (!isMapping(value)) return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, mapMappings(inner, change)]);
  return change(Object.fromEntries(entries)) as Value;
}

/** Whether any part of it can be walked and made a text. `String` throws at an object that has a field named toString. */
export const isReadable = (value: unknown, depthLeft = MAX_JSON_DEPTH): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (depthLeft > 0 &&
    !Object.hasOwn(value, 'toString') &&
    Object.values(value).every((inner) => isReadable(inner, depthLeft - 1)));

/** The value, or undefined for a text that is no JSON. */
export function parseJson(text: string | Buffer): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}

/** A string, and if that names a field which holds a long integer, the integer too. */
const STRING_AND_LONG_INTEGER = /"([^"\\]*(?:\\.[^"\\]*)*)"?(?:\s*:\s*(-?[1-9]\d{15,})(?![\d.e]))?/gis;

/** `JSON.parse` rounds an integer beyond 2^53, so this puts it in quotes, in each field whose name matches. */
export function quoteLongIntegers(json: string, names = /^/): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(STRING_AND_LONG_INTEGER, (whole, name: string, digits?: string) =>
    digits && !Number.isSafeInteger(Number(digits)) && names.test(name)
      ? `${whole.slice(0, -digits.length)}"${digits}"`
      : whole,
  );
}
