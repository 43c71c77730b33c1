import { validate, z } from 'zod';
import { Change } from '../core/changes.ts';
import { Message } from '../core/message.ts';

/** Gives a function that checks a value against the schema without copying it, and throws a ZodError. */
export function validator<Schema extends z.ZodType>(schema: Schema): (value: unknown) => z.output<Schema> {
  let compiled: Schema | undefined;
  return (value) =>
    validate((compiled ??= z.compile(schema)), value) ? (value as z.output<Schema>) : schema.parse(value);
}

/** Zod spends time on each optional field, present or not, so those that most messages have are tried first. */
const PLAIN_CHANGES: Partial<Record<Change['type'], z.ZodType>> = {
  message: z.object({
    message: Message.pick({
      id: true,
      threadId: true,
      role: true,
      author: true,
      text: true,
      spans: true,
      timestamp: true,
      platformId: true,
      userKey: true,
      delivery: true,
    }).strict(),
  }),
  'amend-message': z.object({ id: z.int(), fields: Message.pick({ delivery: true }).strict() }),
};

/** One for each type: compiled whole, the schema is a function too large for V8 to optimise. */
const validators = new Map(
  Change.options.map((schema) => {
    const type = schema.shape.type.value;
    const plain = PLAIN_CHANGES[type];
    return [type, validator(plain ? z.union([plain, schema]) : schema)];
  }),
);

export const validChange = (change: Change) => validators.get(change.type)!(change);
