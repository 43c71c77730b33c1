import { z } from 'zod';

/** For the editor, which reads patterns without Unicode classes. */
export const jsonSchemaOf = (schema: z.ZodType) =>
  z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.pattern?.includes('\\p')) delete jsonSchema.pattern;
    },
  });
