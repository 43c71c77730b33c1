import type { DrillId } from '../../config/drill-ids.ts';
import type { Stage } from './stage.ts';

/** Something to try on the bot. It may be run several times, and throws Judged for what it finds. */
export interface Trial {
  drill: DrillId;
  /** Lower goes first. */
  rank: number;
  /** Those of one family are dropped once several have met a cause that is known. */
  family?: string;
  /** It does something to the whole bot, so nobody else may be on it. */
  isExclusive?: boolean;
  /** It leaves the bot in a state that others should not meet. */
  spoils?: boolean;
  run(stage: Stage): Promise<void>;
  /** Parts of it, of which one may show the same with fewer steps. */
  parts?(): Trial[];
  /** It found something, or could not be done even alone. */
  onEnd?(ending: 'fail' | 'warn' | 'skipped' | 'lost'): void;
}

export function halves<Item>(items: Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2);
  return items.length > 1 ? [items.slice(0, middle), items.slice(middle)] : [];
}
