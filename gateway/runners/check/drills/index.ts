import type { ProbeDrillId } from '../../../config/drill-ids.ts';
import type { Drill } from '../drill.ts';
import { blocked } from './blocked.ts';
import { burst } from './burst.ts';
import { crashMidTurn } from './crash-mid-turn.ts';
import { identity } from './identity.ts';
import { isolation } from './isolation.ts';
import { memory } from './memory.ts';
import { oddText } from './odd-text.ts';
import { oddUpdates } from './odd-updates.ts';
import { offlineFresh } from './offline-fresh.ts';
import { offlineStale } from './offline-stale.ts';
import { rateLimit } from './rate-limit.ts';
import { reconnect } from './reconnect.ts';
import { redelivery } from './redelivery.ts';
import { restart } from './restart.ts';
import { selfEcho } from './self-echo.ts';
import { silence } from './silence.ts';

/** In the order in which they run. Those that count messages come late, when the bot's pace is well known. */
export const DRILLS: Record<ProbeDrillId, Drill> = {
  burst,
  'self-echo': selfEcho,
  'odd-updates': oddUpdates,
  'odd-text': oddText,
  identity,
  memory,
  isolation,
  blocked,
  'rate-limit': rateLimit,
  redelivery,
  reconnect,
  restart,
  'offline-fresh': offlineFresh,
  'crash-mid-turn': crashMidTurn,
  'offline-stale': offlineStale,
  silence,
};
