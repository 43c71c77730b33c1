import type { BotEvent } from '../bots/status.ts';
import type { Problem } from '../core/errors.ts';
import type { CoreEvent } from '../core/events.ts';
import type { Fault } from '../network/faults/schema.ts';
import type { Call } from '../network/traffic/schema.ts';
import type { Rule } from '../services/rules.ts';
import type { Rewind } from './rewinds.ts';
import type { CheckInfo } from './runners.ts';

export type GatewayEvent =
  | CoreEvent
  | BotEvent
  | { type: 'refusal'; bot: string; method: string; status: number; reason: string }
  /** Once in a run for each host. `host` is the entry of "network.allow" that would let the bot through. */
  | { type: 'connection-refused'; bot: string; host: string }
  | { type: 'faults'; faults: Fault[] }
  /** Without one, the latest has been forgotten. */
  | { type: 'rewind'; rewind?: Rewind }
  | { type: 'rules'; rules: Rule[] }
  /** A call is held, or has ended. */
  | { type: 'call'; call: Call }
  | { type: 'check'; check: CheckInfo }
  | { type: 'config'; problem?: Problem }
  /** Events were missed and cannot be replayed: read the state afresh. */
  | { type: 'resync' };

/** Frequent, and worthless late or kept elsewhere: they are not replayed, and change no overview. */
export const isFleeting = (type: string) =>
  ['output', 'typing', 'draft', 'call', 'rules', 'check'].includes(type);
