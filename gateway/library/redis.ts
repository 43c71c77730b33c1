// `threadlab/redis`
import { refuse } from '../core/errors.ts';
import { RedisConnection, type RedisClient } from './stores/redis-client.ts';
import { SCRIPTS } from './stores/redis-scripts.ts';
import { currentSimulation, joinRuns, RUNS, scoped, type RunList } from './stores/simulation.ts';
import {
  DEFAULT_PREFIX,
  escapeKey,
  withEscapedKey,
  type SharedStoreOptions,
  type Store,
} from './stores/store.ts';

export type { RedisClient };

export interface RedisStoreOptions extends SharedStoreOptions {
  /** Accepts a server that evicts keys or does not persist each write, which is otherwise refused. */
  acceptDataLoss?: boolean;
  /**
   * Whether the client's `keyPrefix` goes before `prefix`, as it does by default. Version 0.1.0 left it out, so
   * this must be given where that version's data may be this bot's.
   */
  useKeyPrefix?: boolean;
}

/** For Redis 7 or later, outside a cluster. The client stays yours to close. */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): Store {
  const { prefix = DEFAULT_PREFIX, acceptDataLoss = false, useKeyPrefix } = options;
  const connection = new RedisConnection(client);
  const simulation = currentSimulation();
  let knownRoot = useKeyPrefix === false ? prefix : undefined;
  const findRoot = async () => (knownRoot ??= await connection.withKeyPrefix(prefix));

  async function runIn<Answer = void>(
    scope: string | undefined,
    script: keyof typeof SCRIPTS,
    input: object = {},
  ): Promise<Answer> {
    const isRun = scope !== undefined && scope === simulation?.run?.scope;
    const args = [scoped(await findRoot(), scope), JSON.stringify({ ...input, isRun })];
    return ((await connection.eval(SCRIPTS[script], args)) ?? undefined) as Answer;
  }
  const run = <Answer = void>(script: keyof typeof SCRIPTS, input?: object) =>
    runIn<Answer>(simulation?.scope, script, input);

  const runs: RunList = {
    add: (scope, json) => runIn(RUNS, 'addRun', { scope, json }),
    async remove(scope) {
      await runIn(scope, 'dropKeys');
      await runIn(RUNS, 'removeRun', { scope });
    },
  };

  /** Nothing tells whose the older data is: to take it could give this bot another's users. */
  async function requireNoOlderData(): Promise<void> {
    const root = await findRoot();
    const olderPrefix = root !== prefix && useKeyPrefix === undefined ? prefix : undefined;
    if ((await run<number>('begin', { olderPrefix })) === 1) return;
    refuse(
      `Redis holds data under "${prefix}:" from Threadlab 0.1.0, which ignored the client’s keyPrefix. Nothing was changed.`,
      `If it is this bot’s, go on with it: redisStore(client, { useKeyPrefix: false }). To start empty under "${root}:", pass true.`,
    );
  }

  return {
    name: 'Redis',
    async open(log) {
      await connection.requireFit(acceptDataLoss, log);
      if (!simulation) await requireNoOlderData();
      if (simulation?.run) await joinRuns(runs, simulation.run);
    },
    describeRisk: async () => (simulation || acceptDataLoss ? undefined : connection.describeLateSync()),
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
    locate: async (name) =>
      JSON.parse((await run<string | undefined>('locate', { name })) ?? 'null') ?? undefined,
    merge: async (lease, merger) => (await run<number>('merge', { ...lease, ...merger })) === 1,
    erase: (threadId) => run('erase', { threadId }),
    appendEntry: (filing) => run('appendEntry', withEscapedKey(filing)),
    readEntries: (userKey) => run('readEntries', { userKey: escapeKey(userKey) }),
    deleteEntries: (userKey) => run('deleteEntries', { userKey: escapeKey(userKey) }),
  };
}
