import { fail, messageOf, refuse } from '../../core/errors.ts';

/** What the store uses of an ioredis client. */
interface IoRedis {
  call(command: string, args: string[]): Promise<unknown>;
}

/** What the store uses of a node-redis client, pool or Sentinel client. */
interface NodeRedis {
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  info(): Promise<unknown>;
  configGet(name: string): Promise<unknown>;
}

/** A client of ioredis, or a connected one of node-redis. */
export type RedisClient = (IoRedis | NodeRedis) & { on(event: 'error', listener: () => void): unknown };

const NO_CLUSTER = 'Give redisStore a client of a single server, or of one that Sentinel watches.';

/** The two libraries behind one interface. */
export class RedisConnection {
  constructor(private readonly client: RedisClient) {
    if (!('eval' in Object(client)))
      refuse('redisStore needs a client.', 'Pass it one of redis or ioredis, and not a URL or a promise.');
    if (Reflect.get(client, 'isCluster') || 'masters' in client)
      refuse('redisStore does not work with a Redis Cluster client.', NO_CLUSTER);
    // node-redis ends the process on an error that nobody listens for. The store's calls report an outage.
    client.on('error', () => {});
  }

  eval(script: string, args: string[], keys: string[] = []): Promise<unknown> {
    const { client } = this;
    return 'call' in client
      ? client.call('eval', [script, String(keys.length), ...keys, ...args])
      : client.eval(script, { keys, arguments: args });
  }

  /**
   * A name with the client's `keyPrefix`, which no client adds to the keys that a script makes up. A pool or a
   * Sentinel client of node-redis does not show its options, so the server is asked what a key arrives as.
   */
  async withKeyPrefix(name: string): Promise<string> {
    const keyPrefix: unknown = Reflect.get(this.client, 'options')?.keyPrefix;
    if (keyPrefix) return `${keyPrefix}${name}`;
    return String(await this.eval('return KEYS[1]', [], [`${name}:`])).slice(0, -1);
  }

  /** Judges the server by INFO, which managed services allow where they forbid CONFIG. */
  async requireFit(acceptDataLoss: boolean, log: (text: string) => void): Promise<void> {
    const { client } = this;
    const info = await ('call' in client ? client.call('info', []) : client.info()).catch((error) => {
      if (!/^(NOPERM|ERR) /.test(messageOf(error))) throw error;
      if (!acceptDataLoss) log(`Redis does not say whether it evicts or persists: ${messageOf(error)}`);
      return '';
    });
    const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(String(info))?.[1];
    if (field('cluster_enabled') === '1') refuse('This Redis is a node of a Redis Cluster.', NO_CLUSTER);
    if (field('redis_mode') === 'sentinel') {
      refuse(
        'This is a Redis Sentinel, which holds no data.',
        'Give ioredis its "sentinels" option, or use createSentinel of node-redis.',
      );
    }
    const policy = field('maxmemory_policy') ?? 'noeviction';
    const risks = [
      policy !== 'noeviction' && [`evicts keys (${policy})`, '"maxmemory-policy noeviction"'],
      field('aof_enabled') === '0' && ['does not persist each write', '"appendonly yes"'],
    ].filter((risk) => risk !== false);
    if (acceptDataLoss || risks.length === 0) return;
    fail(
      'store_unavailable',
      `This Redis ${risks.map(([risk]) => risk).join(' and ')}, so it can lose messages that the bot has acknowledged.`,
      `Set ${risks.map(([, setting]) => setting).join(' and ')} on the server, or accept that with redisStore(client, { acceptDataLoss: true }).`,
    );
  }

  /**
   * Such a server is not refused, since a managed service may offer neither the setting nor CONFIG. To wait with
   * WAITAOF would hold the bot's own client for up to a second at each write.
   */
  async describeLateSync(): Promise<string | undefined> {
    const { client } = this;
    const setting = await (
      'call' in client ? client.call('config', ['get', 'appendfsync']) : client.configGet('appendfsync')
    ).catch(() => '');
    const [, mode] = /"(everysec|no)"/.exec(JSON.stringify(setting)) ?? [];
    return (
      mode &&
      `This Redis has "appendfsync ${mode}", so a power cut can lose the last messages that the bot has acknowledged. Set "appendfsync always" on the server.`
    );
  }
}
