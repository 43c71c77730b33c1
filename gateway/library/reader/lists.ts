import { SIMULATED } from '../stores/simulation.ts';

export const MAX_TRANSCRIPTS = 100;
export const MAX_ENTRIES = 200;
export const TIMEOUT_MS = 5000;

/** One transcript as it is stored, oldest first. */
export interface StoredList {
  userKey: string;
  shape: 'threadlab' | 'chat-sdk';
  isSimulated: boolean;
  bodies: string[];
}

export type ReadLists = (url: URL, prefix?: string) => Promise<{ lists: StoredList[]; isCutShort: boolean }>;

/** What the library kept under the workspace's gateway, and then what was kept in any other way. */
export const SCOPES = [SIMULATED, undefined];

/** The key prefix of the Chat SDK's adapters, unless they are given another. */
export const CHAT_SDK_PREFIX = 'chat-sdk';

/** Another program wrote it, so it may be anything. */
export function parseOrNull(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}
