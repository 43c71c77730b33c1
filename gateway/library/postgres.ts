// `threadlab/postgres`
import { refuse } from '../core/errors.ts';
import { isPool, SeparatePool } from './stores/postgres-pool.ts';
import { LIVE_ENTRIES, LOCATE, MERGE, SCHEMA } from './stores/postgres-schema.ts';
import { currentSimulation, joinRuns, RUNS, scoped, type RunList } from './stores/simulation.ts';
import {
  DEFAULT_PREFIX,
  escapeKey,
  withEscapedKey,
  type Located,
  type SharedStoreOptions,
  type Store,
} from './stores/store.ts';

/** A `Pool` of node-postgres. */
export interface PostgresPool {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

/**
 * It opens connections of its own with the pool's settings, and creates its tables and functions, all named
 * `threadlab_…`, if they are missing. The pool stays yours to end.
 */
export function postgresStore(
  given: PostgresPool,
  { prefix: root = DEFAULT_PREFIX }: SharedStoreOptions = {},
): Store {
  if (!('query' in Object(given)) || 'connectionParameters' in given)
    refuse('postgresStore needs a pool.', 'Pass it a Pool of pg, and not a URL or a single Client.');
  const separate = isPool(given) ? new SeparatePool(given) : undefined;
  const pool = separate ?? given;
  const simulation = currentSimulation();
  const prefix = scoped(root, simulation?.scope);
  const rows = async <Row>(text: string, ...values: unknown[]) =>
    (await pool.query(text, [prefix, ...values])).rows as Row[];
  const column = async <Value = string>(text: string, ...values: unknown[]) =>
    (await rows<{ value: Value }>(text, ...values)).map(({ value }) => value);
  const call = async <Value>(name: string, input: object) =>
    (await column<Value>(`SELECT ${name}($1, $2) AS value`, JSON.stringify(input)))[0];
  const scalar = async (expression: string) =>
    ((await pool.query(`SELECT ${expression} AS value`)).rows[0] as { value: unknown }).value;

  return {
    name: 'PostgreSQL',
    async open() {
      if (!(await scalar(`to_regproc('threadlab_commit')`))) await pool.query(SCHEMA);
      if (simulation?.run) await joinRuns(runsIn(pool, root), simulation.run);
    },
    close: async () => separate?.close(),
    ping: async () => void (await scalar('1')),
    admit: async (admission) => (await call<string | null>('threadlab_admit', admission)) ?? undefined,
    waiting: (platform, limit) =>
      column(
        `SELECT id AS value FROM threadlab_threads
         WHERE prefix = $1 AND platform = $2 AND due_at <= now() ORDER BY due_at LIMIT $3`,
        platform,
        limit,
      ),
    async claim({ threadId, token }, leaseMs) {
      const [head] = await column(
        `UPDATE threadlab_threads SET token = $3, due_at = now() + $4 * interval '1 ms'
         WHERE prefix = $1 AND id = $2 AND due_at <= now() RETURNING head AS value`,
        threadId,
        token,
        leaseMs,
      );
      return head;
    },
    commit: async (lease, batch) =>
      (await call('threadlab_commit', { ...lease, ...batch, filings: batch.filings.map(withEscapedKey) })) ===
      true,
    async readInbox(threadId, limit) {
      const items = await rows<{ seq: string; body: string }>(
        'SELECT seq, body FROM threadlab_inbox WHERE prefix = $1 AND thread_id = $2 ORDER BY seq LIMIT $3',
        threadId,
        limit,
      );
      return items.map(({ seq, body }) => ({ seq: Number(seq), body }));
    },
    nextId: async () => Number(await scalar(`nextval('threadlab_ids')`)),
    readMessages: (threadId, { beforeId, beforeTime, limit }) =>
      column(
        `SELECT body AS value FROM threadlab_messages
         WHERE prefix = $1 AND thread_id = $2 AND id < $3 AND id <= (
           SELECT id FROM threadlab_messages WHERE prefix = $1 AND thread_id = $2 AND at < $4 ORDER BY at DESC LIMIT 1)
         ORDER BY id DESC LIMIT $5`,
        threadId,
        beforeId,
        beforeTime,
        limit,
      ),
    async findId(threadId, platformId) {
      const ids = await column(
        'SELECT id AS value FROM threadlab_messages WHERE prefix = $1 AND thread_id = $2 AND platform_id = $3',
        threadId,
        platformId,
      );
      return ids.length > 0 ? Math.max(...ids.map(Number)) : undefined;
    },
    locate: async (name) => (await rows<Located>(LOCATE, name))[0],
    merge: async ({ threadId, token }, { otherId, head, messages }) =>
      (await rows(MERGE, threadId, token, otherId, head, JSON.stringify(messages))).length > 0,
    erase: async (threadId) =>
      void (await rows('DELETE FROM threadlab_threads WHERE prefix = $1 AND id = $2', threadId)),
    appendEntry: async (filing) => void (await call('threadlab_file', withEscapedKey(filing))),
    readEntries: (userKey) =>
      column(`SELECT body AS value FROM ${LIVE_ENTRIES} AND user_key = $2 ORDER BY seq`, escapeKey(userKey)),
    async deleteEntries(userKey) {
      const [count] = await column(
        `WITH gone AS (DELETE FROM threadlab_transcripts WHERE prefix = $1 AND user_key = $2)
         SELECT count(*) AS value FROM ${LIVE_ENTRIES} AND user_key = $2`,
        escapeKey(userKey),
      );
      return Number(count);
    },
  };
}

/** Each run is a row of the threads' table under a prefix of its own, so a role that may not add tables can list it. */
function runsIn(pool: PostgresPool, root: string): RunList {
  const list = scoped(root, RUNS);
  return {
    async add(scope, json) {
      await pool.query(
        `INSERT INTO threadlab_threads (prefix, id, platform, head) VALUES ($1, $2, '', $3)
         ON CONFLICT (prefix, id) DO UPDATE SET head = excluded.head`,
        [list, scope, json],
      );
      const { rows } = await pool.query('SELECT head FROM threadlab_threads WHERE prefix = $1', [list]);
      return (rows as { head: string }[]).map(({ head }) => head);
    },
    async remove(scope) {
      await pool.query(
        `WITH transcripts AS (DELETE FROM threadlab_transcripts WHERE prefix = $3)
         DELETE FROM threadlab_threads WHERE prefix = $3 OR (prefix = $1 AND id = $2)`,
        [list, scope, scoped(root, scope)],
      );
    },
  };
}
