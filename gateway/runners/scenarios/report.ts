import type { Problem } from '../../core/errors.ts';
import type { Platform } from '../../core/model.ts';

/** Why a step did not pass. */
export interface StepFailure {
  /** All that happened, for a person, with the bot's last lines. */
  message: string;
  /** For a diff. */
  expected: string;
  actual: string;
}

/** One file on one platform. Without a platform, the file could not be read or has no bot. */
export interface ScenarioId {
  /** An absolute path. */
  file: string;
  platform?: Platform;
}

export type Outcome =
  /** `notes`: what a pass does not show. */
  | { outcome: 'passed'; notes: { line?: number; message: string }[] }
  | { outcome: 'failed'; line: number; failure: StepFailure }
  /** It could not be run. */
  | { outcome: 'error'; line?: number; problem: Problem };

export type ScenarioResult = ScenarioId & { title: string; durationMs: number } & Outcome;

/** What `threadlab test` tells a parent that started it with an IPC channel. Lines count from 1. */
export type ScenarioMessage =
  | ({ type: 'scenario-started'; title: string } & ScenarioId)
  | ({ type: 'scenario-step'; line: number } & ScenarioId)
  | ({ type: 'scenario-output'; text: string } & ScenarioId)
  | ({ type: 'scenario-ended' } & ScenarioResult);
