// The entry of dist/store-reader.cjs.
import type { ReadLists } from './lists.ts';
import { readPostgres } from './read-postgres.ts';
import { readRedis } from './read-redis.ts';

export const readLists: ReadLists = (url, prefix) =>
  (url.protocol.startsWith('redis') ? readRedis : readPostgres)(url, prefix);
