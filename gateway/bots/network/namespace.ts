import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import type { Socket as DatagramSocket } from 'node:dgram';
import { getServers } from 'node:dns';
import { once } from 'node:events';
import { createServer, isIP, type AddressInfo, type Server, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED, type Answer } from 'dns-packet';
import { listHeldPorts } from '../../network/held-ports.ts';
import { canonicalHost, type Target } from '../../core/allowed.ts';
import type { ProcessTree } from '../process-monitor.ts';
import type { SocketOrder } from './namespace-helper.ts';
import { listServers } from './own-sockets.ts';
import { join } from './proxy.ts';

/** Nothing tells when a program opens a port, so the gateway looks this often. */
const LOOK_EVERY_MS = 200;
/** Names get addresses in 198.18.0.0/16, which is reserved for tests. */
const MAX_NAMES = 65_000;

export interface NamespaceRules {
  /** The ports to take connections on at every address, besides those that are held on this machine. */
  ports(): number[];
  /** Whether a server that starts later, on any port of this machine, is to be in reach too. */
  followsMachine(): boolean;
  /** The bot has looked a name up. Gives any more ports to take connections on for that name. */
  onLookup(host: string): Promise<number[]>;
  onConnection(socket: Socket, target: Target): void;
}

/** The bot keeps its user's id: as root, it would look for its home in the wrong place. */
const UNSHARE_OPTIONS = ['--net', '--map-current-user', '--keep-caps'];

let canUnshare: boolean | undefined;
export const hasNamespaces = () =>
  (canUnshare ??=
    process.platform === 'linux' && spawnSync('unshare', [...UNSHARE_OPTIONS, 'true']).status === 0);

const quoted = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/**
 * A network with nothing but loopback, for a bot that no preload holds. Every address in it is local, and every name
 * resolves to an address of its own, so the gateway takes each connection and knows where it was meant to go.
 */
export class Namespace {
  private readonly answers = new Map<number, (handle: unknown) => void>();
  private orders = 0;
  private readonly addresses = new Map<string, string>();
  private readonly names = new Map<string, string>();
  private readonly resolvers: DatagramSocket[] = [];
  /** The gateway's servers inside, by address and port. */
  private readonly exits = new Map<string, { port: number; server: Promise<Server | undefined> }>();
  /** Its servers outside, each of which leads to a port of the bot's. */
  private readonly entrances = new Map<number, Server>();
  private looking?: NodeJS.Timeout;

  private constructor(
    private readonly helper: ChildProcess,
    private readonly rules: NamespaceRules,
  ) {
    helper.on('message', ({ id }: SocketOrder, handle) => this.answers.get(id)?.(handle));
    helper.on('exit', () => this.answers.forEach((answer) => answer(undefined)));
  }

  /** Gives the reason instead, where the system allows none. */
  static async open(helperPath: string, rules: NamespaceRules): Promise<Namespace | string> {
    if (process.platform !== 'linux') return 'only Linux has network namespaces';
    const nameServers = [...new Set(['127.0.0.1', ...getServers()])].filter((address) => isIP(address));
    const script = [
      'PATH="$PATH:/usr/sbin:/sbin"',
      'command -v nsenter >/dev/null || { echo "nsenter is not installed" >&2; exit 1; }',
      'ip link set lo up && ip address add 198.18.0.1/16 dev lo && ip route add local default dev lo || exit',
      ...nameServers.slice(1).map((address) => `ip address add ${quoted(address)} dev lo 2>/dev/null`),
      'exec "$@"',
    ].join('\n');
    const helper = spawn(
      'unshare',
      [...UNSHARE_OPTIONS, 'sh', '-c', script, 'sh', process.execPath, helperPath],
      {
        detached: true,
        env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      },
    );
    let complaint = '';
    helper.stderr?.on('data', (text) => (complaint += text));
    const obstacle = await new Promise<string | undefined>((resolve) => {
      helper.once('message', () => resolve(undefined));
      helper.on('error', ({ message }) => resolve(message));
      helper.on('close', () => resolve(complaint.trim().split('\n')[0]));
    });
    if (obstacle !== undefined) return `no network namespace could be made (${obstacle})`;
    const namespace = new Namespace(helper, rules);
    await Promise.all(nameServers.map((address) => namespace.serveNames(address)));
    return namespace;
  }

  get isOpen(): boolean {
    return this.helper.connected;
  }

  /** The shell command that runs another one inside. */
  wrap(command: string): string {
    return `exec nsenter --target ${this.helper.pid} --user --net --preserve-credentials /bin/sh -c ${quoted(command)}`;
  }

  /** Before each run. A port that has been given up outside since the last one must be free inside too. */
  async prepare(heldPorts: Iterable<number>): Promise<void> {
    const ports = new Set([...heldPorts, ...this.rules.ports()]);
    for (const [key, { port, server }] of this.exits) {
      if (ports.has(port)) continue;
      this.exits.delete(key);
      (await server)?.close();
    }
    await Promise.all(Array.from(ports, (port) => this.openExit(port)));
  }

  /** Until the run ends, the bot's ports can be reached from outside, as a webhook's must. */
  follow(tree: ProcessTree, ended: Promise<unknown>): void {
    let isOver = false;
    const look = async () => {
      const held = this.rules.followsMachine() ? await listHeldPorts() : [];
      const inside = new Set((await listServers(this.helper.pid ?? 0)).map(({ port }) => port));
      if (isOver) return;
      for (const port of [...held, ...this.rules.ports()])
        if (!inside.has(port) && !this.entrances.has(port)) void this.openExit(port);
      for (const { port } of this.exits.values()) inside.delete(port);
      this.setEntrances(inside, tree);
      this.looking = setTimeout(look, LOOK_EVERY_MS).unref();
    };
    void look();
    void ended.then(() => {
      isOver = true;
      clearTimeout(this.looking);
      this.setEntrances(new Set(), tree);
    });
  }

  close(): void {
    for (const { server } of this.exits.values()) void server.then((each) => each?.close());
    for (const resolver of this.resolvers.splice(0)) resolver.close();
    this.helper.kill('SIGKILL');
  }

  private make<Handle>(order: Omit<SocketOrder, 'id'>): Promise<Handle | undefined> {
    const id = ++this.orders;
    return new Promise<Handle | undefined>((resolve) => {
      this.answers.set(id, resolve as (handle: unknown) => void);
      this.helper.send({ ...order, id }, (error) => error && resolve(undefined));
    }).finally(() => this.answers.delete(id));
  }

  /** Takes the bot's connections to that port, at one address or at all. */
  async openExit(port: number, host?: string): Promise<void> {
    const key = `${host} ${port}`;
    if (!this.exits.has(key)) {
      const server = this.make<Server>({ kind: 'server', host, port }).then((made) => {
        // The bot itself listens there.
        if (!made) this.exits.delete(key);
        return made?.unref().on('connection', (socket) => {
          const address = (socket.localAddress ?? '').replace(/^::ffff:/, '');
          socket.on('error', () => {}).allowHalfOpen = true;
          this.rules.onConnection(socket, { host: this.names.get(address) ?? address, port });
        });
      });
      this.exits.set(key, { port, server });
    }
    await this.exits.get(key)?.server;
  }

  private setEntrances(ports: Set<number>, tree: ProcessTree): void {
    for (const [port, server] of this.entrances) {
      if (ports.has(port)) continue;
      this.entrances.delete(port);
      server.close();
    }
    for (const port of ports) {
      if (this.entrances.has(port)) continue;
      const server = createServer({ allowHalfOpen: true }, async (socket) => {
        socket.on('error', () => {});
        const inner =
          (await this.make<Socket>({ kind: 'client', host: '127.0.0.1', port })) ??
          (await this.make<Socket>({ kind: 'client', host: '::1', port }));
        if (inner) join(socket, inner);
        else socket.destroy();
      });
      this.entrances.set(port, server.unref().listen(tree.ownPorts ? 0 : port, '127.0.0.1'));
      once(server, 'listening')
        .then(() => {
          const { port: outer } = server.address() as AddressInfo;
          tree.ownPorts?.add(port, outer);
          server.on('close', () => tree.ownPorts?.remove(port, outer));
          if (!tree.namespacePorts.includes(port)) tree.namespacePorts.push(port);
        })
        .catch(() => this.entrances.delete(port));
    }
  }

  private async serveNames(host: string): Promise<void> {
    const socket = await this.make<DatagramSocket>({ kind: 'datagrams', host, port: 53 });
    if (!socket) return;
    this.resolvers.push(socket.unref());
    socket.on('error', () => {});
    socket.on('message', (query, { port, address }) => {
      this.answerQuery(query)
        .then((answer) => socket.send(answer, port, address))
        .catch(() => {});
    });
  }

  private async answerQuery(query: Buffer): Promise<Buffer> {
    const { id, questions = [] } = decode(query);
    const answers: Answer[] = [];
    for (const { type, name } of questions) {
      const data = type === 'A' ? await this.addressOf(canonicalHost(name)) : undefined;
      if (data) answers.push({ type: 'A', name, data, ttl: 0 });
    }
    return encode({
      type: 'response',
      id,
      flags: RECURSION_DESIRED | RECURSION_AVAILABLE,
      questions,
      answers,
    });
  }

  private async addressOf(name: string): Promise<string | undefined> {
    if (name === canonicalHost(hostname())) return '127.0.0.1';
    if (!this.addresses.has(name) && this.addresses.size >= MAX_NAMES) return undefined;
    const index = this.addresses.size + 2;
    const address = this.addresses.get(name) ?? `198.18.${index >> 8}.${index & 255}`;
    this.addresses.set(name, address);
    this.names.set(address, name);
    await Promise.all((await this.rules.onLookup(name)).map((port) => this.openExit(port, address)));
    return address;
  }
}
