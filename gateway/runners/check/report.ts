import type { Step } from '../../actions/index.ts';
import type { DrillId } from '../../config/drill-ids.ts';
import type { Problem } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Marker, Platform, Thread } from '../../core/model.ts';
import type { Moment } from '../../driver/event-log.ts';
import type { Advice } from '../../platforms/definition.ts';

/** How much of a user's or a bot's text a report shows. */
export const SHOWN_LENGTH = 60;

export type Verdict = 'pass' | 'warn' | 'fail' | 'skipped';

/** Who suffers, worst first: all users, one user for good, or one message. */
export const REACHES = ['everyone', 'user', 'message'] as const;
export type Reach = (typeof REACHES)[number];

export interface Conversation {
  thread: Thread;
  messages: Message[];
  markers: Marker[];
}

/** A place in the owner's own files. */
export interface Location {
  /** From the folder that the check ran in, with forward slashes. */
  file: string;
  line: number;
}

/** What comes with a `warn` or a `fail`. */
export interface Finding extends Advice {
  reach: Reach;
  /** Names its cause in words that hold from run to run, and when lines move. */
  fingerprint: string;
  /** The actions that have it, where the fingerprint does not tell them apart. */
  places?: string[];
  location?: Location;
  /** The id of the map's screen on which the user acted. */
  screen?: number;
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
  /** The team has accepted its finding, which is therefore a warning. */
  accepted?: boolean;
}

/** An action that was tried. Without `to`, the bot showed nothing. */
export interface Link {
  action: string;
  to?: number;
}

/** What the bot shows after an action. */
export interface MapScreen {
  id: number;
  text: string;
  /** What a person could do there, tried or not. */
  actions: string[];
  links: Link[];
  /** The shortest way there for a new user, with no `as`. */
  steps: Step[];
}

export interface Coverage {
  /** How many actions were tried, and how many times something was tried on a screen. */
  actions: number;
  tries: number;
  /** What was not reached and why, a sentence each. */
  leftOut: string[];
}

export interface BotMap extends Subject {
  /** What a new user can begin with. */
  entries: Link[];
  screens: MapScreen[];
  coverage: Coverage;
}

export interface Progress {
  screens: number;
  actions: number;
  tries: number;
  findings: number;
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
  | ({ type: 'progress'; progress: Progress } & Subject)
  | ({ type: 'drill-started'; id: DrillId } & Subject)
  /** Findings come last, worst first, and a drill can have several. They take the place of its earlier pass. */
  | { type: 'drill-ended'; result: DrillResult }
  /** `suite` has a scenario for each path that went well. */
  | { type: 'explored'; map: BotMap; suite: { title: string; scenario: string }[] };
