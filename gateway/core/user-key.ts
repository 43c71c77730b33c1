import { z } from 'zod';

const marks = z.registry<{ isUserKey: true }>();

/**
 * The schema of every stored field that names a user. Erasing them removes the nearest list item or map entry
 * around such a field: a voter from a poll, a reaction from a message, a message from its thread.
 */
export const UserKey = z.string().register(marks, { isUserKey: true });

export const isUserKey = (schema: z.core.$ZodType) => marks.get(schema)?.isUserKey === true;

/** A value without the items that name the user. Undefined if the value names them itself, and so goes whole. */
export function withoutUser<Value>(schema: z.core.$ZodType, value: Value, key: string): Value | undefined {
  if (!JSON.stringify(value)?.includes(JSON.stringify(key))) return value;
  const kept = strip(schema, value, key);
  return kept === THEIRS ? undefined : (kept as Value);
}

export const belongsTo = (schema: z.core.$ZodType, value: object, key: string) =>
  withoutUser(schema, value, key) === undefined;

const THEIRS = Symbol('theirs');

function strip(schema: z.core.$ZodType, value: unknown, key: string): unknown {
  if (value === undefined || value === null || value === THEIRS) return value;
  if (isUserKey(schema)) return value === key ? THEIRS : value;
  if (schema instanceof z.ZodArray)
    return (value as unknown[]).map((item) => strip(schema.element, item, key)).filter(isKept);
  if (schema instanceof z.ZodRecord) {
    const entries = Object.entries(value).map(([name, item]) => [
      strip(schema.keyType, name, key),
      strip(schema.valueType, item, key),
    ]);
    return Object.fromEntries(entries.filter((entry) => entry.every(isKept)));
  }
  if (schema instanceof z.ZodObject) {
    const entries = Object.entries(value).map(([name, field]) => [
      name,
      Object.hasOwn(schema.shape, name) ? strip(schema.shape[name], field, key) : field,
    ]);
    return entries.every((entry) => entry.every(isKept)) ? Object.fromEntries(entries) : THEIRS;
  }
  return partsOf(schema, value).reduce((rest: unknown, part) => strip(part, rest, key), value);
}

const isKept = (value: unknown) => value !== THEIRS;

/** The schemas that describe the same value as this one does. */
function partsOf(schema: z.core.$ZodType, value: unknown): z.core.$ZodType[] {
  if (schema instanceof z.ZodIntersection) return [schema.def.left, schema.def.right];
  if (schema instanceof z.ZodUnion)
    return schema.options.filter((option) => z.safeParse(option, value).success);
  // Optional, nullable, default and the like.
  return 'unwrap' in schema ? [(schema as z.ZodOptional).unwrap()] : [];
}
