import { targetKey, type ChatTarget } from '../chat-target.ts';
import { download, readBlob } from '../files.ts';
import type { Host } from '../host.ts';
import { slugOf } from '../plain-text.ts';
import type { Connection } from './connection.ts';

const draftKey = (target: ChatTarget) => `draft ${targetKey(target)}`;

export const rememberedThread = (target: ChatTarget) => localStorage.getItem(targetKey(target)) ?? undefined;

/** What is remembered across tabs and reloads. */
export const memory = {
  get: (key: string) => JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined,
  update: (key: string, value: unknown) => localStorage.setItem(key, JSON.stringify(value)),
};

export const saveText = (text: string, name: string) => download(new Blob([text]), name);
export const saveScenario = (text: string, title: string) => saveText(text, `${slugOf(title)}.chat.yaml`);

/** A browser tab, as the surroundings of a chat. */
export function hostOf({ client, events }: Connection, hooks: Pick<Host, 'markSeen' | 'saveScenario'>): Host {
  const readDraft: Host['readDraft'] = (target) =>
    JSON.parse(sessionStorage.getItem(draftKey(target)) ?? '{}');
  return {
    ...hooks,
    client,
    subscribe: (listener) => events.subscribe(listener),
    rememberThread: (target, threadId) => localStorage.setItem(targetKey(target), threadId),
    readDraft,
    saveDraft: (target, changed) =>
      sessionStorage.setItem(draftKey(target), JSON.stringify({ ...readDraft(target), ...changed })),
    saveFile: async (fileId, name) => download(await readBlob(client, fileId), name),
  };
}
