import { lookup } from 'node:dns/promises';
import { writeFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import type { BotConfig } from '../../config/schema.ts';
import { listHeldPorts } from '../../network/held-ports.ts';
import type { Routing } from '../../network/hosts.ts';
import {
  addressOf,
  comparableUrl,
  matchesAny,
  type Attempt,
  type Intercepts,
} from '../../network/intercepts.ts';
import type { Reach, WebAnswers } from '../../network/web-call.ts';
import type { NodeProcess, ProcessTree } from '../process-monitor.ts';
import {
  entryFor,
  isAllowed,
  isSocketPath,
  isThisMachine,
  parseEntry,
  type Allowed,
  type Target,
} from '../../core/allowed.ts';
import { BlockedHosts, routeFor } from '../../network/routing.ts';
import type { Debug } from '../status.ts';
import type { Authority } from './authority.ts';
import { Namespace } from './namespace.ts';
import { isDialledByTree, isServedByTree } from './own-sockets.ts';
import { BotProxy, join } from './proxy.ts';
import { causeOf, fixFor, isInstall, isTelemetry, platformRefusal, type Refused } from './refusals.ts';

/** A namespace can take connections only on ports that are known beforehand: those of mail, databases and queues. */
const USUAL_PORTS = [
  22, 25, 465, 587, 993, 1433, 1883, 3306, 4222, 5432, 5671, 5672, 6379, 6380, 6543, 27_017,
];
/** A crawler must not fill the gateway's memory. */
const MAX_REFUSALS = 100;

const isOnThisMachine = ({ host }: Target) => isSocketPath(host) || isThisMachine(host);

export const allowedOf = ({ network }: BotConfig): Allowed =>
  network === 'open' ? network : (network?.allow ?? []);

export interface BotNetworkHost {
  bot: string;
  web: WebAnswers;
  /** As it is now, so that a host that has just been allowed needs no restart. */
  config(): BotConfig;
  gatewayPort: number;
  monitorPort: number;
  helperPath: string;
  tell(line: string): void;
  isStarting(): boolean;
  /** The first time in a run. */
  onRefused(entry: string): void;
}

interface Run {
  process: { pid?: number; gone: Promise<unknown> };
  tree: ProcessTree;
  routing: Routing;
  debug?: Debug;
}

/** Decides where one bot may connect, for its preloads, its proxy and its namespace alike. */
export class BotNetwork {
  readonly proxy: BotProxy;
  /** For a bot that no preload holds: its namespace, or why it has none. */
  namespace?: Namespace | string;
  /** Whether a bot on Node or Python runs in the namespace too, for the sake of its native clients. */
  holdsPreloaded = false;
  /** The refusals of all runs, but for telemetry: known hosts, and web hosts that the bot tried only as it started. */
  readonly missed = new Map<string, Refused>();
  private opening?: Promise<Namespace | string>;
  private run?: Run;
  private realHosts = new BlockedHosts([]);
  private heldPorts = new Set<number>();
  private readonly told = new Set<string>();
  private intercepts: Intercepts = { urls: [], addresses: [] };
  private interceptsPath?: string;

  constructor(
    readonly authority: Authority,
    private readonly host: BotNetworkHost,
  ) {
    this.proxy = new BotProxy(authority, {
      gatewayPort: host.gatewayPort,
      isFromBot: (socket) => this.isFromBot(socket),
      isSimulated: (name) => this.isSimulated(name),
      routeFor: (name, path) => routeFor(this.run?.routing.routes ?? [], name, path),
      realTargetOf: (target) => ({
        host: target.host,
        port: (isThisMachine(target.host) && this.run?.tree.ownPorts?.realOf(target.port)) || target.port,
      }),
      refusalOf: (target, path) => this.refusalOf(target, path),
      isPlatform: (name, path) => this.platformAt(name, path) !== undefined,
      reachOf: (target) => this.reachOf(target),
      interceptsAddress: (target) => this.interceptsAddress(target),
      interceptsUrl: (url) => matchesAny(this.intercepts.urls, comparableUrl(url)),
      serve: (call) => host.web.serve({ ...call, bot: host.bot }),
      onDistrust: (name) =>
        this.tellOnce(
          `The bot does not trust the certificate with which Threadlab answers for ${name}. ` +
            'Have it use the system’s certificates, or pass it the simulator’s address through "env".',
        ),
    });
  }

  private get allowed(): Allowed {
    return allowedOf(this.host.config());
  }

  private get ownPorts(): number[] {
    return [this.host.gatewayPort, this.host.monitorPort, this.proxy.port];
  }

  /** `wantedPorts` are left free for the bot in its namespace, even if this machine has a server there. */
  async prepare(needsNamespace: boolean, wantedPorts: Set<number>): Promise<void> {
    this.heldPorts = await listHeldPorts();
    if (this.namespace instanceof Namespace && !this.namespace.isOpen) this.opening = undefined;
    this.namespace = needsNamespace ? await (this.opening ??= this.openNamespace()) : undefined;
    // The gateway listens inside on this machine's ports, so as to tell of a refusal.
    const watched = [...this.heldPorts].filter(
      (port) =>
        !wantedPorts.has(port) ||
        USUAL_PORTS.includes(port) ||
        isAllowed(this.allowed, { host: 'localhost', port }),
    );
    if (this.namespace instanceof Namespace) await this.namespace.prepare(watched);
  }

  begin(run: Run): void {
    this.run = run;
    this.realHosts = new BlockedHosts(run.routing.blocked);
    this.told.clear();
    if (this.namespace instanceof Namespace) this.namespace.follow(run.tree, run.process.gone);
  }

  /** Keeps the file by which the preloads know which calls to hand to the proxy. A launch says where it is. */
  publishIntercepts(path?: string): void {
    const before = JSON.stringify(this.intercepts);
    this.intercepts = this.host.web.interceptsOf(this.host.bot);
    const text = JSON.stringify(this.intercepts);
    this.interceptsPath = path ?? this.interceptsPath;
    if (this.interceptsPath && (path || text !== before))
      writeFileSync(this.interceptsPath, text, { mode: 0o600 });
  }

  close(): void {
    this.interceptsPath = undefined;
    this.proxy.close();
    void this.opening?.then((namespace) => namespace instanceof Namespace && namespace.close());
  }

  /** Why the bot may not go there, if it may not. The refusal is recorded and told. */
  async refusalOf(target: Attempt, path = ''): Promise<string | undefined> {
    const platform = this.platformAt(target.host, path);
    if (platform) return this.tellOnce(platformRefusal(platform));
    const isLocal = isOnThisMachine(target);
    if (isAllowed(this.allowed, target)) {
      if (this.holdsPreloaded && this.namespace instanceof Namespace && target.port && !isLocal)
        await this.namespace.openExit(target.port);
      return undefined;
    }
    if ((await this.reachOf(target)) !== 'refused') return undefined;

    const refusals = this.run?.tree.refused ?? new Map<string, Refused>();
    const entry = refusals.has(target.host) ? target.host : entryFor(target);
    const now = Date.now();
    const refused = refusals.get(entry) ?? {
      entry,
      isInstall: !isLocal && isInstall(target.host, this.host.config().command),
      isWebHost: !isLocal && entry === entryFor({ host: target.host }),
      firstAt: now,
      lastAt: now,
    };
    refused.lastAt = now;
    const message = `${causeOf([entry])} ${fixFor([refused])}`;
    if (!refusals.has(entry) && refusals.size < MAX_REFUSALS) {
      refusals.set(entry, refused);
      this.host.tell(message);
      this.host.onRefused(entry);
    }
    const isNeeded = !isTelemetry(target.host) && !(refused.isWebHost && this.host.isStarting());
    if (refusals.has(entry) && isNeeded) this.missed.set(entry, refused);
    this.host.web.logRefusal(this.host.bot, target, message);
    return message;
  }

  private platformAt(host: string, path = ''): string | undefined {
    return this.realHosts.has(host) ? host : this.realHosts.relayAt(path);
  }

  private async reachOf(target: Target): Promise<Reach> {
    const isLocal = isOnThisMachine(target);
    if (isLocal && (await this.isOwn(target))) return 'own';
    const isLetOut = isAllowed(this.allowed, target) || (!isLocal && (await this.isAllowedByName(target)));
    return isLetOut ? 'allowed' : 'refused';
  }

  private interceptsAddress(target: Target): boolean {
    return matchesAny(this.intercepts.addresses, addressOf(target));
  }

  private tellOnce(line: string): string {
    if (!this.told.has(line) && this.told.size < MAX_REFUSALS) {
      this.told.add(line);
      this.host.tell(line);
    }
    return line;
  }

  private isSimulated(name: string): boolean {
    return this.run?.routing.routes.some(({ host }) => host && new RegExp(host, 'i').test(name)) ?? false;
  }

  private async isFromBot(socket: Socket): Promise<boolean> {
    const { process: { pid } = {}, tree } = this.run ?? {};
    const known = Array.from(tree?.processes ?? [], (each) => each.pid);
    return pid !== undefined && isDialledByTree(pid, known, socket);
  }

  /** The gateway, a debugger, or another of the bot's processes. */
  private async isOwn(target: Target): Promise<boolean> {
    const { process: { pid } = {}, tree, debug } = this.run ?? {};
    const { host, port } = target;
    if (port !== undefined && this.ownPorts.includes(port)) return true;
    if (port !== undefined && tree?.ownPorts?.askedOf(port)) return true;
    // Outside a namespace, what was not led to the bot's own port would reach another program's.
    if (port !== undefined && tree?.ownPorts?.realOf(port)) return this.namespace instanceof Namespace;
    const serves = ({ ports, paths }: NodeProcess) =>
      port === undefined ? paths.has(host) : ports.includes(port);
    if ([...(tree?.processes ?? [])].some(serves)) return true;
    // VS Code's debugger names its pipe there, and then dials the port that each process has opened for it.
    const attaching = (debug?.env ?? process.env).VSCODE_INSPECTOR_OPTIONS;
    if (port === undefined && attaching?.includes(JSON.stringify(host))) return true;
    if (port !== undefined && this.heldPorts.has(port)) return false;
    if (port !== undefined && attaching && process.platform !== 'linux') return true;
    return pid !== undefined && isServedByTree(pid, target);
  }

  /** Some clients resolve a name themselves, and dial its address. */
  private async isAllowedByName({ host, port }: Target): Promise<boolean> {
    if (!isIP(host)) return false;
    const names = this.entries()
      .filter((entry) => (entry.port ?? port) === port && !/^[*/\\@]/.test(entry.host))
      .map((entry) => lookup(entry.host, { all: true }).catch(() => []));
    return (await Promise.all(names)).flat().some(({ address }) => address === host);
  }

  private entries(): Target[] {
    const { allowed } = this;
    return allowed === 'open' ? [] : allowed.map(parseEntry);
  }

  private openNamespace(): Promise<Namespace | string> {
    const webPorts = () => this.host.web.portsOf(this.host.bot);
    return Namespace.open(this.host.helperPath, {
      ports: () => [
        443,
        ...this.ownPorts,
        ...webPorts(),
        ...this.entries().flatMap(({ port }) => port ?? []),
      ],
      followsMachine: () => isAllowed(this.allowed, { host: 'localhost', port: 0 }),
      onLookup: async (host) => {
        const answered = [443, 80, ...webPorts()].filter((port) => this.interceptsAddress({ host, port }));
        // Any host may have an Ollama, so that port alone excuses no lookup.
        if (answered.some((port) => !this.interceptsAddress({ host: '', port }))) return answered;
        if (this.isSimulated(host) || (await this.refusalOf({ host }))) return [];
        return USUAL_PORTS.filter((port) => isAllowed(this.allowed, { host, port }));
      },
      onConnection: (socket, target) => void this.letOut(socket, target),
    });
  }

  private async letOut(socket: Socket, target: Target): Promise<void> {
    const isForPlatform =
      this.isSimulated(target.host) || (this.realHosts.has(target.host) && target.port === 443);
    const isForProxy = isThisMachine(target.host) && target.port === this.proxy.port;
    if (isForProxy || isForPlatform || (await this.proxy.reads(target))) return this.proxy.accept(socket);
    if (await this.refusalOf(target)) return void socket.resetAndDestroy();
    return join(socket, connect({ host: target.host, port: target.port ?? 0 }));
  }
}
