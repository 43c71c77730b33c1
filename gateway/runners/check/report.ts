import type { DrillId } from '../../config/drill-ids.ts';
import type { Problem } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Marker, Platform, Thread } from '../../core/model.ts';
import type { Moment } from '../../driver/event-log.ts';
import type { Advice } from '../../platforms/definition.ts';

export type Verdict = 'pass' | 'warn' | 'fail' | 'skipped';

export interface Conversation {
  thread: Thread;
  messages: Message[];
  markers: Marker[];
}

/** What comes with a `warn` or a `fail`. */
export interface Finding extends Advice {
  timeline: Moment[];
  conversations: Conversation[];
  /** What the bot printed meanwhile, from its first error on. */
  output: string[];
  /** The text of a `*.chat.yaml` file that fails for the same reason. */
  scenario: string;
}

export interface Subject {
  bot: string;
  platform: Platform;
}

export interface DrillResult extends Subject {
  id: DrillId;
  verdict: Verdict;
  /** What the user saw, or why the drill could not judge. */
  reason: string;
  durationMs: number;
  finding?: Finding;
}

/** The check's progress. A parent that started it with an IPC channel gets each of these. */
export type CheckEvent =
  | ({ type: 'control-started' } & Subject)
  | ({ type: 'control-passed'; summary: string } & Subject)
  | ({ type: 'not-judged'; problem: Problem } & Subject)
  /** The bot made a call that the simulator does not have, and got 501. */
  | ({ type: 'not-simulated'; method: string; reason: string } & Subject)
  /** The bot was refused connections to these hosts, each written as "network.allow" takes it. */
  | ({ type: 'not-allowed'; hosts: string[]; advice: string } & Subject)
  | ({ type: 'drill-started'; id: DrillId } & Subject)
  | { type: 'drill-ended'; result: DrillResult };
