import type { StopSignal } from '../core/model.ts';
import type { Launch } from './launch.ts';

export interface StopOrder {
  signal: StopSignal;
  graceMs: number;
  /** The process in the tree that talks to the platform, if it is known. */
  botPid?: number;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** Passes between the gateway and a handler's host. */
type Relay = { type: 'relay'; message: unknown };

export type WatchdogOrder = Relay | { type: 'launch'; launch: Launch } | ({ type: 'stop' } & StopOrder);
export type WatchdogReport = Relay | { type: 'spawned'; pid: number } | ({ type: 'exited' } & Exit);
