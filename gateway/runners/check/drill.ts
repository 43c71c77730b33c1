import { quote as quoteUpTo } from '../../driver/wording.ts';
import type { Advice } from '../../platforms/definition.ts';
import { SHOWN_LENGTH, type Reach } from './report.ts';
import type { Session } from './session.ts';

export interface Drill {
  /** Gives what went well. Any other verdict is thrown: see outcome.ts. */
  run(session: Session): Promise<string>;
  /** It holds for any platform. A platform's own takes its place. */
  advice: Advice;
  /** Who suffers from its own finding. By default, one message. */
  reach?: Reach;
  /** What its texts are without its fault. By default they are as they were. */
  plainText?(text: string, probe: string): string;
  /** By default an exit fails the drill. */
  exitIsWarning?: boolean;
  /** After an exit, the bot is started again to see whether the same update kills it again. */
  looksForCrashLoop?: boolean;
}

/** It may hit nothing: a bot that polls takes its updates when it likes. */
export const HOLD_DELIVERIES = { kind: 'hold', method: 'deliver', optional: true } as const;

export const quote = (text: string, maxLength = SHOWN_LENGTH) => quoteUpTo(text, maxLength);
