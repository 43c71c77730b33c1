import { validate, z } from 'zod';
import { Change } from '../core/changes.ts';

/** Gives a function that checks a value against the schema without copying it, and throws a ZodError. */
export function validator<Schema extends z.ZodType>(schema: Schema): (value: unknown) => z.output<Schema> {
  let compiled: Schema | undefined;
  return (value) =>
    validate((compiled ??= z.compile(schema)), value) ? (value as z.output<Schema>) : schema.parse(value);
}

export const validChange = validator(Change);
