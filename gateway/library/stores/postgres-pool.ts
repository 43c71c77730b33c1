import type { Pool, PoolClient, PoolConfig } from 'pg';

/** It is longer than any call of the store may take, and frees a connection to a server that has gone silent. */
const GIVE_UP_MS = 30_000;
const IDLE_MS = 10_000;

// The query that meets a dropped connection fails too, and its caller reports that.
const ignore = () => {};
const surviveDrop = (client: PoolClient) => client.off('error', ignore).on('error', ignore);

export const isPool = (given: unknown): given is Pool =>
  'totalCount' in Object(given) && 'options' in Object(given);

/**
 * Connections for the library alone, made as the bot's pool makes its own. In the bot's pool, a lease's renewal
 * would wait behind the handlers' slow queries.
 */
export class SeparatePool {
  private pool?: Pool;

  constructor(private readonly given: Pool) {
    // pg ends the process on an error that nobody listens for. A client that is checked out emits its own.
    given.off('error', ignore).on('error', ignore);
    given.off('acquire', surviveDrop).on('acquire', surviveDrop);
  }

  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }> {
    return (this.pool ??= this.create()).query(text, values);
  }

  /** It does not wait for a server that is down. A later query connects again. */
  close(): void {
    void this.pool?.end();
    this.pool = undefined;
  }

  private create(): Pool {
    const { given } = this;
    const { options } = given;
    const pool = new (given.constructor as new (config: PoolConfig) => Pool)({
      ...options,
      // pg hides the password from a spread.
      password: options.password,
      min: 0,
      idleTimeoutMillis: IDLE_MS,
      allowExitOnIdle: true,
      connectionTimeoutMillis: options.connectionTimeoutMillis || GIVE_UP_MS,
      query_timeout: GIVE_UP_MS,
    });
    // The bot's listeners may set a connection's role or search path.
    return pool.on('error', ignore).on('connect', (client) => given.emit('connect', surviveDrop(client)));
  }
}
