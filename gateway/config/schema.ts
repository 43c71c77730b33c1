import { z } from 'zod';
import { isLoopback } from '../core/loopback.ts';
import { Platform } from '../core/model.ts';
import { isSocketPath, parseEntry } from '../core/allowed.ts';
import { ALL_PLATFORMS, type PlatformSettings } from '../platforms/registry.ts';
import { ChatConfig } from './chats.ts';
import { DRILL_IDS } from './drill-ids.ts';
import { jsonSchemaOf } from './json-schema.ts';
import {
  ENV_PLACEHOLDER,
  HandlerSettings,
  Text,
  ThreadHistory,
  Timeout,
  TranscriptSettings,
} from './library-settings.ts';
import { Name, Username } from './names.ts';
import { placeholder } from './placeholders.ts';
import { RULE_SETTINGS } from './rules.ts';

const LocalUrl = Text.refine(
  (url) => /^https?:\/\//i.test(url) && URL.canParse(url) && isLoopback(new URL(url)),
  {
    message: 'must be an http or https URL on this machine',
    params: { fix: 'Give the address that the bot listens on, such as "http://127.0.0.1:3000".' },
  },
);

type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** What all the platforms add to one part of the config. */
const platformFields = <Part extends keyof PlatformSettings>(part: Part): Merged<PlatformSettings[Part]> =>
  Object.assign({}, ...ALL_PLATFORMS.map(({ settings }) => settings(z)[part]));

/** What bots see of a user besides their name. */
export const Profile = z.object({
  lastName: Text.optional(),
  username: Username.optional().describe('Without the @.'),
  language: z
    .string()
    .regex(/^(none|[a-z]{2,3}(-[a-zA-Z\d]{1,8})*)$/, 'must be a tag such as "de" or "pt-br", or "none"')
    .optional()
    .describe('The language of their app. The default is "en". With "none", bots are not told.'),
  premium: z.boolean().optional().describe('They have Telegram Premium.'),
});

export const UserFields = z.strictObject({
  key: Name.describe('Identifies the user across platforms.'),
  name: Text.optional().describe('The name that bots see, or the first of two. Defaults to the key.'),
  ...Profile.shape,
  ...platformFields('user'),
});
export type UserFields = z.input<typeof UserFields>;

const User = UserFields.transform(({ key, name = key, ...settings }) => {
  const pinnedAccounts: Partial<Record<Platform, string>> = {};
  for (const { id, accounts } of ALL_PLATFORMS) {
    const value = settings[accounts.setting as keyof typeof settings];
    if (value !== undefined) pinnedAccounts[id] = accounts.fromSetting(String(value));
  }
  return { key, name, ...Profile.parse(settings), pinnedAccounts };
});
export type UserConfig = z.output<typeof User>;

/** Whatever is written here ends up in version control. */
function holdsPassword(url: string): boolean {
  const written = url.replace(ENV_PLACEHOLDER, '');
  return /\/\/[^/@:]*:.+@|[?&]\w*password=[^&]/i.test(written);
}

const Store = z
  .strictObject({
    url: Text.refine((url) => /^((rediss?|postgres(ql)?):\/\/|\$\{env\.\w+\}$)/.test(url), {
      message: 'must be a redis:// or a postgres:// URL',
      params: { fix: 'Write one such as "redis://localhost:6379", or "${env.REDIS_URL}".' },
    })
      .refine((url) => !holdsPassword(url), {
        message: 'holds a password',
        params: { fix: 'Write ${env.NAME} in its place, and set that variable where Threadlab starts.' },
      })
      .describe('A redis:// or postgres:// URL. ${env.NAME} stands for its password, or for all of it.'),
    prefix: Text.optional().describe(
      'The key prefix, if it is neither "threadlab" nor the Chat SDK’s default.',
    ),
  })
  .describe('Where the bot keeps its own transcripts. Threadlab only reads there.');

export const HOST_HINT =
  'Write a host with an optional port, such as "api.openai.com", "*.example.com" or "localhost:5432", or the path of a socket.';

export const AllowedHost = Text.refine(
  (entry) =>
    isSocketPath(entry) ||
    (/^((\*\.)?[\w.-]+|\[[\da-f:.]+\])(:[1-9]\d*)?$/i.test(entry) && (parseEntry(entry).port ?? 0) < 2 ** 16),
  { message: 'is not a host', params: { fix: HOST_HINT } },
);

const Network = z
  .union(
    [z.literal('open'), z.strictObject({ allow: z.array(AllowedHost) })],
    'must be "open" or { "allow": […] }',
  )
  .describe('What the bot may connect to besides the gateway. No setting opens a real platform.');

const { stopTimeout, ...handlerOnly } = HandlerSettings.shape;

const Bot = z.strictObject({
  name: Name.describe('The bot’s name in Threadlab. Its threads are stored under this name.'),
  platforms: z.array(Platform).min(1, 'is empty').describe('The platforms that the bot is on.'),
  command: Text.optional().describe('The shell command that runs the bot. Leave out to start it by hand.'),
  cwd: Text.optional().describe('The folder to run the command in, relative to this file.'),
  env: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String))
    .default({})
    .describe(`Extra environment. Values may hold ${placeholder('apiRoot')} and ${placeholder('token')}.`),
  network: Network.optional(),
  ...RULE_SETTINGS,
  files: z
    .enum(['copy', 'in-place'])
    .default('copy')
    .describe('The bot runs in a private copy of its project. With "in-place", it changes your own files.'),
  clock: z
    .enum(['simulated', 'real'])
    .default('simulated')
    .describe(
      'Time that passes moves a Node or Python bot’s own clock, and fires its timers. "real" leaves it alone.',
    ),
  setup: Text.optional().describe(
    'A shell command that runs before each scenario and check, as the bot would.',
  ),
  input: z
    .array(
      z.union([z.string().regex(/^.*$/, 'must be one line'), z.number()], 'must be text').transform(String),
    )
    .optional()
    .describe('Lines for the bot’s prompts, in the order in which it asks at each start.'),
  startTimeout: Timeout.prefault('30s').describe('How long the bot may take to connect.'),
  stopTimeout,
  resetCommand: Text.optional().describe('The message that Reset sends to the bot, such as "/reset".'),
  probe: Text.optional().describe('A message that the bot answers. An empty chat offers it.'),
  memory: z
    .strictObject({
      tell: Text.describe('Tells the bot a fact, such as "My name is Ada".'),
      ask: Text.describe('Asks for it back, such as "What is my name?".'),
      expect: Text.describe('What the answer holds if the bot remembers, such as "Ada".'),
    })
    .optional()
    .describe('A dialogue that shows whether the bot remembers, for the memory and identity drills.'),
  explore: z
    .strictObject({
      say: z
        .array(Text)
        .default([])
        .describe(
          'What the check cannot guess, such as a password or a phrase. It is tried at the start and on each question.',
        ),
      avoid: z
        .array(Text)
        .default([])
        .describe('The check never uses a button or a command that holds one of these texts, in any case.'),
    })
    .prefault({})
    .describe('Guides the check through the bot’s screens.'),
  checkAs: z
    .array(Text)
    .min(1, 'is empty')
    .optional()
    .describe('The keys of the only users that the bot answers. By default the check writes as strangers.'),
  expect: z
    .partialRecord(z.enum(DRILL_IDS), z.enum(['required', 'accepted']))
    .default({})
    .describe('By drill: "required" turns a warning into a failure, "accepted" a failure into a warning.'),
  store: Store.optional(),
  handler: Text.optional().describe('A .ts or .js module, relative to this file, that exports a handler.'),
  ...handlerOnly,
  ...platformFields('bot'),
  webhook: z
    .strictObject({
      url: LocalUrl.optional().describe(
        'Takes the place of the URL that the bot registers. Without a path, it keeps that URL’s path and query.',
      ),
      ...platformFields('webhook'),
    })
    .optional()
    .describe('Where a webhook bot listens on this machine, and its secrets, if they cannot be found.'),
});
export type BotConfig = z.output<typeof Bot> & {
  /** Present if `platforms` is only a guess. The bot may then speak any, and this lists those that it has connected to. */
  heardOn?: Platform[];
  /** The bot whose process it runs in, under a token of its own. The gateway finds this out; no file says it. */
  runsIn?: string;
};

/** Whether it can reach none of its owner's data, on which a moved clock would run its clean-up jobs. */
export const isSealed = ({ network, files }: BotConfig) =>
  files === 'copy' && network !== 'open' && !network?.allow.length;

/** Whether the bot talks to the platform itself, and not through the core. */
export const speaksWire = (bot: BotConfig, platform: Platform) =>
  !bot.handler && (bot.platforms.includes(platform) || bot.heardOn !== undefined);

export const Config = z.strictObject({
  $schema: z.string().optional(),
  users: z
    .array(User)
    .min(1, 'is empty')
    .prefault([{ key: 'ada', name: 'Ada' }])
    .describe('The simulated people who chat with the bots.'),
  chats: z.array(ChatConfig).default([]).describe('Groups and channels that the bots are in from the start.'),
  bots: z.array(Bot).describe('The bots under test.'),
  threadHistory: ThreadHistory,
  transcripts: TranscriptSettings.prefault({}).describe('Each user’s record across platforms and threads.'),
});
export type Config = z.output<typeof Config>;

/** The editor knows two extra keywords. */
export function configJsonSchema(): object {
  return {
    ...jsonSchemaOf(Config),
    title: 'Threadlab configuration',
    allowComments: true,
    allowTrailingCommas: true,
  };
}
