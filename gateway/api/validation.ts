import type { FastifySchemaCompiler, FastifySerializerCompiler } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import type { z } from 'zod';

const validator: FastifySchemaCompiler<z.ZodType> = (route) => {
  const validate = validatorCompiler(route);
  // A POST with nothing to say may leave its body out.
  return (value) => validate(value ?? {});
};

const serializer: FastifySerializerCompiler<z.ZodType> = (route) => (value) =>
  JSON.stringify(route.schema.parse(value));

/** Every schema is Zod's, so Fastify's own compilers are never loaded, and the build leaves them out. */
export const compilersFactory = {
  buildValidator: () => validator as never,
  buildSerializer: () => serializer as never,
};
