import type { BotStatus } from '../core/bot-status.ts';
import type { Emitter } from '../core/events.ts';
import type { Refused } from './network/refusals.ts';
import type { Task } from './redirect/monitor-protocol.ts';

/** The variables with which a debugger attaches to every Node process of a bot. */
export interface Debug {
  env: Record<string, string>;
}

/** How far a bot's clock may be moved in place of a wait. */
export interface Skip {
  maxMs: number;
  /** All of that time is to pass. Otherwise the clock moves only to the end of a sleep. */
  isOwed: boolean;
  /** The names of the timers that are no sleeps, since they were there before any message. */
  background: string[];
}

export interface Skipped {
  skippedMs: number;
  /** The gateway has yet to answer one of its calls. */
  isCalling?: boolean;
}

/** What only a program that shares the gateway's process can see of a bot. */
export interface BotInspector {
  /** Tells of a change in any of the below. */
  changes: Emitter<void>;
  /** How many events it has not confirmed. */
  queued(): number;
  /** Its process is gone, though its state does not say so yet. */
  isExiting(): boolean;
  /** Undefined unless it runs on Node or Python. */
  tasks(): Task[] | undefined;
  /** The hosts that it was refused in any run, and may have needed. */
  missed(): Refused[];
  refreshTasks(): Promise<void>;
  /** Settles once all that it has printed so far has been told as events. */
  readOutput(): Promise<unknown>;
  canMoveClock(): boolean;
  /** How far its own clock is ahead of real time. */
  leadMs(): number;
  /** Moves its clock, unless it has something in flight. */
  skip(skip: Skip): Promise<Skipped>;
}

export type BotEvent =
  ({ type: 'bot'; bot: string } & BotStatus) | { type: 'output'; bot: string; line: string };
