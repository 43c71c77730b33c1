import { shortened } from '../../core/wording.ts';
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

/** Text from a user or a bot, on one line of a report. */
export const quoted = (text: string, maxLength = 60) => JSON.stringify(shortened(text, maxLength));
