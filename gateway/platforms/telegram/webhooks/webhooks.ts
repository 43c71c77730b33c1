import { isDeepStrictEqual } from 'node:util';
import { speaksWire, type BotConfig } from '../../../config/schema.ts';
import { awaitOwnPort, claimPort, requireFreePort } from '../../shared/webhooks/ownership.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import type { Telegram } from '../call.ts';
import { findStanding, ownOrigin } from './own-server.ts';
import { DEFAULT_CONNECTIONS, fromStored, toStored, type Registration } from './registration.ts';
import { findTarget } from './target.ts';
import { Webhook } from './webhook.ts';

/** Decides which webhook each bot has: the one that it registered, or else the one in its config. */
export class Webhooks {
  private readonly active = new Map<string, Webhook>();
  /** What bots have registered since the gateway started, tokens and all. */
  private readonly unmasked = new Map<string, Registration>();
  /** The config's registrations that bots have ended. An edit to the config brings one back. */
  private readonly dismissed = new Map<string, Registration | undefined>();
  /** Bots that have a command, but whose last setWebhook came from a copy that was started by hand. */
  private readonly byHand = new Set<string>();
  /** Bots that have polled or deleted a webhook, so that none is looked for. */
  private readonly polled = new Set<string>();
  private isClosed = false;

  constructor(
    private readonly telegram: () => Telegram,
    private readonly host: PlatformHost,
  ) {}

  start(): void {
    const { core, workspace } = this.telegram();
    core.ledger.arrivals.subscribe(
      ({ inbox, delivery }) => inbox.platform === 'telegram' && this.of(inbox.bot)?.add(delivery),
    );
    core.ledger.events.subscribe(({ type }) => {
      // An update that is gone must not hold up its chat.
      if (type === 'erased') for (const webhook of this.active.values()) webhook.retryNow();
    });
    workspace.changes.subscribe(() => this.refreshAll());
    this.refreshAll();
  }

  of(bot: string): Webhook | undefined {
    return this.active.get(bot);
  }

  /** Whether the bot itself has set one, which is what keeps it from polling. */
  isRegistered(bot: string): boolean {
    return this.telegram().settings.of(bot).webhook !== undefined;
  }

  /** A webhook that the bot registered in an earlier run does not count, since it may now poll instead. */
  async beforeStart(bot: string): Promise<void> {
    this.byHand.delete(bot);
    const target = this.isRegistered(bot) ? undefined : this.of(bot)?.target;
    if (target && 'url' in target) await requireFreePort(this.host, bot, target);
  }

  /** The bot asks for this webhook. Says whether it may have it. */
  claim(bot: string, registration: Registration): boolean {
    if (!this.host.heldPortsOf(bot)) this.byHand.add(bot);
    const target = findTarget(registration, this.host.workspace.findBot(bot)?.webhook?.url);
    return 'obstacle' in target || claimPort(this.host, bot, target);
  }

  /** Whether a bot that has just registered must still open its port to count as connected. */
  awaitPort(bot: string): boolean {
    const target = this.of(bot)?.target;
    return target !== undefined && 'url' in target && awaitOwnPort(this.host, bot, target);
  }

  /** While it is down, whatever listens at its port is another program. */
  isDown(bot: string): boolean {
    const config = this.host.workspace.findBot(bot);
    const hasCommand = (config?.command ?? config?.runsIn) !== undefined;
    return hasCommand && !this.host.heldPortsOf(bot) && !this.byHand.has(bot);
  }

  register(bot: string, registration: Registration): void {
    const { settings } = this.telegram();
    settings.update(bot, { webhook: toStored(registration, settings.of(bot).token) });
    this.unmasked.set(bot, registration);
    this.refresh(bot);
  }

  remove(bot: string): void {
    const { settings, workspace } = this.telegram();
    if (this.isRegistered(bot)) settings.update(bot, { webhook: undefined });
    this.unmasked.delete(bot);
    this.dismissed.set(bot, configured(workspace.findBot(bot)));
    this.polled.add(bot);
    this.refresh(bot);
  }

  close(): void {
    this.isClosed = true;
    this.refreshAll();
  }

  private refreshAll(): void {
    const names = this.telegram().workspace.config.bots.map(({ name }) => name);
    for (const bot of new Set([...this.active.keys(), ...names])) this.refresh(bot);
  }

  refresh(bot: string): void {
    const config = this.telegram().workspace.findBot(bot);
    const registration = config && this.registrationOf(config);
    const target =
      registration &&
      findTarget(registration, config.webhook?.url ?? ownOrigin(this.host, bot, registration));
    const old = this.of(bot);
    if (isDeepStrictEqual([old?.registration, old?.target], [registration, target])) return;
    old?.close();
    this.active.delete(bot);
    if (!registration || !target) return;
    const inbox = { bot, platform: 'telegram' } as const;
    this.active.set(bot, new Webhook(this.telegram(), this.host, inbox, registration, target));
  }

  private registrationOf(config: BotConfig): Registration | undefined {
    if (this.isClosed || !speaksWire(config, 'telegram')) return undefined;
    const stored = this.telegram().settings.find(config.name)?.webhook;
    const own =
      this.unmasked.get(config.name) ?? (stored && fromStored(stored, config, this.host.workspace.folder));
    const standing = configured(config);
    if (!isDeepStrictEqual(standing, this.dismissed.get(config.name))) this.dismissed.delete(config.name);
    if (own || standing) return own ?? (this.dismissed.has(config.name) ? undefined : standing);
    return this.polled.has(config.name) ? undefined : findStanding(this.host, config);
  }
}

/** For a bot whose webhook is set once, from outside, as a deploy script would. */
function configured(config?: BotConfig): Registration | undefined {
  const { url, secretToken } = config?.webhook ?? {};
  if (!url || !secretToken) return undefined;
  return { url, secretToken, maxConnections: DEFAULT_CONNECTIONS, hasCertificate: false };
}
