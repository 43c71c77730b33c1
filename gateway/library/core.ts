// `threadlab/core`: the gateway's own core, for a bot in production.
export { ThreadlabError, type Problem } from '../core/errors.ts';
export {
  continuityPrompt,
  historyTools,
  readChatHistory,
  searchChatHistory,
  type HistoryTool,
} from '../core/turns/history-tools.ts';
export type * from '../core/turns/turn.ts';
export type * from './continuity/api.ts';
export type * from './continuity/channel.ts';
export { createContinuity } from './continuity/continuity.ts';
export { createTranscripts } from './continuity/create-transcripts.ts';
export type { StateAdapter } from './stores/chat-sdk.ts';
export { embeddedStore, memoryStore } from './stores/embedded.ts';
export type { Store } from './stores/store.ts';
