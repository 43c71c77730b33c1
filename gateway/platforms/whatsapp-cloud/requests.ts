import { z } from 'zod';
import { invalidParameter, refuseWith } from './errors.ts';

// What a bot can post to /{phone-number-id}/messages, with Meta's limits.

/** Meta does not say what it counts. Code points are the more lenient choice. */
const fits = (max: number) => (value: string) => value.length <= max || [...value].length <= max;
const text = (max: number) => z.string().min(1).refine(fits(max), `must be at most ${max} characters long`);
const Word = z.string().toLowerCase();

/** A mistake that Meta answers with 131009, and not with 100. */
const notValid = (error: string) => ({ error, params: { isNotValid: true } });
const Digits = z.union([z.string(), z.number()]).transform(String);

export const MediaSource = z
  .object({
    id: Digits.optional(),
    link: z.url({ protocol: /^https?$/ }).optional(),
    caption: text(1024).or(z.literal('')).optional(),
    filename: z.string().optional(),
  })
  .refine(({ id, link }) => (id === undefined) !== (link === undefined), 'needs either id or link');
export type MediaSource = z.infer<typeof MediaSource>;

const isUnique = (values: string[]) => new Set(values).size === values.length;
const Header = z
  .object({
    type: Word.pipe(z.enum(['text', 'image', 'video', 'document'])).optional(),
    text: text(60).optional(),
    image: MediaSource.optional(),
    video: MediaSource.optional(),
    document: MediaSource.optional(),
  })
  .refine((header) => !header.type || header[header.type], notValid('The header lacks what its type names'));
const framed = (maxBody: number) =>
  z.object({
    header: Header.optional(),
    body: z.object({ text: text(maxBody) }),
    footer: z.object({ text: text(60) }).optional(),
  });

const ButtonTitle = z
  .string()
  .refine(
    (title) => title && fits(20)(title),
    notValid('Button title length invalid. Min length: 1, Max length: 20'),
  );
const RowTitle = z.string().min(1).refine(fits(24), notValid('Row title is too long. Max length is 24'));

const ReplyButtons = z
  .array(z.object({ type: z.literal('reply'), reply: z.object({ id: text(256), title: ButtonTitle }) }))
  .min(1)
  .max(3, 'must hold at most 3 buttons')
  .refine((buttons) => isUnique(buttons.map(({ reply }) => reply.title)), notValid('Duplicate button title'))
  .refine((buttons) => isUnique(buttons.map(({ reply }) => reply.id)), 'has a duplicate button id');

const Sections = z
  .array(
    z.object({
      title: text(24).optional(),
      rows: z
        .array(
          z.object({ id: text(200), title: RowTitle, description: text(72).or(z.literal('')).optional() }),
        )
        .min(1),
    }),
  )
  .min(1)
  .max(10)
  .refine((sections) => sections.flatMap(({ rows }) => rows).length <= 10, 'must hold at most 10 rows in all')
  .refine(
    (sections) => isUnique(sections.flatMap(({ rows }) => rows.map(({ id }) => id))),
    'has a duplicate row id',
  )
  .refine(
    (sections) => sections.length === 1 || sections.every(({ title }) => title),
    notValid('Each section needs a title when there is more than one'),
  );

const FlowData = z.record(z.string(), z.unknown());
const FlowParameters = z
  .object({
    flow_message_version: Digits.refine((version) => version === '3', 'must be 3'),
    flow_cta: z.string().min(1),
    flow_id: Digits.optional(),
    flow_name: z.string().optional(),
    flow_token: z.string().optional(),
    mode: Word.pipe(z.enum(['draft', 'published'])).optional(),
    flow_action: Word.pipe(z.enum(['navigate', 'data_exchange'])).optional(),
    flow_action_payload: z.object({ screen: z.string().optional(), data: FlowData.optional() }).optional(),
  })
  .refine(
    ({ flow_id: id, flow_name: name }) => !id !== !name,
    notValid('A flow needs either flow_id or flow_name'),
  );

const Interactive = z.discriminatedUnion('type', [
  framed(1024).extend({ type: z.literal('button'), action: z.object({ buttons: ReplyButtons }) }),
  framed(4096).extend({
    type: z.literal('list'),
    header: Header.refine(
      ({ image, video, document }) => !(image ?? video ?? document),
      notValid('A list can have only a header of type text'),
    ).optional(),
    action: z.object({ button: text(20), sections: Sections }),
  }),
  framed(1024).extend({
    type: z.literal('cta_url'),
    action: z.object({ parameters: z.object({ display_text: text(20), url: z.string() }) }),
  }),
  framed(1024).extend({
    type: z.literal('flow'),
    action: z.object({ name: z.literal('flow'), parameters: FlowParameters }),
  }),
  framed(1024).extend({
    type: z.literal('location_request_message'),
    header: z.undefined('is not allowed in a location request').optional(),
    footer: z.undefined('is not allowed in a location request').optional(),
    action: z.object({ name: z.literal('send_location') }),
  }),
]);
export type Interactive = z.infer<typeof Interactive>;

const Coordinate = (max: number) => Digits.pipe(z.coerce.number<string>().min(-max).max(max));
const Place = z.object({ latitude: Coordinate(90), longitude: Coordinate(180), name: z.string().optional() });

const Localized = z.object({ fallback_value: z.string() });
const Parameter = z
  .object({
    parameter_name: z.string(),
    text: Digits,
    currency: Localized,
    date_time: Localized,
    image: MediaSource,
    video: MediaSource,
    document: MediaSource,
    location: Place,
    payload: z.string(),
    coupon_code: z.string(),
    action: z.object({ flow_token: z.string(), flow_action_data: FlowData }).partial(),
  })
  .partial()
  .extend({ type: Word });
const Component = z.object({
  type: Word,
  sub_type: Word.optional(),
  index: Digits.optional(),
  parameters: z.array(Parameter).default([]),
});
const Template = z.object({
  name: z.string().regex(/^[a-z\d_]{1,512}$/, 'must be lower-case letters, digits and underscores'),
  language: z.object({ code: z.string().min(2) }),
  components: z.array(Component).default([]),
});
export type Template = z.infer<typeof Template>;

export const CONTENTS = {
  text: z.object({ body: text(4096) }),
  image: MediaSource,
  video: MediaSource,
  audio: MediaSource,
  document: MediaSource,
  sticker: MediaSource,
  location: Place,
  contacts: z.array(z.object({ name: z.object({ formatted_name: z.string() }) })).min(1),
  interactive: Interactive,
  template: Template,
  reaction: z.object({ message_id: z.string(), emoji: z.string().max(32).default('') }),
};

export const Envelope = z.looseObject({
  messaging_product: z.literal('whatsapp'),
  recipient_type: z.string().optional(),
  to: Digits.optional(),
  recipient: z.string().optional(),
  type: z
    .string()
    .toLowerCase()
    .pipe(z.enum(Object.keys(CONTENTS) as (keyof typeof CONTENTS)[]))
    .prefault('text'),
  context: z.object({ message_id: z.string() }).optional(),
  biz_opaque_callback_data: text(512).optional(),
});
export type Envelope = z.infer<typeof Envelope>;

export const ReadMark = z.object({
  messaging_product: z.literal('whatsapp'),
  status: z.literal('read'),
  message_id: z.string(),
  typing_indicator: z.object({ type: z.literal('text') }).optional(),
});

export function parse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  name?: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(value, { reportInput: true });
  const [issue] = error?.issues ?? [];
  if (!issue) return data as z.output<Schema>;
  if (issue.code === 'custom' && issue.params?.isNotValid) refuseWith(131009, issue.message);
  const [first = 'body', ...rest] = [...(name ? [name] : []), ...issue.path].map(String);
  const param = first + rest.map((key) => `['${key}']`).join('');
  return invalidParameter(
    issue.input === undefined ? `The parameter ${param} is required.` : `Param ${param} ${issue.message}`,
  );
}
