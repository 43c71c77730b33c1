import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StopSignal } from '../core/model.ts';
import type { Launch } from './launch.ts';

/** A process that has been killed and is still there after this long counts as not stopped. */
export const END_LIMIT_MS = 5000;

/** Settles once this process has read what is waiting in its pipes. The first turn may have polled them already. */
export async function readPipes(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

export interface StopOrder {
  signal: StopSignal;
  graceMs: number;
  /** The process in the tree that talks to the platform, if it is known. */
  botPid?: number;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why some of the tree may still be running. It completes "The bot could not be stopped: …". */
  notStopped?: string;
}

/** What the gateway tells a watchdog. `relay` passes a message between the gateway and a handler's host. */
export interface WatchdogCalls {
  launch(launch: Launch): void;
  stop(order: StopOrder): void;
  /** Writes to the command's standard input. */
  typeLine(line: string): void;
  /** Settles once all that the bot has printed so far is passed on. */
  flushOutput(): Promise<void>;
  relay(message: unknown): void;
}

/** What a watchdog tells or asks the gateway. */
export interface WatchdogReports {
  spawned(pid: number): void;
  exited(exit: Exit): void;
  relay(message: unknown): void;
  /** Settles once that process has ended. It is no child of the watchdog, so only its preload's line tells. */
  waitForEnd(pid: number): Promise<void>;
  /** These two have the preloads stand in for a signal. This one settles once all that got it have ended. */
  raiseSignal(signal: StopSignal, botPid: number): Promise<void>;
  signalAll(signal: 'SIGSTOP' | 'SIGKILL'): void;
}
