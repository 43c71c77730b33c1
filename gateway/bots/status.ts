import type { Problem } from '../core/errors.ts';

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

/** The variables with which a debugger attaches to every Node process of a bot. */
export interface Debug {
  env: Record<string, string>;
}

export interface BotStatus {
  state: BotState;
  pid?: number;
  problem?: Problem;
}

export type BotEvent =
  ({ type: 'bot'; bot: string } & BotStatus) | { type: 'output'; bot: string; line: string };
