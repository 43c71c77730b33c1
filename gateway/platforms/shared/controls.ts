// What the control API can ask of a platform that has the `secondAddress`, `socket` or `chatSettings` capability.

export const ADDRESSINGS = ['pn', 'lid'] as const;
export type Addressing = (typeof ADDRESSINGS)[number];

export const DISCONNECTS = ['connection-lost', 'restart-required', 'replaced', 'logged-out'] as const;
export type Disconnect = (typeof DISCONNECTS)[number];

const DAY_MS = 86_400_000;

/** The timers for disappearing messages that the apps offer. */
export const TIMERS_MS = { off: 0, '24h': DAY_MS, '7d': 7 * DAY_MS, '90d': 90 * DAY_MS };
export const TIMERS = Object.keys(TIMERS_MS) as (keyof typeof TIMERS_MS)[];

export const timerNamed = (ms: number | undefined) => TIMERS.find((timer) => TIMERS_MS[timer] === ms);

export const GROUP_LIMITS = { titleLength: 100, descriptionLength: 2048 };
