import { guarded } from './guarded.ts';
import { isPool, SeparatePool } from './postgres-pool.ts';
import { currentSimulation, RUN_KEPT_MS, RUNS } from './simulation.ts';
import type { TranscriptStore } from './store.ts';

/** The part of a Chat SDK `StateAdapter` that transcripts use. Connect it first. */
export interface StateAdapter {
  appendToList(key: string, value: unknown, options?: { maxLength?: number; ttlMs?: number }): Promise<void>;
  getList(key: string): Promise<unknown[]>;
}

/** What the keys of the transcripts' lists start with. Without a scope, it is what the SDK uses. */
export const listPrefixOf = (scope?: string) => `${scope ? `${scope}:` : ''}transcripts:user:`;

// Named by the SDK's stored shape.
const TOMBSTONE = '__chatSdkTombstone';

export const isTombstone = (value: unknown) => Reflect.get(Object(value), TOMBSTONE) === true;

/**
 * Transcripts where the Chat SDK keeps its own, in its shape, so that each reads what the other wrote. As there,
 * a list expires only if a retention is given: an expiry would also take the SDK's entries with it.
 */
export function onStateAdapter(
  given: StateAdapter,
  retentionMs?: number,
  timeoutMs?: number,
): TranscriptStore {
  const { scope, run } = currentSimulation() ?? {};
  const listPrefix = listPrefixOf(scope);
  const ttlMs = run ? Math.min(retentionMs ?? Infinity, RUN_KEPT_MS) : retentionMs;
  const state = withSeparatePool(given, run !== undefined);
  const read = async (userKey: string) =>
    (await state.getList(listPrefix + userKey)).filter((value) => !isTombstone(value));
  const store: TranscriptStore = {
    async appendEntry({ userKey, body, keep }) {
      const { bot: _, ...entry } = JSON.parse(body);
      await state.appendToList(listPrefix + userKey, entry, { maxLength: keep, ttlMs });
    },
    readEntries: async (userKey) => (await read(userKey)).map((entry) => JSON.stringify(entry)),
    // An adapter cannot delete a list. It can cut one down to a last item that no reader shows.
    async deleteEntries(userKey) {
      const { length } = await read(userKey);
      await state.appendToList(listPrefix + userKey, { [TOMBSTONE]: true }, { maxLength: 1, ttlMs });
      return length;
    },
  };
  return guarded(store, 'The state adapter', timeoutMs);
}

/** The SDK's PostgreSQL adapter may share its pool with the handlers, and does not listen for its errors. */
function withSeparatePool(state: StateAdapter, isRun: boolean): StateAdapter {
  const given: unknown = Reflect.get(state, 'pool');
  if (!isPool(given)) return state;
  const pool = new SeparatePool(given);
  // That adapter never deletes a list that has expired. If this fails, the next run does it.
  const expired = `DELETE FROM chat_state_lists WHERE starts_with(list_key, '${RUNS}:') AND expires_at <= now()`;
  if (isRun) pool.query(expired).catch(() => {});
  return Object.create(state, { pool: { value: pool } });
}
