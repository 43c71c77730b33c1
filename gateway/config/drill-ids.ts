export const DRILL_IDS = [
  'restart',
  'offline-fresh',
  'offline-stale',
  'crash-mid-turn',
  'redelivery',
  'reconnect',
  'rate-limit',
  'blocked',
  'odd-updates',
  'odd-text',
  'burst',
  'silence',
  'self-echo',
  'isolation',
  'memory',
  'identity',
] as const;
export type DrillId = (typeof DRILL_IDS)[number];
