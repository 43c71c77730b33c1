import { guarded } from './guarded.ts';
import type { TranscriptStore } from './store.ts';

/** The part of a Chat SDK `StateAdapter` that transcripts use. Connect it first. */
export interface StateAdapter {
  appendToList(key: string, value: unknown, options?: { maxLength?: number; ttlMs?: number }): Promise<void>;
  getList(key: string): Promise<unknown[]>;
}

export const LIST_PREFIX = 'transcripts:user:';

// Named by the SDK's stored shape.
const TOMBSTONE = '__chatSdkTombstone';

export const isTombstone = (value: unknown) => Reflect.get(Object(value), TOMBSTONE) === true;

/**
 * Transcripts where the Chat SDK keeps its own, in its shape, so that each reads what the other wrote. As there,
 * a list expires only if a retention is given: an expiry would also take the SDK's entries with it.
 */
export function onStateAdapter(state: StateAdapter, ttlMs?: number, timeoutMs?: number): TranscriptStore {
  const read = async (userKey: string) =>
    (await state.getList(LIST_PREFIX + userKey)).filter((value) => !isTombstone(value));
  const store: TranscriptStore = {
    async appendEntry({ userKey, body, keep }) {
      const { bot: _, ...entry } = JSON.parse(body);
      await state.appendToList(LIST_PREFIX + userKey, entry, { maxLength: keep, ttlMs });
    },
    readEntries: async (userKey) => (await read(userKey)).map((entry) => JSON.stringify(entry)),
    // An adapter cannot delete a list. It can cut one down to a last item that no reader shows.
    async deleteEntries(userKey) {
      const { length } = await read(userKey);
      await state.appendToList(LIST_PREFIX + userKey, { [TOMBSTONE]: true }, { maxLength: 1, ttlMs });
      return length;
    },
  };
  return guarded(store, 'The state adapter', timeoutMs);
}
