import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Redis } from 'ioredis';
import { Pool } from 'pg';
import { createClient } from 'redis';
import { postgresStore } from '../../gateway/library/postgres.ts';
import { redisStore } from '../../gateway/library/redis.ts';
import { onCleanup } from './cleanup.ts';
import { launch, listening, printed } from './processes.ts';
import { makeFolder } from './workspace.ts';

const ignore = () => {};

export const newPrefix = () => `test-${randomUUID()}`;

export const CLIENTS = {
  async redis(url, options) {
    const client = createClient({ url, ...options, socket: { reconnectStrategy: 50 } }).on('error', ignore);
    onCleanup(() => client.destroy());
    return client.connect();
  },
  async ioredis(url, options) {
    const client = new Redis(url, { ...options, retryStrategy: () => 50 }).on('error', ignore);
    onCleanup(() => client.disconnect());
    return client;
  },
  async pg(url, options) {
    const pool = new Pool({ connectionString: url, max: 4, ...options }).on('error', ignore);
    onCleanup(() => pool.end());
    return pool;
  },
};

const onServer = (client, variable, makeStore) => ({
  client,
  variable,
  url: process.env[variable],
  connect: async (prefix, url = process.env[variable]) => makeStore(await CLIENTS[client](url), { prefix }),
});

export const SERVERS = [
  onServer('redis', 'TEST_REDIS_URL', redisStore),
  onServer('ioredis', 'TEST_REDIS_URL', redisStore),
  onServer('pg', 'TEST_POSTGRES_URL', postgresStore),
];

/** A suite for each client. Without its server it is one skipped test, which says what to do. */
export function describeOnServers(title, suite, clients = ['redis', 'ioredis', 'pg']) {
  for (const server of SERVERS.filter(({ client }) => clients.includes(client))) {
    describe(`${title}, through ${server.client}`, () => {
      if (server.url) suite(server);
      else it(`is skipped: set ${server.variable}, as ".ci/databases start FOLDER" prints it`);
    });
  }
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A Redis server for one test, which persists unless its settings say otherwise. Gives its URL. */
export async function startRedis(settings = [], config = 'appendonly yes\n') {
  const [port, cwd] = [await freePort(), makeFolder({ 'redis.conf': config })];
  const args = ['redis.conf', '--bind', '127.0.0.1', '--port', String(port), ...settings];
  await printed(launch('redis-server', args, { cwd }), /Ready to accept|\+monitor/);
  return `redis://127.0.0.1:${port}`;
}

/** A way to a server that the test can cut and restore. */
export async function cuttable(url) {
  const [target, through] = [new URL(url), new URL(url)];
  const sockets = new Set();
  let isCut = false;
  const proxy = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(target.port), target.hostname);
    for (const socket of [near, far]) {
      sockets.add(socket.setNoDelay().on('error', ignore));
      socket.on('close', () => [near, far].forEach((end) => end.destroy()));
    }
    return near.pipe(far).pipe(near);
  });
  through.host = `127.0.0.1:${await listening(proxy)}`;
  return {
    url: through.href,
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    restore: () => void (isCut = false),
  };
}
