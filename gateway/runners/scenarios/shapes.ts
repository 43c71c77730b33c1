import { z } from 'zod';
import { ACTION_SCHEMAS } from '../../api/action-schemas.ts';
import { Config } from '../../config/schema.ts';
import { Contact, Location, Media } from '../../core/content.ts';
import { DURATION_HINT, parseDuration } from '../../core/duration.ts';
import { messageOf } from '../../core/errors.ts';
import { Group } from '../../core/group.ts';
import { Platform, StopSignal, TranscriptRole } from '../../core/model.ts';
import { ADDRESSINGS, DISCONNECTS } from '../../platforms/whatsapp/controls.ts';
import { FaultInput, HeldCalls } from '../../testing/faults/schema.ts';
import { compilePattern, isPattern } from './patterns.ts';
import { FILE_KINDS, type StepFields, type Verb } from './steps.ts';

// The rules for what steps.ts types. The descriptions are what the editor shows.

const MAX_WAIT_MS = 24 * 3_600_000;

const Text = z.string().min(1, { error: 'is empty', abort: true });
const Duration = z.string().refine((text) => parseDuration(text) !== undefined, {
  error: 'is not a duration',
  params: { fix: DURATION_HINT },
});
const Wait = Duration.refine((text) => (parseDuration(text) ?? 0) <= MAX_WAIT_MS, 'must be at most a day');

const patternIf = (isOne: (text: string) => boolean) =>
  Text.superRefine((text, context) => {
    try {
      if (isOne(text)) compilePattern(text);
    } catch (error) {
      const fix = 'Correct it, or use "equals" for plain text.';
      context.addIssue({ code: 'custom', message: messageOf(error), params: { fix } });
    }
  });
const Part = patternIf(isPattern);

const as = Text.optional().describe('The key of the user.');
const where = {
  as,
  in: Text.optional().describe('The title of a group or a chat. Without it, the newest private chat.'),
};
const timeout = Wait.optional().describe('How long the bot may take. The default is 10s.');
const patience = {
  timeout,
  quiet: Wait.optional().describe(
    'How long the wire must be quiet for a bot to have finished. By default, a little over its longest pause so far.',
  ),
};
const message = z
  .union(
    [Text, z.strictObject({ from: z.enum(['bot', 'user']), nth: z.int().min(1) })],
    'must be a part of its text, or such as {from: bot, nth: 2}',
  )
  .optional()
  .describe('The newest message that holds this text, or such as {from: bot, nth: 2}.');
const signal = StopSignal.optional().describe('The default is SIGTERM.');

const tests = {
  text: Part.optional().describe('It holds this text. Text between slashes is a pattern.'),
  equals: Text.optional().describe('It is exactly this text.'),
  matches: patternIf(() => true)
    .optional()
    .describe('It matches this regular expression.'),
  not: Part.optional().describe('None holds this text, once the bot has finished.'),
  count: z.int().min(0).optional().describe('Exactly this many, once the bot has finished.'),
  atMost: z.int().min(0).optional(),
  atLeast: z.int().min(1).optional(),
};
const Attachment = Text.optional().describe('A path from this file’s folder, or a data: URL.');
const attachments = Object.fromEntries(FILE_KINDS.map((kind) => [kind, Attachment])) as Record<
  (typeof FILE_KINDS)[number],
  typeof Attachment
>;

const given = (fields: object, ...names: string[]) =>
  names.filter((name) => (fields as Record<string, unknown>)[name] !== undefined);
const mistake = (error: string, fix: string) => ({ error, params: { fix } });
const step = <Shape extends z.ZodRawShape>(description: string, shape: Shape) =>
  z.strictObject(shape).describe(description);

const hasOneCount = (fields: { count?: number; atLeast?: number; atMost?: number }) =>
  fields.count === undefined
    ? (fields.atLeast ?? 0) <= (fields.atMost ?? Infinity)
    : given(fields, 'atLeast', 'atMost').length === 0;
const COUNTS_DISAGREE = mistake('has counts that disagree', 'Give "count", or else a range.');

export const STEP_SHAPES = {
  say: step('A user sends a message.', {
    text: Text.optional().describe('The text, or a file’s caption.'),
    ...where,
    ...attachments,
    name: Text.optional().describe('The name of the file.'),
    location: Location.strict().optional(),
    contact: Contact.strict().optional(),
    replyTo: message,
    topic: Text.optional().describe('The name of a forum’s topic.'),
    fromBot: z.boolean().optional().describe('On WhatsApp: typed on the bot’s own phone.'),
  })
    .refine(
      (fields) => given(fields, 'text', ...FILE_KINDS, 'location', 'contact').length > 0,
      mistake('has nothing to send', 'Give it a text. Put one that starts with # in quotes.'),
    )
    .refine(
      (fields) => given(fields, ...FILE_KINDS, 'location', 'contact').length <= 1,
      mistake('has more than one attachment', 'Send them one by one.'),
    ),
  press: step('A user presses a button.', { button: Text, message, ...where }),
  edit: step('A user edits a message, by default their last.', { text: Text, message, ...where }),
  delete: step('A user deletes a message, by default their last.', { message, ...where }),
  react: step('A user reacts, by default to the bot’s last message.', {
    emoji: Text.optional(),
    message,
    ...where,
  }),
  vote: step('A user votes in a poll.', { options: z.array(Text), message, ...where }),
  redeliver: step('The bot gets a message again, by default the last.', { message, ...where }),
  block: step('A user blocks the bot.', where),
  unblock: step('A user unblocks the bot.', where),
  addressing: step('A WhatsApp bot sees the user by phone number or by LID.', {
    by: z.enum(ADDRESSINGS),
    ...where,
  }),
  reset: step('Ends the session.', { keepHistory: z.boolean().optional(), ...where }),
  'new chat': step('The user starts afresh, with a new account.', {
    as,
    platform: Platform.optional().describe('By default, the one that the scenario is running on.'),
    title: Text.optional().describe('For "in", to come back to it.'),
  }),
  'new group': step('Opens a group with the bot in it.', {
    title: Text,
    users: z.array(Text).min(1, 'is empty').optional(),
    kind: Group.shape.kind.optional(),
    isForum: z.boolean().optional(),
    botIsAdmin: z.boolean().optional(),
  }),
  member: step('Changes the standing of a user in a group, or without one the bot’s.', {
    status: ACTION_SCHEMAS.setMember.input.shape.status,
    user: Text.optional(),
    rights: z.array(Text).optional(),
    ...where,
  }),
  stop: step('Stops the bot.', { signal }),
  start: step('Starts the bot, and waits until it is connected.', {}),
  restart: step('Stops the bot and starts it again.', { signal }),
  advance: step('Lets simulated time pass.', { by: Duration }),
  disconnect: step('Ends a WhatsApp bot’s socket.', { reason: z.enum(DISCONNECTS).optional() }),
  fault: step('Injects a fault. With "as" or "in", it hits only that chat.', {
    kind: z.enum(FaultInput.options.map(({ shape }) => shape.kind.value)),
    method: FaultInput.options[0].shape.method,
    count: FaultInput.options[0].shape.count,
    status: z.int().optional().describe('For refuse: 403, 429, or 500 to 599.'),
    retryAfter: z.int().optional().describe('For 429, in seconds.'),
    by: Duration.optional().describe('For delay.'),
    when: z.enum(['before', 'after']).optional().describe('For kill.'),
    platform: Platform.optional(),
    ...where,
  }).superRefine(({ as: _user, in: _group, ...fault }, context) => {
    for (const issue of FaultInput.safeParse(fault, { reportInput: true }).error?.issues ?? []) {
      if (issue.code !== 'unrecognized_keys') context.addIssue({ input: undefined, ...issue });
      else context.addIssue({ code: 'custom', path: issue.keys, message: `is not for ${fault.kind}` });
    }
  }),
  'wait until held': step('Waits until a fault holds a call.', { timeout }),
  'wait until hit': step('Waits until a fault has refused a call, or else for the timeout.', { timeout }),
  'clear faults': step('Clears all faults.', { held: HeldCalls.optional() }),
  expect: step('The bot sends or edits a message.', {
    ...tests,
    buttons: z.array(Text).optional().describe('It has buttons with these labels. An empty list means none.'),
    media: z.enum(Media.shape.kind.options.flatMap(({ options }) => options)).optional(),
    notBefore: Wait.optional().describe('It comes no sooner than this after the last action.'),
    early: z.boolean().optional().describe('It may have come before the last action.'),
    toast: Part.optional().describe('The bot answers a press with a notice that holds this text.'),
    ...where,
    ...patience,
  })
    .refine(
      (fields) => given(fields, ...Object.keys(tests), 'buttons', 'media', 'toast', 'notBefore').length > 0,
      mistake(
        'expects nothing',
        'Give it a text, in quotes if it starts with #. For any answer, give "atLeast: 1".',
      ),
    )
    .refine(
      (fields) =>
        fields.toast === undefined ||
        given(fields, 'text', 'equals', 'matches', 'buttons', 'media', 'notBefore').length === 0,
      mistake('is about both a notice and a message', 'Give "toast" an "expect" of its own.'),
    )
    .refine(hasOneCount, COUNTS_DISAGREE),
  'expect silence': step('The bot finishes, and says nothing more.', { ...where, ...patience }),
  'expect transcript': step('The user’s transcript has such an entry.', {
    ...tests,
    role: TranscriptRole.optional(),
    as,
    ...patience,
  })
    .refine(
      (fields) => given(fields, ...Object.keys(tests)).length > 0,
      mistake('expects nothing', 'Give it a text or a count.'),
    )
    .refine(hasOneCount, COUNTS_DISAGREE),
  'expect running': step('The bot finishes, and is still running.', patience),
  'expect exit': step('The bot ends by itself, or by a kill fault.', { timeout }),
} satisfies { [Name in Verb]: z.ZodType<StepFields[Name]> };

export const VERBS = Object.keys(STEP_SHAPES) as Verb[];

const ConfigBot = Config.shape.bots.element;
export const InlineBotShape = ConfigBot.extend({ name: ConfigBot.shape.name.default('bot') });
export const UserShape = Config.shape.users.unwrap().element;

/** All but the steps, for a scenario that names its bot. */
export const HeadShape = z.strictObject({
  title: Text.optional().describe('What the scenario shows. The default is the file’s name.'),
  bot: Text.optional().describe('A bot in threadlab.json, or a bot’s own settings.'),
  platforms: z.array(Platform).min(1, 'is empty').optional().describe('By default, each of the bot’s.'),
  users: z.array(UserShape).optional().describe('They come before those in threadlab.json.'),
  ...patience,
});
export const InlineHeadShape = HeadShape.extend({ bot: InlineBotShape });
