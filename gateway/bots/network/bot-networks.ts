import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { BotConfig } from '../../config/schema.ts';
import type { Authority } from './authority.ts';
import { BotNetwork } from './bot-network.ts';
import type { Refused } from './refusals.ts';

export interface BotNetworksHost {
  assetFolder: string;
  ports(): { gatewayPort: number; monitorPort: number };
  findBot(name: string): BotConfig | undefined;
  tell(bot: string, line: string): void;
  isStarting(bot: string): boolean;
  onRefused(bot: string, entry: string): void;
}

/** Each bot's network, which lasts from its first start until the gateway closes. */
export class BotNetworks {
  private authority?: Promise<Authority>;
  private readonly opening = new Map<string, Promise<BotNetwork>>();
  private readonly networks = new Map<string, BotNetwork>();

  constructor(private readonly host: BotNetworksHost) {}

  async prepare(bot: BotConfig, needsNamespace: boolean, wantedPorts: Set<number>): Promise<void> {
    const opening = this.opening.get(bot.name) ?? this.open(bot);
    this.opening.set(bot.name, opening);
    await (await opening).prepare(needsNamespace, wantedPorts);
  }

  /** Of a bot that has been prepared. */
  of(bot: string): BotNetwork {
    return this.networks.get(bot) as BotNetwork;
  }

  missedBy(bot: string): Refused[] {
    return [...(this.networks.get(bot)?.missed.values() ?? [])];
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
