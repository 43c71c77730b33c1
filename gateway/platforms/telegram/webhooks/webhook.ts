import { setTimeout as delay } from 'node:timers/promises';
import type { BotState } from '../../../core/bot-status.ts';
import { portIsHeld } from '../../../network/held-ports.ts';
import type { Inbox } from '../../../core/model.ts';
import { maskForLog } from '../../../core/secrets.ts';
import type { Delivery } from '../../../core/user-events.ts';
import { isAnothers } from '../../shared/webhooks/ownership.ts';
import { acceptsConnections, post, type Answer, type Failure } from '../../shared/webhooks/post.ts';
import { Poster } from '../../shared/webhooks/poster.ts';
import { Sender } from '../../shared/webhooks/sender.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import type { Call, Telegram } from '../call.ts';
import { dispatch } from '../dispatch.ts';
import { wireUpdate } from '../wire/update.ts';
import { callIn } from './answer.ts';
import { queueKeyOf } from './queue-keys.ts';
import type { Registration } from './registration.ts';
import type { Obstacle, Target } from './target.ts';

const PROBE_EVERY_MS = 100;
const GONE_FOR_MS = 23 * 3_600_000;

/** One registration in force: it delivers, acts on the bot's answers, and watches for the bot's return. */
export class Webhook {
  lastError?: { at: number; message: string };
  private readonly sender?: Sender;
  private goneSince?: number;
  private lastTold?: string;
  private isProbing = false;
  private isClosed = false;

  constructor(
    private readonly telegram: Telegram,
    private readonly host: PlatformHost,
    private readonly inbox: Inbox,
    readonly registration: Registration,
    readonly target: Target | Obstacle,
  ) {
    if ('url' in target) {
      const poster = new Poster(host, inbox, {
        isBatched: false,
        compose: ([delivery]) => ({
          ...wireUpdate(telegram, delivery),
          update_id: telegram.updateIds.of(delivery),
        }),
        send: async (update, signal, withinMs) =>
          this.outage(target) ??
          post({ ...target, route: host.portRouteOf(inbox.bot) }, JSON.stringify(update), signal, withinMs),
      });
      this.sender = new Sender(telegram.core, inbox, {
        maxConnections: target.maxConnections,
        refusalsHoldQueue: true,
        queueKeyOf: (delivery) => queueKeyOf(telegram, delivery),
        post: (delivery, signal) => poster.post(delivery, signal),
        onAnswer: (answer) => this.onAnswer(answer),
        onFailure: (failure) => this.onFailure(failure),
        onCrash: host.onCrash,
      });
    }
    for (const delivery of telegram.core.deliveries.pending(inbox)) this.add(delivery);
    this.awaitBot();
  }

  add(delivery: Delivery): void {
    this.sender?.add(delivery);
  }

  onBotState(state: BotState): void {
    // A new run has an empty output, so it is told afresh.
    if (state === 'starting') this.lastTold = undefined;
    if (state === 'running') this.retryNow();
    else this.awaitBot();
  }

  retryNow(): void {
    this.sender?.retryNow();
  }

  /** A bot that registers on each request has not come back: retrying for it would never let up. */
  onRegisteredAgain(): void {
    if (!this.sender?.isPosting) this.retryNow();
  }

  close(): void {
    this.isClosed = true;
    this.sender?.stop();
  }

  private awaitBot(): void {
    if ('obstacle' in this.target) this.report(this.target.obstacle);
    else if (this.isBotAwaited()) void this.probe();
  }

  /** Under a file watcher, a bot that has failed still has a process, and may come back. */
  private isBotAwaited(): boolean {
    const { state, pid } = this.host.statusOf(this.inbox.bot);
    return state === 'starting' || state === 'stalled' || (state === 'failed' && pid !== undefined);
  }

  /** Why nothing may be posted now: the port, if it is open, is not the bot's. */
  private outage(target: Target): Failure | undefined {
    const { bot } = this.inbox;
    if (this.telegram.webhooks.isDown(bot)) return { error: 'Connection refused', isPortClosed: true };
    if (!isAnothers(this.host, bot, target)) return undefined;
    const { message } = portIsHeld(bot, target.url);
    this.report(message);
    return { error: message, isPortClosed: true };
  }

  private async onAnswer(answer: Answer): Promise<void> {
    const { telegram, host, inbox } = this;
    this.goneSince = this.lastTold = undefined;
    host.onListening(inbox.bot);
    const asked = callIn(answer);
    if (!asked) return;
    const call: Call = {
      ...telegram,
      inbox,
      params: asked.params,
      isInAnswer: true,
      onHangUp() {},
      hasHungUp: () => false,
      cut: () => undefined,
      reportListening() {},
      describe() {},
    };
    try {
      await dispatch(call, asked.method, host);
    } catch {
      // Telegram discards the result. The developer has been shown the refusal.
    }
  }

  private onFailure({ error, status, isPortClosed }: Failure): void {
    this.report(maskForLog(error), 'An update was not delivered, and will be sent again: ');
    if (isPortClosed) void this.probe();
    if (status === undefined) return;
    const now = this.telegram.core.clock.now();
    this.goneSince = status === 410 ? (this.goneSince ?? now) : undefined;
    if (now - (this.goneSince ?? now) <= GONE_FOR_MS) return;
    this.telegram.webhooks.remove(this.inbox.bot);
    this.host.tell(this.inbox.bot, 'The webhook was removed, after answering 410 for 23 hours.');
  }

  private report(message: string, preface = ''): void {
    this.lastError = { at: this.telegram.core.clock.now(), message };
    if (message !== this.lastTold) this.host.tell(this.inbox.bot, preface + message);
    this.lastTold = message;
  }

  /** Nothing tells of a port that opens. Telegram would sit out its backoff, but the developer should not. */
  private async probe(): Promise<void> {
    const { host, inbox, target } = this;
    if (this.isProbing || 'obstacle' in target) return;
    const isWanted = () =>
      !this.isClosed && (this.isBotAwaited() || this.telegram.core.deliveries.size(inbox) > 0);
    this.isProbing = true;
    try {
      do {
        await delay(PROBE_EVERY_MS, undefined, { ref: false });
        if (!isWanted()) return;
      } while (
        this.outage(target) ||
        !(await acceptsConnections({ ...target, route: host.portRouteOf(inbox.bot) }))
      );
      if (this.isClosed) return;
      host.onListening(inbox.bot);
      this.retryNow();
    } catch (error) {
      host.onCrash(error);
    } finally {
      this.isProbing = false;
    }
  }
}
