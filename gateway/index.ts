// The `threadlab` package, for handler modules and for tests.
import type { Lab, LabOptions } from './runners/scenarios/lab-types.ts';

export {
  continuityPrompt,
  historyTools,
  readChatHistory,
  searchChatHistory,
  type HistoryTool,
} from './core/turns/history-tools.ts';
export type * from './core/turns/turn.ts';
export type {
  Expect,
  ExpectTranscript,
  Fault,
  InlineBot,
  Lab,
  LabOptions,
  Reply,
  Say,
  ScenarioUser,
} from './runners/scenarios/lab-types.ts';

/** Starts a bot on a throwaway gateway, for a test to talk to. Close it when the test ends. */
export async function openLab(options?: LabOptions): Promise<Lab> {
  // Every handler imports this file, and none of them needs a gateway of its own.
  // It is required, since loaders such as tsx disagree on what importing CommonJS gives.
  const load = process.getBuiltinModule('node:module').createRequire(import.meta.url);
  return load('./lab.cjs').openLab(options);
}
