import type { Problem } from './errors.ts';

export const BOT_STATES = [
  'stopped',
  'starting',
  'running',
  'stopping',
  'stalled',
  'failed',
  'waiting',
] as const;
export type BotState = (typeof BOT_STATES)[number];

export const TRANSPORTS = ['polling', 'webhook', 'socket', 'handler'] as const;
export type Transport = (typeof TRANSPORTS)[number];

export interface BotStatus {
  state: BotState;
  pid?: number;
  problem?: Problem;
  /** The question at which it waits for a line. */
  prompt?: string;
}
