const DAY_MS = 86_400_000;
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'long' });

export const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
export const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

const midnightOf = (timestamp: number) => new Date(timestamp).setHours(0, 0, 0, 0);

/** `now` is simulated time. Without it, no day is today. */
export function describeDay(timestamp: number, now?: number): string {
  // Rounding absorbs the hour that a change to or from summer time adds.
  const daysAgo = now === undefined ? -1 : Math.round((midnightOf(now) - midnightOf(timestamp)) / DAY_MS);
  return ['Today', 'Yesterday'][daysAgo] ?? DATE.format(timestamp);
}
