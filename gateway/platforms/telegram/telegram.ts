import { speaksWire } from '../../config/schema.ts';
import type { PlatformHost, WirePlatform } from '../shared/wire-platform.ts';
import { audienceOf } from './audience.ts';
import type { Telegram } from './call.ts';
import { commandMenu } from './command-menu.ts';
import { Companions } from './companions.ts';
import { telegram as definition } from './definition.ts';
import { textOfLink } from './deep-links.ts';
import { forwardOf } from './methods/forwards.ts';
import { forwardPostsToDiscussions } from './discussions.ts';
import { Polling } from './polling.ts';
import { makeLive } from './live-updates.ts';
import { LongPolls } from './long-polls.ts';
import { Launches } from './mini-apps/launches.ts';
import { aboveRealIds, Numbering, UpdateIds } from './numbering.ts';
import { OpenQueries } from './open-queries.ts';
import { Checkouts } from './payments/checkouts.ts';
import { serveBotApi } from './plugin.ts';
import { closePollsOnTime } from './poll-timers.ts';
import { readRaw } from './raw-updates.ts';
import { REAL_METHODS } from './real-methods.ts';
import { redeliver } from './redelivery.ts';
import { telegramRules } from './rules.ts';
import { Settings } from './settings.ts';
import { isDelivered } from './update-filter.ts';
import { addToProfile } from './user-profile.ts';
import { Webhooks } from './webhooks/webhooks.ts';
import { botUsername } from './wire/parties.ts';

/** Telegram's Bot FAQ allows "short bursts" in a chat, and gives no number for them. */
export const FLOOD_LIMITS = [
  { per: 'chat', everyMs: 1000, burst: 3 },
  { per: 'group', everyMs: 3000, burst: 20 },
  { per: 'bot', everyMs: 1000 / 30, burst: 30 },
] as const;

export function createTelegram(host: PlatformHost): WirePlatform {
  const { core, workspace, network } = host;
  const polling = new Polling();
  const webhooks: Webhooks = new Webhooks(() => telegram, host);
  const checkouts = new Checkouts(host);
  const miniApps: Launches = new Launches(host, () => telegram);
  const [updates, messages] = [new Numbering(host, 'update'), new Numbering(host, 'message')];
  const telegram: Telegram = {
    core,
    workspace,
    settings: new Settings(core.ledger),
    network,
    polls: new LongPolls(),
    polling,
    updateIds: new UpdateIds(),
    queries: new OpenQueries(core, host.isDebugging),
    webhooks,
    checkouts,
    miniApps,
    nextMessageId({ bot, pinned }) {
      const last = core.ledger.state.lastMessageId;
      // Only a pinned account can be a chat whose messages the real bot has seen.
      return messages.next(bot, pinned ? aboveRealIds(last) : last);
    },
  };
  function transportOf(bot: string) {
    if (webhooks.of(bot)) return 'webhook';
    return polling.pollers.has(bot) ? 'polling' : undefined;
  }
  function noteBacklog(bot: string): void {
    for (const delivery of core.deliveries.pending({ bot, platform: 'telegram' }))
      telegram.updateIds.note(delivery);
  }
  const companions = new Companions(host, telegram.settings, noteBacklog);
  let stopPollTimers: (() => void) | undefined;
  return {
    rules: {
      ...telegramRules,
      nextSeq: (bot, last, count) => updates.next(bot, aboveRealIds(last), count),
      nextMessageId: telegram.nextMessageId,
      delivers: (thread, event, message) => isDelivered(telegram, thread, event, message),
      forwardOf: (original) => forwardOf(telegram, original),
      audienceOf: (thread, user, said) => audienceOf(telegram, thread, user, said),
      textOfLink: (thread, link) => textOfLink(telegram, thread, link),
      commandMenu: (thread, user) => commandMenu(telegram, thread, user),
    },
    id: definition.id,
    hosts: definition.hosts,
    routesFor: (bot) =>
      speaksWire(bot, definition.id) ? definition.routes(telegram.settings.of(bot.name).token) : [],
    methods: [...REAL_METHODS.values(), 'download'],
    methodsSummary: 'a method of the Bot API',
    threadless: ['getUpdates'],
    deliveries: ['webhook'],
    floodLimits: FLOOD_LIMITS,
    objectTo({ kind, method }, bot) {
      if (method === 'getUpdates' && transportOf(bot) === 'webhook')
        return [`${bot} has a webhook, so it does not poll.`, 'Use "deliver".'];
      if (kind !== 'deliver-twice' || transportOf(bot) !== 'polling') return undefined;
      return [
        `${bot} polls, and Telegram never repeats an update that a poll has confirmed.`,
        'Use "kill" after "deliver" to leave one unconfirmed, or run the bot with a webhook.',
      ];
    },
    plugin: (app) => serveBotApi(app, telegram, host, companions),
    accessFor: ({ name }) => ({ apiRoot: host.url(), token: telegram.settings.of(name).token }),
    transportOf,
    usernameOf: (bot) => botUsername(telegram, bot),
    longPollsOf: (bot) => telegram.polls.controlOf(bot),
    readRaw,
    makeLive: (live) => makeLive(telegram, live),
    addToProfile: (thread, added) => addToProfile(core, thread, added),
    redeliver: (thread, message) => redeliver(telegram, thread, message),
    payments: checkouts,
    miniApps,
    start() {
      for (const { name } of workspace.config.bots) noteBacklog(name);
      companions.restore();
      core.ledger.arrivals.subscribe(({ inbox, delivery }) => {
        if (inbox.platform !== 'telegram') return;
        telegram.updateIds.note(delivery);
        telegram.polls.wake(inbox.bot);
      });
      forwardPostsToDiscussions(telegram);
      webhooks.start();
      checkouts.start();
      stopPollTimers = closePollsOnTime(core, host.onCrash);
    },
    beforeStart: (bot) => webhooks.beforeStart(bot.name),
    onPorts: (bot) => webhooks.refresh(bot),
    onBotState(bot, state) {
      companions.onBotState(bot, state);
      for (const name of [bot, ...companions.of(bot)]) webhooks.of(name)?.onBotState(state);
    },
    close() {
      stopPollTimers?.();
      checkouts.close();
      miniApps.close();
      webhooks.close();
    },
  };
}
