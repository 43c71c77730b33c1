// What a scenario can say. The package publishes these types, so this file imports no other package's.

export type PlatformName = 'telegram' | 'whatsapp' | 'whatsapp-cloud';

/** A number and one unit, such as "500ms", "90s" or "8h". */
export type DurationText = string;

/**
 * Which chat. An action without `as` is the first user's. An expectation with neither looks at the chat of
 * the last action.
 */
export interface Where {
  /** A user's key. */
  as?: string;
  /** The title of a group or a chat. Without it, the user's newest private chat. */
  in?: string;
}

export interface Patience {
  /** How long the bot may take. The default is "10s". */
  timeout?: DurationText;
  /** How long a wire bot must be quiet to count as finished. By default, a little over its longest pause so far. */
  quiet?: DurationText;
}

/** The newest message that holds this text, or a side's nth message in the chat, from 1. */
export type MessageRef = string | { from: 'bot' | 'user'; nth: number };

export const FILE_KINDS = [
  'file',
  'photo',
  'sticker',
  'document',
  'video',
  'animation',
  'audio',
  'voice',
  'video_note',
] as const;

/** A path from the scenario's folder, or the bytes as a `data:` URL. `file` lets the content decide the kind. */
type Attachment = { [Kind in (typeof FILE_KINDS)[number]]?: string };

export interface Say extends Where, Attachment {
  /** The text, or a file's caption. */
  text?: string;
  /** The file's name, where it is not the path's. */
  name?: string;
  location?: { latitude: number; longitude: number };
  contact?: { phone: string; name: string };
  replyTo?: MessageRef;
  /** The name of a forum's topic. */
  topic?: string;
  /** On WhatsApp: typed on the bot's own phone. */
  fromBot?: boolean;
}

/** All that is given must hold for one message. */
export interface TextTest {
  /** It holds this text. Text between slashes, such as `/hello/i`, is a pattern. */
  text?: string | RegExp;
  /** It is exactly this text. */
  equals?: string;
  /** It matches this regular expression. */
  matches?: string | RegExp;
}

export interface Counts {
  /** Exactly this many, once the bot has finished. */
  count?: number;
  atMost?: number;
  atLeast?: number;
}

export interface Expect extends Where, Patience, TextTest, Counts {
  /** It has buttons with these labels, under it or in place of the keyboard. An empty list means none. */
  buttons?: string[];
  /** The kind of its media, such as "photo" or "poll". */
  media?: string;
  /** No message holds this text, once the bot has finished. */
  not?: string | RegExp;
  /** The bot answers a press with a notice that holds this text. */
  toast?: string | RegExp;
  /** It comes no sooner than this after the last action, in real time. */
  notBefore?: DurationText;
  /** It may have come before the last action. */
  early?: boolean;
}

export interface ExpectTranscript extends TextTest, Counts, Patience {
  as?: string;
  role?: 'user' | 'assistant' | 'system';
  /** No entry holds this text. */
  not?: string | RegExp;
}

export interface Fault {
  kind:
    | 'refuse'
    | 'delay'
    | 'hold'
    | 'lose-response'
    | 'deliver-twice'
    | 'cut'
    | 'flood-limits'
    | 'withhold'
    | 'kill';
  /** The platform's name for a call, `send` for any new message, or `deliver`. Without it, every call. */
  method?: string;
  /** How many calls it hits. Without it, it lasts until it is cleared. */
  count?: number;
  /** For `refuse`: 403, 429, or 500 to 599. */
  status?: number;
  /** For 429, in seconds. */
  retryAfter?: number;
  /** For `delay`. */
  by?: DurationText;
  /** For `kill`: before or after the call is applied. */
  when?: 'before' | 'after';
  /** By default, the one that the scenario is running on. */
  platform?: PlatformName;
}

export type Signal = 'SIGTERM' | 'SIGINT' | 'SIGKILL';

/** The fields of each step, by its name in a file. */
export interface StepFields {
  say: Say;
  /** By default, on the newest message that has the button. */
  press: Where & { button: string; message?: MessageRef };
  /** By default, the user's last message. */
  edit: Where & { text: string; message?: MessageRef };
  /** By default, the user's last message. */
  delete: Where & { message?: MessageRef };
  /** By default, on the bot's last message, or else the user's. Without an emoji, it takes one back. */
  react: Where & { emoji?: string; message?: MessageRef };
  /** By default, in the newest poll. */
  vote: Where & { options: string[]; message?: MessageRef };
  /** By default, the user's last message. */
  redeliver: Where & { message?: MessageRef };
  block: Where;
  unblock: Where;
  addressing: Where & { by: 'pn' | 'lid' };
  reset: Where & { keepHistory?: boolean };
  'new chat': {
    as?: string;
    /** By default, the one that the scenario is running on. */
    platform?: PlatformName;
    /** For `in`, to come back to it after another new chat. */
    title?: string;
  };
  'new group': {
    title: string;
    /** The first is its creator. By default, all the users. */
    users?: string[];
    kind?: 'group' | 'supergroup';
    isForum?: boolean;
    botIsAdmin?: boolean;
  };
  /** Changes the standing of `user` in a group, or without one the bot's. */
  member: Where & {
    status: 'member' | 'administrator' | 'restricted' | 'left' | 'kicked';
    user?: string;
    rights?: string[];
  };
  stop: { signal?: Signal };
  start: {};
  restart: { signal?: Signal };
  advance: { by: DurationText };
  disconnect: { reason?: 'connection-lost' | 'restart-required' | 'replaced' | 'logged-out' };
  /** With `as` or `in`, it hits only that chat. */
  fault: Where & Fault;
  'wait until held': Pick<Patience, 'timeout'>;
  /** Until a fault has refused a call. After the timeout it goes on, since a deaf bot makes none. */
  'wait until hit': Pick<Patience, 'timeout'>;
  /** Held calls go through, unless they are dropped. */
  'clear faults': { held?: 'release' | 'drop' };
  expect: Expect;
  'expect silence': Where & Patience;
  'expect transcript': ExpectTranscript;
  'expect running': Patience;
  /** The bot ends by itself, or by a `kill` fault. Any other crash fails the scenario. */
  'expect exit': Pick<Patience, 'timeout'>;
}

export type Verb = keyof StepFields;
export type Step<Of extends Verb = Verb> = { [Name in Of]: { do: Name } & StepFields[Name] }[Of];

/** The field that a value right after the step's name sets, as in `say: hi`. */
export const MAIN_FIELDS = {
  say: 'text',
  press: 'button',
  edit: 'text',
  delete: 'message',
  react: 'emoji',
  vote: 'options',
  redeliver: 'message',
  block: 'as',
  unblock: 'as',
  addressing: 'by',
  reset: 'as',
  'new chat': 'as',
  'new group': 'title',
  member: 'status',
  stop: 'signal',
  restart: 'signal',
  advance: 'by',
  disconnect: 'reason',
  fault: 'kind',
  'clear faults': 'held',
  expect: 'text',
  'expect silence': 'quiet',
  'expect transcript': 'text',
} as const satisfies { [Name in Verb]?: keyof StepFields[Name] };

export const mainFieldOf = (verb: Verb) => (MAIN_FIELDS as Partial<Record<Verb, string>>)[verb];

/** The actions after which an expectation can still be about the answer to the action before. */
export const ASIDES = new Set<Verb>([
  'fault',
  'clear faults',
  'redeliver',
  'disconnect',
  'start',
  'new chat',
  'new group',
]);

export interface ScenarioUser {
  key: string;
  /** The name that the bot sees. */
  name?: string;
  telegramId?: number | string;
  phone?: string;
}

/** A bot's entry in threadlab.json. Here it needs no name. */
export interface InlineBot {
  platforms: PlatformName[];
  command?: string;
  handler?: string;
  [setting: string]: unknown;
}

export interface Setting extends Patience {
  /** A bot in threadlab.json, or a bot's own settings. It can be left out if the config has one bot. */
  bot?: string | InlineBot;
  /** They come before the config's users, and take the place of any with the same key. */
  users?: ScenarioUser[];
}

export interface Scenario extends Setting {
  title?: string;
  /** By default, each of the bot's. */
  platforms?: PlatformName[];
  steps: Step[];
}
