import type { Core } from '../core.ts';
import type { Message } from '../message.ts';
import type { Thread } from '../model.ts';
import type { Surroundings } from './surroundings.ts';
import type { Handler, IdentityResolver } from './turn.ts';

/** Durations are in milliseconds. */
export interface TurnPolicy {
  freshnessWindow: number;
  /** Infinity, as under a debugger, lifts the turn's other time limits too. */
  turnTimeout: number;
  threadHistory: { maxMessages: number; ttl: number };
  /** User keys or accounts. Without it, everyone is let in. */
  allow?: string[];
  help?: string;
}

export const DEFAULT_THREAD_HISTORY = { maxMessages: 100, ttl: 7 * 24 * 3_600_000 };

/** A handler bot, as the core runs it. */
export interface Program {
  bot: string;
  handle: Handler;
  identity?: IdentityResolver;
  policy: TurnPolicy;
  /** The last process died of its own accord, so one of the turns that were running may be to blame. */
  isAfterCrash?: boolean;
  /** Holds a turn back before its first attempt is stored, outside its timeout. */
  beforeTurn?(job: Job): Promise<void>;
  /** For the developer. None of it reaches the chat. */
  log(text: string): void;
}

/** One inbound message on its way through a program. */
export interface Job {
  core: Core;
  surroundings: Surroundings;
  program: Program;
  thread: Thread;
  message: Message;
  /** Aborts when the user stops the turn, the message is erased, or the bot goes down. */
  signal: AbortSignal;
}
