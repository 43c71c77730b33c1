import { Client } from 'pg';
import { listPrefixOf } from '../stores/chat-sdk.ts';
import { scoped } from '../stores/simulation.ts';
import { DEFAULT_PREFIX } from '../stores/store.ts';
import {
  CHAT_SDK_PREFIX,
  MAX_ENTRIES,
  MAX_TRANSCRIPTS,
  SCOPES,
  TIMEOUT_MS,
  type ReadLists,
  type StoredList,
} from './lists.ts';

const IS_LIVE = '(expires_at IS NULL OR expires_at > now())';

const shapesIn = (prefix?: string, scope?: string) =>
  [
    {
      shape: 'threadlab',
      table: 'threadlab_transcripts',
      scope,
      keyPrefix: scoped(prefix ?? DEFAULT_PREFIX, scope),
      query: `SELECT user_key AS "userKey", ARRAY(
        SELECT body FROM threadlab_entries WHERE prefix = $1 AND user_key = kept.user_key ORDER BY seq DESC LIMIT $3
      ) AS bodies
      FROM threadlab_transcripts kept WHERE prefix = $1 AND ${IS_LIVE} ORDER BY expires_at DESC LIMIT $2`,
    },
    {
      shape: 'chat-sdk',
      table: 'chat_state_lists',
      scope,
      keyPrefix: prefix ?? CHAT_SDK_PREFIX,
      query: `SELECT substr(list_key, ${listPrefixOf(scope).length + 1}) AS "userKey", ARRAY(
        SELECT value FROM chat_state_lists WHERE key_prefix = $1 AND list_key = kept.list_key AND ${IS_LIVE}
        ORDER BY seq DESC LIMIT $3
      ) AS bodies
      FROM chat_state_lists kept WHERE key_prefix = $1 AND starts_with(list_key, '${listPrefixOf(scope)}') AND ${IS_LIVE}
      GROUP BY list_key ORDER BY max(seq) DESC LIMIT $2`,
    },
  ] as const;

/** It reads in a transaction in which the server refuses any write. */
export const readPostgres: ReadLists = async (url, prefix) => {
  const client = new Client({
    connectionString: url.href,
    connectionTimeoutMillis: TIMEOUT_MS,
    query_timeout: TIMEOUT_MS,
  });
  // The call that is under way fails too, with the same error.
  client.on('error', () => {});
  try {
    await client.connect();
    await client.query('BEGIN READ ONLY');
    const lists: StoredList[] = [];
    let isCutShort = false;
    for (const { shape, scope, table, keyPrefix, query } of SCOPES.flatMap((each) =>
      shapesIn(prefix, each),
    )) {
      if (!(await client.query('SELECT to_regclass($1) AS found', [table])).rows[0].found) continue;
      const { rows } = await client.query<StoredList>(query, [keyPrefix, MAX_TRANSCRIPTS + 1, MAX_ENTRIES]);
      for (const { userKey, bodies } of rows)
        lists.push({ userKey, shape, isSimulated: scope !== undefined, bodies: bodies.toReversed() });
      isCutShort ||= rows.length > MAX_TRANSCRIPTS;
    }
    return { lists, isCutShort };
  } finally {
    void client.end();
  }
};
