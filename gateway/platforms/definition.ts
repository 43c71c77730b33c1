import type { z } from 'zod';
import type { DrillId } from '../config/drill-ids.ts';
import type { Span } from '../core/content.ts';
import type { Invite } from '../core/group.ts';
import type { Message } from '../core/message.ts';
import type { Platform, Thread } from '../core/model.ts';
import type { HostRoute, RealHosts } from '../network/hosts.ts';

/** The parts of Zod that settings are made with. A declaration file cannot name the type of the whole module. */
export interface Zod {
  array: typeof z.array;
  boolean: typeof z.boolean;
  int: typeof z.int;
  looseObject: typeof z.looseObject;
  record: typeof z.record;
  strictObject: typeof z.strictObject;
  string: typeof z.string;
  union: typeof z.union;
}

/** What a platform can do. Code outside its folder asks for one of these, and never for its name. */
export interface Capabilities {
  /** Whether a bot is told that a user has edited a message. */
  edits: boolean;
  /** How a bot's own messages come back to it, if they do. */
  echo?: 'messages' | 'statuses';
  /** What the other kind of address is called, where a user's phone number can give way to one. */
  secondAddress?: string;
  /** Whether a 429 says how long to wait. */
  retryAfter: boolean;
  /** Whether a send is refused only after the bot's library has reported it as sent. */
  lateRefusals: boolean;
  /** Whether a bot keeps a socket open, which can be ended. */
  socket: boolean;
  /** Whether a bot can be in a group. */
  groups?: boolean;
  /** What a user's app sends when they first open a chat with a bot. */
  startCommand?: string;
  /** Whether a basic group can become a supergroup, with another address. */
  groupUpgrades?: boolean;
  /** What a bot can be in a channel, where there are channels. */
  channels?: 'administrator' | 'any';
  /** Whether a user can speak in the name of a group or a channel, and a channel can have a discussion group. */
  senderChats?: boolean;
  /** Whether a user's message can have a `form`, such as view-once or a status update. */
  forms?: boolean;
  /** Whether users can turn on disappearing messages, and change a group's title and rules. */
  chatSettings?: boolean;
  /** Whether users can call a bot. */
  calls?: boolean;
  /** Whether a bot is told of a message whose content the platform does not pass on. */
  unsupportedMessages?: boolean;
  /** Whether a bot can send templates, whose wording the platform keeps. */
  templates?: boolean;
  /** Whether a bot is given the polls that users send. */
  polls?: boolean;
  /** Whether every poll shows its voters, and none is a quiz. */
  plainPolls?: boolean;
  dice?: boolean;
  /** Whether a user can let a bot answer for their own account. */
  businessAccounts?: boolean;
  boosts?: boolean;
  /** Whether a bot can read the photos, the music and the bio that a user has chosen. */
  profiles?: boolean;
  /** The call by which a bot asks for a user's file, where users can send larger ones than it gives. */
  downloads?: { method: string; maxBytes: number };
  /** Whether a bot can show an answer while it writes it. */
  drafts?: boolean;
  /** Whether formatting travels beside a text, and not as marks in it. */
  spans?: boolean;
}

/** The likely cause of a finding, and its cure. */
export interface Advice {
  cause: string;
  cure: string;
  /** It chooses the sentence that is added for the bot's own library. */
  topic?: CureTopic;
}

export type CureTopic =
  | 'uncaught'
  | 'open-press'
  | 'rate-limit'
  | 'markup'
  | 'long-text'
  | 'lost-state'
  | 'shared-state'
  | 'concurrency'
  | 'pre-checkout'
  | 'migration'
  | 'unwrapping'
  | 'signature';

/** A library that bots are written with, and how the commonest faults are cured in it. */
export interface BotLibrary {
  name: string;
  language: 'javascript' | 'python' | 'go';
  /** What a bot imports. */
  modules: string[];
  /** What a manifest lists, where that differs. */
  packages?: string[];
  /** It serves a webhook, and knows nothing of the platform. */
  isServer?: boolean;
  /** Whether the code that imports it is written for the version that the cures are for. */
  fits?(source: string): boolean;
  /** Each completes "In <name>, …". */
  cures: Partial<Record<CureTopic, string>>;
}

/** How a bot reaches a platform at the gateway. The token is the simulator's own. */
export interface PlatformAccess {
  apiRoot: string;
  token: string;
  phoneNumberId?: string;
}

/** A pattern in a bot's output, and what the developer should do about it. */
export type NextStep = [output: RegExp, fix: string];

/** What a platform's app draws of a message from the fields that only it understands. */
export interface Presentation {
  isMediaSpoiler?: boolean;
  isCaptionAbove?: boolean;
  pollDescription?: { text: string; spans?: Span[] };
}

/** What a user is to the platform. */
export interface Accounts {
  /** The user's setting that pins one. */
  setting: string;
  fromSetting(value: string): string;
  /** What is shown before one. */
  prefix: string;
}

/**
 * All that can be known of a platform without running it. The chat bundles this too, so a definition imports nothing
 * of Node's, and is handed Zod.
 */
export interface PlatformDefinition {
  id: Platform;
  title: string;
  /** The title where there is little room. */
  label: string;
  /** The app that its users chat in. */
  app: string;
  capabilities: Capabilities;
  accounts: Accounts;
  /** The address of a group or a channel, from the id that bots know it by. Undefined for an id of another shape. */
  groupAddressOf?(id: string): string | undefined;
  /** A chat's invite links, where users can join by them or ask to be let in. */
  invitesOf?(thread: Thread): Invite[];
  /** The links that open a chat with a bot and send it something. The pattern is global, to find them in a text. */
  deepLinks: { pattern: RegExp; example: string; namesBot?: boolean };
  /** The fields that it adds to a user, a bot and a bot's `webhook` in the config. */
  settings(zod: Zod): Record<'user' | 'bot' | 'webhook', z.ZodRawShape>;
  config: {
    /** What `${id.field}` can name. Without any, a bot can reach it only through the preload. */
    placeholders: (keyof PlatformAccess)[];
    /** The fields of `webhook` that are masked. */
    webhookSecrets?: string[];
    /** The setting that a bot which is started by hand must have, since its webhook cannot be found. */
    webhookByHand?: string;
  };
  /** What `init` knows a bot by. */
  detection: {
    packages: string[];
    /** Those of Python, Go, Rust and Deno. A Go module has no version at its end. */
    otherPackages?: string[];
    sourceText: RegExp;
  };
  /** The names under which bots keep what the platform issued. */
  variables?: {
    token: RegExp;
    /** By the field of `webhook`, or of the platform's access, that each stands for. */
    others?: Record<string, RegExp>;
    /** What a variable of such a name gets, if the bot reads it and it is not set. */
    defaults?: [name: RegExp, value: string][];
    /** For a second bot in the same process. */
    spareToken?(token: string, index: number): string;
  };
  hosts: RealHosts;
  routes(token: string): HostRoute[];
  /** Python clients that use a protocol which is not simulated. Making one ends the bot with the message. */
  refusedPythonClients?: { module: string; client: string; message: string }[];
  /** Python classes that refuse a placeholder for a token. One that does not match `shape` gives way to `standIn`. */
  strictPythonClients?: { module: string; client: string; shape: string; standIn: string }[];
  /** Python methods that handle signals by default, but on Windows only those that `argument` lists. */
  pythonSignalTakers?: { module: string; client: string; methods: string[]; argument: string }[];
  /** The whole of a real token. */
  tokenShape?: RegExp;
  /** How a client library keeps a login in files. A real one is left out of the bot's copy of its project. */
  savedLogin?: {
    /** The usual file. If it is real or cannot be read, the `keyFiles` beside it are left out too. */
    file: string;
    keyFiles: RegExp;
    /** Text near the start of a JSON file that holds a login, whatever its name. */
    telltale: string;
    isReal(json: unknown): boolean;
  };
  startUp: {
    /** What a bot has done once it counts as connected. */
    awaited: string;
    /** What to check if it has not. */
    check(webhookUrl: string | undefined, ports: number[]): string;
    /** What its part of the preload prints as it ends a bot, which may be one of any platform. */
    refusal?: NextStep;
    nextSteps?: NextStep[];
  };
  /** It takes the place of a drill's own, which holds for any platform. */
  advice: Partial<Record<DrillId, Partial<Advice>>>;
  /** The spans that its app shows in a message, where they are more than those that are stored. */
  shownSpans?(message: Pick<Message, 'text' | 'spans' | 'role'>): Span[];
  presentationOf?(message: Pick<Message, 'native'>): Presentation;
}
