// What the package publishes for `openLab`. It imports no other package's types.
import type { MainFields, StepFields } from '../../actions/steps.generated.ts';
import type { PlatformName } from '../../core/turns/turn.ts';

export interface ScenarioUser {
  key: string;
  /** The name that the bot sees. */
  name?: string;
  lastName?: string;
  /** Without the @. */
  username?: string;
  /** Such as "de". The default is "en". With "none", the bot is not told. */
  language?: string;
  premium?: boolean;
  telegramId?: number | string;
  phone?: string;
}

/** An entry of `chats` in threadlab.json. */
export interface ScenarioChat {
  key: string;
  kind?: 'group' | 'supergroup' | 'channel';
  id?: number | string;
  username?: string;
  title?: string;
  owner?: string;
  admins?: string[];
  members?: string[];
  bots?: Record<string, 'administrator' | 'member' | 'left'>;
  isForum?: boolean;
  needsApproval?: boolean;
  discussion?: string;
}

/** A bot's entry in threadlab.json. Here it needs no name. */
export interface InlineBot {
  platforms: PlatformName[];
  command?: string;
  handler?: string;
  [setting: string]: unknown;
}

/** What a scenario and a lab have in common. */
export interface Setting {
  /** A bot in threadlab.json, or a bot's own settings. It can be left out if the config has one bot. */
  bot?: string | InlineBot;
  /** They come before the config's users, and take the place of any with the same key. */
  users?: ScenarioUser[];
  /** They take the place of any of the config's chats with the same key. */
  chats?: ScenarioChat[];
  /** How long the bot may take. The default is "10s". */
  timeout?: string;
  /** The longest that the bot pauses with no sign of work. */
  quiet?: string;
  /** The bot's messages that hold one of these texts or patterns are left out of every expectation. */
  ignore?: string[];
}

/** Settings that take the place of the bot's own, as in threadlab.json. */
export interface BotOverrides {
  /** Laid over the bot's own variables. */
  env?: Record<string, string | number | boolean>;
  command?: string;
  cwd?: string;
  files?: 'copy' | 'in-place';
  setup?: string;
  network?: 'open' | { allow: string[] };
  input?: string[];
  startTimeout?: string;
  stopTimeout?: string;
}

export interface LabOptions extends Omit<Setting, 'bot'>, BotOverrides {
  /** A bot in threadlab.json, by its name or as `{ name, ...overrides }`; or a bot's own settings. */
  bot?: Setting['bot'] | ({ name: string; platforms?: undefined } & BotOverrides & Record<string, unknown>);
  /** By default, the bot's first. */
  platform?: PlatformName;
  /** Where to start looking for threadlab.json, and what paths start from. By default, the current folder. */
  folder?: string;
  /** Hears each line that the bot prints. */
  onOutput?(line: string): void;
}

export interface Reply {
  text: string;
  /** The labels of the buttons under it. */
  buttons: string[];
  /** The kind of its media, such as "photo". */
  media?: string;
  /** The parameters of the call that sent it, or that edited it last. A handler's messages have none. */
  // oxlint-disable-next-line typescript/no-explicit-any -- Its shape is the platform's, and a test reads into it.
  readonly raw?: any;
}

type Verb = keyof StepFields;

/** In code, a pattern can be a RegExp. */
type WithPatterns<Given> = {
  [Field in keyof Given]: Field extends 'text' | 'matches' | 'not' | 'toast' | 'url' | 'data'
    ? Given[Field] | RegExp
    : Field extends 'buttons' | 'formatting'
      ? WithPatterns<NonNullable<Given[Field]>[number & keyof NonNullable<Given[Field]>]>[]
      : Given[Field];
};
type Fields<Name extends Verb> = Name extends `expect${string}` | 'call app'
  ? WithPatterns<StepFields[Name]>
  : StepFields[Name];

export type Say = Fields<'say'>;
export type Expect = Fields<'expect'>;
export type ExpectTranscript = Fields<'expect transcript'>;
export type Fault = Fields<'fault'>;

type MethodName<Name> = Name extends `${infer First} ${infer Rest}`
  ? `${First}${Capitalize<MethodName<Rest>>}`
  : Name;

interface Answers {
  expect: Reply[];
  /** `url` is the page with its launch parameters, if it is served on this machine. */
  'open app': { initData: string; queryId?: string; url?: string };
  'call app': { status: number; text: string };
}

type Answer<Name> = Promise<Name extends keyof Answers ? Answers[Name] : void>;
type WithFields<Name extends Verb> =
  {} extends Fields<Name> ? (fields?: Fields<Name>) => Answer<Name> : (fields: Fields<Name>) => Answer<Name>;
type WithMain<Name extends Verb, Main extends keyof Fields<Name>> = (
  main: Exclude<Fields<Name>[Main], undefined | { nth: number }>,
  fields?: Omit<Fields<Name>, Main>,
) => Answer<Name>;

type Method<Name extends Verb> =
  MainFields extends Record<Name, infer Main extends keyof Fields<Name>>
    ? WithMain<Name, Main> & WithFields<Name>
    : WithFields<Name>;

/**
 * A running bot, with a method for each step of a scenario: `say('hi', { as: 'lin' })`, `expect(/Hello/)`,
 * `expectSilence()`, `restart('SIGKILL')`. An expectation that is not met rejects with an AssertionError.
 */
export type Lab = { [Name in Verb as MethodName<Name>]: Method<Name> } & {
  /** The folder that the bot runs in: its copy, where a test can read what it has written. */
  folder: string;
  /** Stops the bot, and deletes the record and the copy. It rejects if every step passed, but a fault has hit nothing. */
  close(): Promise<void>;
};
