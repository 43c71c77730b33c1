import type { DrillId } from '../../../config/drill-ids.ts';
import type { Advice, PlatformDefinition } from '../../../platforms/definition.ts';
import type { Edge } from '../graph.ts';
import type { Stage } from '../stage.ts';
import type { Trial } from '../trial.ts';
import type { Walk } from '../walk.ts';
import { Lost, Walker } from '../walker.ts';

export interface Context {
  walk: Walk;
  platform: PlatformDefinition;
  /** How many users can take part at once. */
  people: number;
  /** One that the bot has run on, for what it shows of the bot's runtime. */
  stage?: Stage;
}

/** A drill that is tried on the screens that were found. */
export interface Try {
  id: DrillId;
  /** Gives them best first, or why the drill cannot judge this bot. */
  plan(context: Context): Omit<Trial, 'drill' | 'rank'>[] | string;
  /** What went well, so many times. */
  passed(count: number): string;
  advice: Advice;
}

/** A new user who has made all the moves before an edge's own. */
export async function walkUpTo(stage: Stage, edge: Edge, seat = 0): Promise<Walker> {
  const walker = await Walker.open(stage, seat);
  await walker.follow(edge.parent?.path ?? []);
  return walker;
}

/** A new user who has made an edge's own move too. */
export async function walkThrough(stage: Stage, edge: Edge, seat = 0): Promise<Walker> {
  const walker = await walkUpTo(stage, edge, seat);
  await walker.follow([edge.move]);
  return walker;
}

/** Gives what each came to, apart from those that were lost. */
export async function together<Item, Result>(
  items: Item[],
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const endings = await Promise.allSettled(items.map(work));
  for (const ending of endings)
    if (ending.status === 'rejected' && !(ending.reason instanceof Lost)) throw ending.reason;
  const results = endings.flatMap((ending) => (ending.status === 'fulfilled' ? [ending.value] : []));
  if (results.length === 0) throw new Lost('Nobody got there.');
  return results;
}

/** For what follows an odd action, after which the bot may rightly go another way. */
export const asFarAsItGoes = (work: Promise<unknown>) =>
  work.catch((error: unknown) => {
    if (!(error instanceof Lost)) throw error;
  });
