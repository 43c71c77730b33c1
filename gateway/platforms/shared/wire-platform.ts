import type { FastifyInstance } from 'fastify';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { BotState, BotStatus, Transport } from '../../core/bot-status.ts';
import type { Core } from '../../core/core.ts';
import type { Problem } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { PlatformRules } from '../../core/platform.ts';
import type { Network } from '../../network/network.ts';
import type { PlatformAccess } from '../definition.ts';
import type { Disconnect } from './controls.ts';

export interface Refusal {
  bot: string;
  method: string;
  /** 501 for what is not simulated. */
  status: number;
  reason: string;
}

/** What the gateway gives a platform. */
export interface PlatformHost {
  core: Core;
  workspace: Workspace;
  network: Network;
  /** Where the built bundles are. */
  assetFolder: string;
  /** The gateway's own address, once it listens. */
  url(): string;
  statusOf(bot: string): BotStatus;
  isDebugging(bot: string): boolean;
  /** The ports that other programs held as the bot's process began. Without a process, there is no telling. */
  heldPortsOf(bot: string): Set<number> | undefined;
  /** Kills the bot's process, and reports it as failed. */
  refuseRun(bot: string, problem: Problem): void;
  /** The bot is ready for its messages. `pid` is its process, when the redirect named it. */
  onListening(bot: string, pid?: number): void;
  /** Adds a line to the bot's output. */
  tell(bot: string, line: string): void;
  /** With a thread, it also shows in that chat. */
  onRefusal(refusal: Refusal, threadId?: string): void;
  onCrash(error: unknown): void;
}

/** A platform whose protocol bots speak to the gateway. */
export interface WirePlatform {
  rules: PlatformRules;
  /** The calls that a bot can make, as faults and the traffic log name them. */
  methods: readonly string[];
  /** A Fastify plugin. */
  routes(app: FastifyInstance): Promise<void>;
  accessFor(bot: BotConfig): PlatformAccess;
  transportOf(bot: string): Transport | undefined;
  /** Hands over again a message that the bot has been given. */
  redeliver(thread: Thread, message: Message): void;
  /** With the `socket` capability, ends the bot's. Says whether one was open. */
  disconnect?(bot: string, reason: Disconnect): boolean;
  /** Called once the gateway listens. */
  start(): void;
  /** Rejects if the bot must not be started. */
  beforeStart?(bot: BotConfig): Promise<void>;
  /** Settles once a graceful stop would lose nothing that is on its way to the bot. */
  beforeStop?(bot: string): Promise<void>;
  onBotState(bot: string, state: BotState): void;
  close(): void;
}
