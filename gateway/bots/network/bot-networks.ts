import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { BotConfig } from '../../config/schema.ts';
import type { WebAnswers } from '../../network/web-call.ts';
import { runsInNamespace, runtimeOf } from '../launch.ts';
import { guessServerPorts } from '../own-ports.ts';
import { hasPreload } from '../runtime.ts';
import type { Authority } from './authority.ts';
import { BotNetwork } from './bot-network.ts';
import { findNativeClient, requireDatabasesAllowed } from './native-clients.ts';
import type { Refused } from './refusals.ts';

export interface BotNetworksHost {
  assetFolder: string;
  web: WebAnswers;
  ports(): { gatewayPort: number; monitorPort: number };
  findBot(name: string): BotConfig | undefined;
  tell(bot: string, line: string): void;
  isStarting(bot: string): boolean;
  onRefused(bot: string, entry: string): void;
}

interface Circumstances {
  workspaceFolder: string;
  isDebugging: boolean;
  hasOwnPorts: boolean;
}

/** Each bot's network, which lasts from its first start until the gateway closes. */
export class BotNetworks {
  private authority?: Promise<Authority>;
  private readonly opening = new Map<string, Promise<BotNetwork>>();
  private readonly networks = new Map<string, BotNetwork>();

  constructor(private readonly host: BotNetworksHost) {}

  async prepare(bot: BotConfig, { workspaceFolder, isDebugging, hasOwnPorts }: Circumstances): Promise<void> {
    const opening = this.opening.get(bot.name) ?? this.open(bot);
    this.opening.set(bot.name, opening);
    const network = await opening;
    const client = hasPreload(runtimeOf(bot, workspaceFolder))
      ? findNativeClient(bot, workspaceFolder)
      : undefined;
    // A handler's host has no shell to enter a namespace from, and a debugger could not reach into one.
    network.holdsPreloaded = client !== undefined && !bot.handler && !isDebugging;
    const needsNamespace = network.holdsPreloaded || runsInNamespace(bot, workspaceFolder);
    await network.prepare(
      needsNamespace,
      needsNamespace && hasOwnPorts ? guessServerPorts(bot, workspaceFolder) : new Set(),
    );
    if (client && !(network.holdsPreloaded && typeof network.namespace === 'object'))
      requireDatabasesAllowed(bot, workspaceFolder, client);
  }

  /** Of a bot that has been prepared. */
  of(bot: string): BotNetwork {
    return this.networks.get(bot) as BotNetwork;
  }

  missedBy(bot: string): Refused[] {
    return [...(this.networks.get(bot)?.missed.values() ?? [])];
  }

  publishIntercepts(): void {
    for (const network of this.networks.values()) network.publishIntercepts();
  }

  close(): void {
    for (const opening of this.opening.values()) opening.then((network) => network.close()).catch(() => {});
  }

  private async open(bot: BotConfig): Promise<BotNetwork> {
    const { host } = this;
    const path = join(host.assetFolder, 'authority.cjs');
    this.authority ??= (createRequire(path)(path) as typeof import('./authority.ts')).createAuthority();
    const network = new BotNetwork(await this.authority, {
      ...host.ports(),
      bot: bot.name,
      web: host.web,
      config: () => host.findBot(bot.name) ?? bot,
      helperPath: join(host.assetFolder, 'namespace.cjs'),
      tell: (line) => host.tell(bot.name, line),
      isStarting: () => host.isStarting(bot.name),
      onRefused: (entry) => host.onRefused(bot.name, entry),
    });
    await network.proxy.listen();
    this.networks.set(bot.name, network);
    return network;
  }
}
