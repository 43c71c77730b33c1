import { z } from 'zod';
import { BOT_STATES, TRANSPORTS } from '../bots/status.ts';
import { Duration } from '../core/duration.ts';
import type { ErrorCode } from '../core/errors.ts';
import { IsoDate, PageSize } from '../core/history.ts';
import { Message } from '../core/message.ts';
import {
  Marker,
  Platform,
  StopSignal,
  Thread,
  TranscriptEntry,
  TranscriptGaps,
  TranscriptRole,
} from '../core/model.ts';
import { KeptTranscripts } from '../library/reader/schema.ts';
import { ACTION_SCHEMAS, ById } from './action-schemas.ts';
import type { Operation } from './routes.ts';
import { WHATSAPP_SCHEMAS } from './whatsapp-schemas.ts';
import { WIRE_SCHEMAS } from './wire-schemas.ts';

const Problem = z.object({
  code: z.string() as unknown as z.ZodType<ErrorCode>,
  message: z.string().describe('The cause.'),
  fix: z.string(),
  output: z.array(z.string()).optional(),
  line: z.int().optional(),
});

export const ErrorBody = z.object({ error: Problem });

const Access = z.object({ apiRoot: z.string(), token: z.string(), phoneNumberId: z.string().optional() });

const BotInfo = z.object({
  name: z.string(),
  platforms: z.array(Platform),
  state: z
    .enum(BOT_STATES)
    .describe('`stalled`: alive, but it never connected. `waiting`: started by hand, and not connected.'),
  managed: z.boolean().describe('Whether Threadlab starts and stops it.'),
  hasHandler: z.boolean(),
  hasStore: z.boolean(),
  transports: z
    .partialRecord(Platform, z.enum(TRANSPORTS))
    .describe('How it gets its messages. Telegram’s is absent until the bot polls or sets a webhook.'),
  isDebugging: z.boolean(),
  pid: z.int().optional(),
  queued: z.int().describe('Messages that it has not confirmed.'),
  problem: Problem.optional(),
  probe: z.string().optional(),
  telegram: Access.optional(),
  'whatsapp-cloud': Access.optional(),
});
export type BotInfo = z.infer<typeof BotInfo>;

const UserInfo = z.object({
  key: z.string(),
  name: z.string(),
  isConfigured: z.boolean().describe('False for someone who has left the config, or whom a resolver named.'),
  transcriptCount: z.int(),
});
export type UserInfo = z.infer<typeof UserInfo>;

const ThreadInfo = Thread.extend({ messageCount: z.int(), lastMessage: Message.optional() });
export type ThreadInfo = z.infer<typeof ThreadInfo>;

const ByName = z.object({ name: z.string() });
const WithSignal = z.strictObject({ signal: StopSignal.default('SIGTERM') });
const Starting = WithSignal.extend({
  debug: z
    .strictObject({ env: z.record(z.string(), z.string()) })
    .nullish()
    .describe('The variables that attach a debugger. They hold for later starts too, until null is given.'),
});
const ByKey = z.object({ key: z.string().min(1) });
const Parties = z.strictObject({ bot: z.string(), platform: Platform, user: z.string() });
const Limit = z.coerce.number<number>().pipe(PageSize);

/** In a query, a list is written with commas or by repeating the name. */
const listOf = <Item extends string>(item: z.ZodType<Item, Item>) =>
  z
    .union([z.string(), z.array(z.string())])
    .transform((given) =>
      [given]
        .flat()
        .flatMap((part) => part.split(','))
        .map((part) => part.trim())
        .filter(Boolean),
    )
    .pipe(z.array(item as z.ZodType<Item, string>));

/** `input` is the query of a GET or a DELETE, and the body of a POST. */
export const SCHEMAS = {
  getGateway: {
    summary: 'The gateway’s process, its clock, and any mistake in the config',
    output: z.object({
      pid: z.int(),
      now: z.int(),
      clockOffsetMs: z.int(),
      configProblem: Problem.optional(),
    }),
  },
  listBots: { summary: 'The configured bots', output: z.object({ bots: z.array(BotInfo) }) },
  getBotOutput: {
    summary: 'The last lines of a bot’s current or last run',
    params: ByName,
    output: z.object({ lines: z.array(z.string()) }),
  },
  readBotStore: {
    summary: 'The transcripts that the bot itself keeps in its `store`',
    params: ByName,
    output: KeptTranscripts,
  },
  startBot: {
    summary: 'Starts a bot, unless it is running. Answers once it is connected',
    params: ByName,
    input: Starting,
    output: BotInfo,
  },
  stopBot: {
    summary: 'Stops a bot’s whole process tree. Answers once it is gone',
    params: ByName,
    input: WithSignal.extend({ debug: z.null().optional().describe('Null ends debugging.') }),
    output: BotInfo,
  },
  restartBot: {
    summary: 'Stops a bot and starts it again. Answers once it is connected',
    params: ByName,
    input: Starting,
    output: BotInfo,
  },
  advanceClock: {
    summary: 'Lets simulated time pass',
    input: z.strictObject({ by: Duration }),
    output: z.object({ now: z.int(), clockOffsetMs: z.int() }),
  },
  listUsers: {
    summary: 'Everyone in the config or in the record',
    output: z.object({ users: z.array(UserInfo) }),
  },
  readTranscript: {
    summary: 'The newest entries that match, in append order, and the size of the whole transcript',
    params: ByKey,
    input: z
      .strictObject({
        platforms: listOf(Platform),
        roles: listOf(TranscriptRole),
        threadId: z.string(),
        limit: z.coerce.number<number>().int().min(0),
      })
      .partial(),
    output: z.object({ entries: z.array(TranscriptEntry), count: z.int(), ...TranscriptGaps.shape }),
  },
  clearTranscript: {
    summary: 'Empties a user’s transcript, and keeps their threads',
    params: ByKey,
    output: z.object({ deleted: z.int() }),
  },
  eraseUser: {
    summary: 'Erases all that a user said and was told. Answers once it is gone from the disk',
    params: ByKey,
    output: z.object({ threads: z.int(), messages: z.int() }),
  },
  listThreads: {
    summary:
      'Groups, and the threads that hold a message, most recently used first. `user` also finds their groups',
    input: Parties.partial(),
    output: z.object({ threads: z.array(ThreadInfo) }),
  },
  mintThread: {
    summary: 'New chat: a fresh account, unless the user’s is pinned or has had no private chat with the bot',
    input: Parties,
    output: z.object({ threadId: z.string() }),
  },
  openThread: {
    summary: 'The user’s present chat with a bot, empty or not. It never changes their account',
    input: Parties.extend({
      preferredId: z.string().optional().describe('A thread of theirs to stay in, if it still exists.'),
    }),
    output: z.object({ threadId: z.string() }),
  },
  checkThread: {
    summary: 'Whether a thread holds a message',
    params: ById,
    output: z.object({ known: z.boolean() }),
  },
  ...ACTION_SCHEMAS,
  readMessages: {
    summary: 'The newest messages that match and are older than the cursor, oldest first',
    params: ById,
    input: z.strictObject({
      limit: Limit.default(30),
      before: IsoDate.optional(),
      offset_id: z.coerce.number<number>().int().min(1).optional(),
      after_id: z.coerce
        .number<number>()
        .int()
        .min(0)
        .optional()
        .describe(
          'Reads forwards: the oldest messages that are newer than this one. `hasMore` then means newer ones.',
        ),
      q: z.string().optional(),
      masked: z
        .union([z.boolean(), z.stringbool()])
        .optional()
        .describe('For saving: the bot’s secrets give way to the names of their variables.'),
    }),
    output: z.object({
      messages: z.array(Message),
      markers: z.array(Marker),
      hasMore: z.boolean(),
      thread: Thread,
    }),
  },
  searchMessages: {
    summary: 'Searches all history. Newest first',
    input: z.strictObject({ q: z.string().min(1, 'is empty'), limit: Limit.default(30) }),
    output: z.object({ hits: z.array(z.object({ message: Message, thread: Thread })), hasMore: z.boolean() }),
  },
  resetThread: {
    summary: 'Ends the session. Only `keepHistory: false` also clears the thread',
    params: ById,
    input: z.strictObject({ keepHistory: z.boolean().default(true) }),
    output: z.object({}),
  },
  stopTurn: {
    summary: 'Ends a handler’s turn, silently',
    params: ById,
    output: z.object({ stopped: z.boolean() }),
  },
  ...WHATSAPP_SCHEMAS,
  ...WIRE_SCHEMAS,
  readFile: {
    summary: 'The bytes of a message’s media',
    params: z.object({ id: z.string() }),
    output: z.object({ base64: z.string() }),
  },
} satisfies Record<Operation, OperationSchema>;

export interface OperationSchema {
  summary: string;
  /** Where it differs from the usual limit. */
  bodyLimit?: number;
  params?: z.ZodType;
  input?: z.ZodType;
  output: z.ZodType;
}

type Schemas = typeof SCHEMAS;
type Sent<Schema, Part extends string> = Schema extends Record<Part, z.ZodType> ? z.input<Schema[Part]> : {};
type Parsed<Schema, Part extends string> =
  Schema extends Record<Part, z.ZodType> ? z.output<Schema[Part]> : {};
type Named<Fields> = string extends keyof Fields ? {} : Fields;

/** What a caller gives: the path's parameters and the input, in one object. */
export type Input<Name extends Operation> = Sent<Schemas[Name], 'params'> &
  Named<Sent<Schemas[Name], 'input'>>;
export type ParsedInput<Name extends Operation> = Parsed<Schemas[Name], 'params'> &
  Named<Parsed<Schemas[Name], 'input'>>;
export type Output<Name extends Operation> = z.output<Schemas[Name]['output']>;
