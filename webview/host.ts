import type { Client, StreamEvent } from '../gateway/api/client.ts';
import type { ChatTarget } from './chat-target.ts';
import type { Draft, EditorAction } from './protocol.ts';

/** What the chat needs from its surroundings: an editor panel, or a browser tab. */
export interface Host {
  client: Client;
  subscribe(listener: (event: StreamEvent) => void): () => void;
  rememberThread(target: ChatTarget, threadId: string): void;
  readDraft(target: ChatTarget): Draft;
  saveDraft(target: ChatTarget, changed: Draft): void;
  saveFile(fileId: string, name: string): Promise<void>;
  runInEditor?(action: EditorAction): void;
  /** Without it, the chat shows a message's calls itself. */
  inspect?(threadId: string, messageId: number): void;
  saveScenario?(threadId: string): void;
  markSeen?(threadId: string, messageId: number): void;
}
