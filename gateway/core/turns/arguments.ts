import { z } from 'zod';
import { DURATION_HINT, isAboutDuration } from '../duration.ts';
import { refuse } from '../errors.ts';
import { IsoDate, PageSize } from '../history.ts';
import { FileKind } from '../content.ts';
import { MAX_FILE_BYTES } from '../limits.ts';
import { Platform, TranscriptRole } from '../model.ts';

// Handlers may be plain JavaScript, so what they pass is checked.

const Paging = z.strictObject({ limit: PageSize.default(30), offsetId: z.int().positive().optional() });
const Whose = z.strictObject({ userKey: z.string().nullish() });
const Described = z.strictObject({
  kind: FileKind,
  name: z.string().optional(),
  mimeType: z.string().optional(),
});
const Bytes = z.instanceof(Uint8Array).refine(({ length }) => length <= MAX_FILE_BYTES, 'is over 50 MiB');

export const ARGUMENTS = {
  reply: z.strictObject({
    text: z.string(),
    replyTo: z.int().optional(),
    media: z.union([Described.extend({ data: Bytes }), Described.extend({ url: z.string() })]).optional(),
  }),
  react: z.strictObject({ emoji: z.emoji().max(32), messageId: z.int().optional() }),
  'history.read': Paging.extend({
    before: z
      .union([IsoDate, z.number(), z.date().transform(Number)], 'is not an ISO date, a Date or milliseconds')
      .optional(),
  }),
  'history.search': Paging.extend({ text: z.string().min(1) }),
  'transcripts.append': Whose.extend({
    role: TranscriptRole,
    text: z.string().max(65_536),
    platformMessageId: z.string().optional(),
    formatted: z.json().optional(),
  }),
  'transcripts.list': Whose.extend({
    platforms: z.array(Platform).optional(),
    threadId: z.string().optional(),
    roles: z.array(TranscriptRole).optional(),
    limit: z.int().min(0).optional(),
  }),
  'transcripts.count': Whose,
  'transcripts.delete': Whose,
};

export function checkArguments<Name extends keyof typeof ARGUMENTS>(name: Name, given: unknown) {
  const checked = checkCall(`turn.${name}`, ARGUMENTS[name], given ?? {}, 'See the Turn type.');
  return checked as z.output<(typeof ARGUMENTS)[Name]>;
}

/** Names the call and the field that is wrong. A schema may bring a fix of its own. */
export function checkCall<Schema extends z.ZodType>(
  call: string,
  schema: Schema,
  given: unknown,
  fix: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  const [issue] = error?.issues ?? [];
  if (!issue) return data as z.output<Schema>;
  const ownFix = issue.code === 'custom' ? issue.params?.fix : undefined;
  const cause = `${[call, ...issue.path].join(': ')}: ${issue.message}.`;
  return refuse(cause, isAboutDuration(issue.message) ? DURATION_HINT : (ownFix ?? fix));
}
