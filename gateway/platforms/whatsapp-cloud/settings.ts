import type { z as zod } from 'zod';
import type { Zod } from '../definition.ts';

/** What Meta keeps for a business, and the config has to stand in for. A template is in Meta's own shape. */
export function botSettings(z: Zod) {
  const Text = z.string().min(1, 'is empty');
  const Word = Text.toUpperCase();
  const Id = z.union([Text, z.int()], 'must be text').transform(String);
  const Button = z.looseObject({
    type: Word.describe('QUICK_REPLY, URL, PHONE_NUMBER, COPY_CODE, OTP or FLOW'),
    text: Text.optional(),
    url: Text.optional(),
    phone_number: Text.optional(),
    flow_id: Id.optional(),
    flow_name: Text.optional(),
    flow_action: Text.optional(),
    navigate_screen: Text.optional(),
  });
  const Component = z.looseObject({
    type: Word.describe('HEADER, BODY, FOOTER or BUTTONS'),
    format: Word.optional().describe('For a header: TEXT, IMAGE, VIDEO, DOCUMENT or LOCATION'),
    text: Text.optional().describe('It may hold {{1}} or {{name}}.'),
    buttons: z.array(Button).optional(),
    add_security_recommendation: z.boolean().optional(),
    code_expiration_minutes: z.int().optional(),
  });
  const Template = z
    .looseObject({
      name: z.string().regex(/^[a-z\d_]{1,512}$/, 'must be lower-case letters, digits and underscores'),
      language: Text.describe('Such as en_US.'),
      category: Word.regex(
        /^(MARKETING|UTILITY|AUTHENTICATION)$/i,
        'must be MARKETING, UTILITY or AUTHENTICATION',
      ).default('MARKETING'),
      status: Word.default('APPROVED').describe('One that is not APPROVED cannot be sent.'),
      components: z.array(Component),
    })
    .refine(
      ({ category, components }) =>
        components.some(({ type, text }) => type === 'BODY' && (text ?? category === 'AUTHENTICATION')),
      {
        error: 'has no body',
        params: { fix: 'Add a component such as { "type": "BODY", "text": "Hello {{1}}" }.' },
      },
    );
  const Flow = z
    .strictObject({
      id: Id.optional().describe('The bot’s flow_id.'),
      name: Text.optional().describe('The bot’s flow_name.'),
      json: Text.describe('The path of its Flow JSON, relative to this file.'),
      endpoint: z
        .string()
        .regex(/^\/\S*$/, 'must be a path such as "/flow"')
        .optional()
        .describe('The path of its data endpoint, on the webhook’s server.'),
      publicKey: Text.optional().describe('The path of the PEM file that requests to it are encrypted for.'),
    })
    .refine(({ id, name }) => (id ?? name) !== undefined, {
      error: 'has neither an id nor a name',
      params: { fix: 'Give it the "id" or the "name" that the bot sends.' },
    })
    .refine(({ endpoint, publicKey }) => !endpoint || publicKey, {
      error: 'has an endpoint and no key',
      params: { fix: 'Set "publicKey" to the path of the bot’s public key.' },
    });
  return {
    templates: z
      .array(Template)
      .optional()
      .describe('For whatsapp-cloud: the only templates that the bot can send, as Meta lists them.'),
    flows: z.array(Flow).optional().describe('For whatsapp-cloud: the only flows that the bot can send.'),
  };
}

type Listed<Name extends keyof ReturnType<typeof botSettings>> = NonNullable<
  zod.output<ReturnType<typeof botSettings>[Name]>
>[number];
export type RegisteredTemplate = Listed<'templates'>;
export type RegisteredFlow = Listed<'flows'>;
