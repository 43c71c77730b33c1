import type { Stage } from './stage.ts';

export interface Drill {
  /** Gives what went well. Any other verdict is thrown: see outcome.ts. */
  run(stage: Stage): Promise<string>;
  /** The likely cause of a finding, and its cure. */
  advice(stage: Stage): { cause: string; cure: string };
  /** By default an exit fails the drill. */
  exitIsWarning?: boolean;
  /** After an exit, the bot is started again to see whether the same update kills it again. */
  looksForCrashLoop?: boolean;
}

/** Text from a user or a bot, on one line of a report. */
export function quoted(text: string, maxLength = 60): string {
  const characters = [...text];
  return JSON.stringify(characters.length > maxLength ? `${characters.slice(0, maxLength).join('')}…` : text);
}

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
