import prettyMs from 'pretty-ms';
import type { Stage } from '../stage.ts';

/** In minutes. Each is taken only if the one before suggests that it will not take long. */
export const LEAPS = [1, 10, 60, 4 * 60, 20 * 60, 24 * 60];
const MAX_LEAP_MS = 12_000;

/** Moves the bot's clock by about two days, or until `isEnough`. Gives the last leap that was taken. */
export async function leap(stage: Stage, isEnough: () => boolean, since = ''): Promise<number> {
  for (const [index, minutes] of LEAPS.entries()) {
    const [startedAt, notes, by] = [Date.now(), stage.driver.clockNotes.size, prettyMs(minutes * 60_000)];
    stage.charge = { drill: 'time', after: `${by} more had passed${since && ` since ${since}`}` };
    await stage.perform({ do: 'advance', by });
    // A short leap's time is mostly that of any step, so it says little of the next one's.
    const growth = minutes < 60 ? 2 : (LEAPS[index + 1] ?? 0) / minutes;
    const isSlow = (Date.now() - startedAt) * growth > MAX_LEAP_MS;
    await stage.rest();
    if (isSlow || isEnough() || stage.driver.clockNotes.size > notes) return minutes;
  }
  return LEAPS.at(-1)!;
}
