/** Those that send one message, the probe, and do something to the bot around it. */
export const PROBE_DRILL_IDS = [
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
export type ProbeDrillId = (typeof PROBE_DRILL_IDS)[number];

/** Those that walk the bot's screens. Where one cause shows in several, the first of them has the finding. */
export const SCREEN_DRILL_IDS = [
  'start',
  'actions',
  'payment',
  'wrong-input',
  'double-tap',
  'follow-up',
  'heavy-use',
  'two-users',
  'group',
  'shapes',
  'model-down',
  'model-answer',
  'prompts',
  'time',
  'torn-save',
] as const;

export const DRILL_IDS = [...SCREEN_DRILL_IDS, ...PROBE_DRILL_IDS] as const;
export type DrillId = (typeof DRILL_IDS)[number];
