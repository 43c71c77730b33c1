import { isDeepStrictEqual } from 'node:util';
import { speaksWire } from '../../config/schema.ts';
import { requireFreePort } from '../shared/webhooks/ownership.ts';
import { requeue } from '../shared/requeue.ts';
import type { PlatformHost, WirePlatform } from '../shared/wire-platform.ts';
import { businessOf } from './business.ts';
import { whatsappCloud as definition } from './definition.ts';
import { offeredFlow } from './flows/offered-flow.ts';
import { makeLive } from './live-payloads.ts';
import { CLOUD_METHODS, FLOOD_LIMITS, PREFIX } from './methods.ts';
import { serveGraphApi } from './plugin.ts';
import { readRaw } from './raw-payloads.ts';
import { cloudRules } from './rules.ts';
import { Webhook } from './webhook.ts';

export function createWhatsAppCloud(host: PlatformHost): WirePlatform {
  const { core, workspace } = host;
  const webhooks = new Map<string, Webhook>();

  function followConfig(): void {
    const bots = workspace.config.bots.filter((bot) => speaksWire(bot, 'whatsapp-cloud'));
    const wanted = new Map(bots.map(({ name, webhook }) => [name, webhook ?? {}]));
    for (const [name, webhook] of webhooks) {
      if (isDeepStrictEqual(webhook.config, wanted.get(name))) continue;
      webhook.close();
      webhooks.delete(name);
    }
    for (const [name, config] of wanted)
      if (!webhooks.has(name)) webhooks.set(name, new Webhook(host, name, config));
  }

  return {
    rules: cloudRules,
    id: definition.id,
    hosts: definition.hosts,
    routesFor(bot) {
      return speaksWire(bot, definition.id) ? definition.routes(this.accessFor(bot).token) : [];
    },
    methods: CLOUD_METHODS,
    deliveries: ['webhook'],
    sendsStatuses: true,
    floodLimits: FLOOD_LIMITS,
    transportOf: () => 'webhook',
    readRaw,
    makeLive: (live) => makeLive(host, live),
    redeliver: (thread, message) => requeue(core, thread, message),
    flowOf: (thread, message) => offeredFlow(host, webhooks.get(thread.bot), thread, message),
    plugin: (app) => serveGraphApi(app, host),
    accessFor({ name }) {
      const { token, phoneNumberId } = businessOf(host, name);
      return { apiRoot: host.url() + PREFIX, token, phoneNumberId };
    },
    start() {
      core.ledger.arrivals.subscribe(
        ({ inbox, delivery }) =>
          inbox.platform === 'whatsapp-cloud' && webhooks.get(inbox.bot)?.add(delivery),
      );
      workspace.changes.subscribe(followConfig);
      followConfig();
    },
    async beforeStart(bot) {
      const url = bot.webhook?.url;
      if (speaksWire(bot, 'whatsapp-cloud') && url) await requireFreePort(host, bot.name, { url });
    },
    onBotState: (bot, state) => state === 'starting' && webhooks.get(bot)?.onStarting(),
    close: () => webhooks.forEach((webhook) => webhook.close()),
  };
}
