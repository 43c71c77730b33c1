// `threadlab/redis`
import { refuse } from '../core/errors.ts';
import { SCRIPTS } from './stores/redis-scripts.ts';
import {
  DEFAULT_PREFIX,
  escapeKey,
  withEscapedKey,
  type SharedStoreOptions,
  type Store,
} from './stores/store.ts';

/** A client of ioredis, or a connected one of node-redis. */
export type RedisClient =
  | { call(command: string, args: string[]): Promise<unknown> }
  | { sendCommand(args: string[]): Promise<unknown> };

/** For Redis 7 or later, outside a cluster. The client stays yours to close. */
export function redisStore(client: RedisClient, { prefix = DEFAULT_PREFIX }: SharedStoreOptions = {}): Store {
  if (!('call' in Object(client) || 'sendCommand' in Object(client)))
    refuse('redisStore needs a client.', 'Pass it one of redis or ioredis, and not a URL or a promise.');
  async function run<Answer = void>(script: keyof typeof SCRIPTS, input: object = {}): Promise<Answer> {
    const args = [SCRIPTS[script], '0', prefix, JSON.stringify(input)];
    const answer = await ('call' in client
      ? client.call('EVAL', args)
      : client.sendCommand(['EVAL', ...args]));
    return (answer ?? undefined) as Answer;
  }
  return {
    name: 'Redis',
    open: async () => {},
    close: async () => {},
    ping: () => run('ping'),
    admit: (admission) => run('admit', admission),
    waiting: (platform, limit) => run('waiting', { platform, limit }),
    claim: (lease, leaseMs) => run('claim', { ...lease, leaseMs }),
    commit: async (lease, batch) =>
      (await run<number>('commit', { ...lease, ...batch, filings: batch.filings.map(withEscapedKey) })) === 1,
    readInbox: async (threadId, limit) =>
      (await run<string[]>('readInbox', { threadId, limit })).map((item) => ({
        seq: parseInt(item),
        body: item.slice(item.indexOf(' ') + 1),
      })),
    nextId: () => run('nextId'),
    readMessages: (threadId, query) => run('readMessages', { threadId, ...query }),
    findId: async (threadId, platformId) =>
      Number(await run('findId', { threadId, platformId })) || undefined,
    erase: (threadId) => run('erase', { threadId }),
    appendEntry: (filing) => run('appendEntry', withEscapedKey(filing)),
    readEntries: (userKey) => run('readEntries', { userKey: escapeKey(userKey) }),
    deleteEntries: (userKey) => run('deleteEntries', { userKey: escapeKey(userKey) }),
  };
}
