import type { FastifySchemaCompiler, FastifySerializerCompiler } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import { z } from 'zod';

/** A compiled schema is several times as fast, but compiling them all would slow the start. */
function onFirstUse<Result>(schema: z.ZodType, make: (compiled: z.ZodType) => (value: unknown) => Result) {
  let made: (value: unknown) => Result;
  return (value: unknown) => (made ??= make(z.compile(schema)))(value);
}

const validator: FastifySchemaCompiler<z.ZodType> = (route) =>
  onFirstUse(route.schema, (schema) => validatorCompiler({ ...route, schema }));

const serializer: FastifySerializerCompiler<z.ZodType> = (route) =>
  onFirstUse(route.schema, (schema) => (value) => JSON.stringify(schema.parse(value)));

/** Every schema is Zod's, so Fastify's own compilers are never loaded, and the build leaves them out. */
export const compilersFactory = {
  buildValidator: () => validator as never,
  buildSerializer: () => serializer as never,
};
