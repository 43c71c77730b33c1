import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { BotState, BotStatus, Transport } from '../../core/bot-status.ts';
import type { Media, Native } from '../../core/content.ts';
import type { Core } from '../../core/core.ts';
import type { Problem } from '../../core/errors.ts';
import type { Group } from '../../core/group.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { PlatformRules } from '../../core/platform.ts';
import type { ServiceHost } from '../../network/http.ts';
import type { Service } from '../../network/service.ts';
import type { PlatformAccess } from '../definition.ts';
import type { Disconnect } from './controls.ts';
import type { LivePayload } from './live-payloads.ts';
import type { MiniApps } from './mini-apps.ts';
import type { Payments } from './payments.ts';
import type { PortRoute } from './webhooks/post.ts';
import type { FlowOf } from './flow-screens.ts';

/** What can be seen of a bot that Threadlab starts, apart from its config. */
export interface BotFacts {
  /** The value of its first variable with such a name. */
  valueOf(name: RegExp): string | undefined;
  /** The first match in its variables, its command, its code or its files of settings. */
  search(text: RegExp): string | undefined;
  source: {
    includes(text: RegExp): boolean;
    constant(name: RegExp): string | undefined;
    paths(options?: { onlyPosted: boolean }): string[];
  };
}

/** What the gateway gives a platform. */
export interface PlatformHost extends ServiceHost {
  core: Core;
  workspace: Workspace;
  /** Where the built bundles are. */
  assetFolder: string;
  /** The gateway is for one scenario or check, and others may be running beside it. */
  isThrowaway?: boolean;
  /** The gateway's own address, once it listens. */
  url(): string;
  statusOf(bot: string): BotStatus;
  isDebugging(bot: string): boolean;
  /** The ports that other programs held as the bot's process began. Without a process, there is no telling. */
  heldPortsOf(bot: string): Set<number> | undefined;
  /** Whether a bot that has been prepared gets free ports in place of its fixed ones. */
  getsOwnPorts(bot: string): boolean;
  portRouteOf(bot: string): PortRoute;
  /** The ports that the bot's own processes listen on, or last did. */
  portsOf(bot: string): number[];
  /** Undefined until the bot has been started. */
  factsOf(bot: string): BotFacts | undefined;
  /** Tells whoever started the bot of something that was found or chosen. */
  note(bot: string, text: string): void;
  /** Kills the bot's process, and reports it as failed. */
  refuseRun(bot: string, problem: Problem): void;
  /** The bot is ready for its messages. `pid` is its process, when the redirect named it. */
  onListening(bot: string, pid?: number): void;
  /** Adds a line to the bot's output. */
  tell(bot: string, line: string): void;
  onCrash(error: unknown): void;
}

/** The chat that a raw payload names. */
export interface RawChat {
  account: string;
  group?: Pick<Group, 'kind' | 'title'>;
}

/** A bot's calls that wait for its messages, as they are steered while its clock moves. */
export interface LongPollControl {
  /** The ids of those that are waiting. */
  open(): number[];
  /** Answers them as if their time were up. */
  end(): void;
  /** Until the function that it gives is called, none ends for lack of messages. */
  keepOpen(): () => void;
}

/** A platform whose protocol bots speak to the gateway. */
export interface WirePlatform extends Service {
  rules: PlatformRules;
  accessFor(bot: BotConfig): PlatformAccess;
  transportOf(bot: string): Transport | undefined;
  /** What users call a bot after an @, where bots have such names. */
  usernameOf?(bot: string): string;
  longPollsOf?(bot: string): LongPollControl;
  /** Hands over again a message that the bot has been given. */
  redeliver(thread: Thread, message: Message): void;
  /** Throws for a raw payload that cannot be delivered. Gives the chat that it names, if it names one. */
  readRaw(payload: Native): RawChat | undefined;
  /** Gives a raw payload the ids and times of this run. Absent where a payload has none. */
  makeLive?(live: LivePayload): Native;
  /** With the `socket` capability, ends the bot's. Says whether one was open. */
  disconnect?(bot: string, reason: Disconnect): boolean;
  /** With the `profiles` capability, changes that of a private thread's user. */
  addToProfile?(thread: Thread, added: { bio?: string; media?: Media }): void;
  /** Absent where nothing can be paid. */
  payments?: Payments;
  miniApps?: MiniApps;
  /** For a platform whose messages can offer a flow. */
  flowOf?: FlowOf;
  /** Called once the gateway listens. */
  start(): void;
  /** Rejects if the bot must not be started. */
  beforeStart?(bot: BotConfig): Promise<void>;
  /** Settles once a graceful stop would lose nothing that is on its way to the bot. */
  beforeStop?(bot: string): Promise<void>;
  onBotState(bot: string, state: BotState): void;
  /** The bot listens on other ports than before. */
  onPorts?(bot: string): void;
  close(): void;
}
