import { Redis } from 'ioredis';
import { listPrefixOf } from '../stores/chat-sdk.ts';
import { scoped } from '../stores/simulation.ts';
import { DEFAULT_PREFIX } from '../stores/store.ts';
import {
  CHAT_SDK_PREFIX,
  MAX_ENTRIES,
  MAX_TRANSCRIPTS,
  parseOrNull,
  SCOPES,
  TIMEOUT_MS,
  type ReadLists,
  type StoredList,
} from './lists.ts';

/** Redis cannot list keys by age, so the newest are picked from this many. */
const MAX_KEYS = 10 * MAX_TRANSCRIPTS;
const MAX_SCANS = 200;

/** It sends only SCAN, LINDEX and LRANGE. */
export const readRedis: ReadLists = async (url, prefix) => {
  const redis = new Redis(url.href, {
    lazyConnect: true,
    retryStrategy: null,
    enableReadyCheck: false,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
  });
  // A command fails with "Connection is closed". The reason comes as an event.
  let reason: unknown;
  redis.on('error', (error) => (reason ??= error));
  const starts = SCOPES.flatMap(
    (scope) =>
      [
        ['threadlab', scope, `${scoped(prefix ?? DEFAULT_PREFIX, scope)}:transcript:`],
        ['chat-sdk', scope, `${prefix ?? CHAT_SDK_PREFIX}:list:${listPrefixOf(scope)}`],
      ] as const,
  );
  try {
    await redis.connect();
    const lists: StoredList[] = [];
    let isCutShort = false;
    for (const [shape, scope, start] of starts) {
      const { keys, isWhole } = await findLists(redis, start);
      isCutShort ||= !isWhole || keys.size > MAX_TRANSCRIPTS;
      const read = async (key: string) => ({
        userKey: key.slice(start.length),
        shape,
        isSimulated: scope !== undefined,
        bodies: await redis.lrange(key, -MAX_ENTRIES, -1),
      });
      lists.push(...(await Promise.all((await pickNewest(redis, keys)).map(read))));
    }
    if (reason) throw reason;
    return { lists, isCutShort };
  } catch (error) {
    throw reason ?? error;
  } finally {
    redis.disconnect();
  }
};

async function findLists(redis: Redis, start: string): Promise<{ keys: Set<string>; isWhole: boolean }> {
  const pattern = `${start.replace(/[\\*?[\]]/g, '\\$&')}*`;
  const keys = new Set<string>();
  let cursor = '0';
  for (let scans = 0; scans < MAX_SCANS && keys.size < MAX_KEYS; scans++) {
    const [next, found] = await redis.scan(cursor, 'MATCH', pattern, 'COUNT', 1000, 'TYPE', 'list');
    for (const key of found) keys.add(key);
    if (next === '0') return { keys, isWhole: true };
    cursor = next;
  }
  return { keys, isWhole: false };
}

/** By their last entries, so that only those that are shown are read whole. */
async function pickNewest(redis: Redis, keys: Set<string>): Promise<string[]> {
  const dated = await Promise.all(
    Array.from(keys, async (key) => {
      const last = parseOrNull((await redis.lindex(key, -1)) ?? '');
      return { key, at: Number(Object(last).timestamp) || 0 };
    }),
  );
  return dated
    .toSorted((a, b) => b.at - a.at)
    .slice(0, MAX_TRANSCRIPTS)
    .map(({ key }) => key);
}
