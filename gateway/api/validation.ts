import type { FastifySchemaCompiler, FastifySerializerCompiler } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { Message } from '../core/message.ts';

/** A compiled schema is several times as fast, but compiling them all would slow the start. */
function onFirstUse<Result>(schema: z.ZodType, make: (compiled: z.ZodType) => (value: unknown) => Result) {
  let made: (value: unknown) => Result;
  return (value: unknown) => (made ??= make(z.compile(schema)))(value);
}

const validator: FastifySchemaCompiler<z.ZodType> = (route) => {
  const validate = onFirstUse(route.schema, (schema) => validatorCompiler({ ...route, schema }));
  // A POST with nothing to say may leave its body out.
  return (value) => validate(value ?? {});
};

const serializer: FastifySerializerCompiler<z.ZodType> = (route) =>
  // A message was checked against this very schema when it was stored.
  route.schema === Message
    ? JSON.stringify
    : onFirstUse(route.schema, (schema) => (value) => JSON.stringify(schema.parse(value)));

/** Every schema is Zod's, so Fastify's own compilers are never loaded, and the build leaves them out. */
export const compilersFactory = {
  buildValidator: () => validator as never,
  buildSerializer: () => serializer as never,
};
