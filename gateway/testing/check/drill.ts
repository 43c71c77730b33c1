import type { Advice } from './report.ts';
import type { Stage } from './stage.ts';

export interface Drill {
  /** Gives what went well. Any other verdict is thrown: see outcome.ts. */
  run(stage: Stage): Promise<string>;
  /** The likely cause of a finding, and its cure. */
  advice(stage: Stage): Advice;
  /** By default an exit fails the drill. */
  exitIsWarning?: boolean;
  /** After an exit, the bot is started again to see whether the same update kills it again. */
  looksForCrashLoop?: boolean;
}

export function shortened(text: string, maxLength: number): string {
  const characters = [...text];
  return characters.length > maxLength ? `${characters.slice(0, maxLength).join('')}…` : text;
}

/** Text from a user or a bot, on one line of a report. */
export const quoted = (text: string, maxLength = 60) => JSON.stringify(shortened(text, maxLength));

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
