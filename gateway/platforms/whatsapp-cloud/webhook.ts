import { createHmac, randomInt } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { BotConfig } from '../../config/schema.ts';
import type { Delivery } from '../../core/user-events.ts';
import { claimPort } from '../shared/webhooks/ownership.ts';
import { acceptsConnections, post, type Answer, type Failure } from '../shared/webhooks/post.ts';
import { Poster } from '../shared/webhooks/poster.ts';
import { Sender } from '../shared/webhooks/sender.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { businessOf } from './business.ts';
import { payloadOf } from './webhook-payloads.ts';

const MAX_CONNECTIONS = 100;
const PROBE_EVERY_MS = 200;

export type WebhookConfig = NonNullable<BotConfig['webhook']>;

/** One bot's webhook: the handshake each time the bot comes up, and from the first on, its deliveries. */
export class Webhook {
  private sender?: Sender;
  private isUp = false;
  private isWatching = false;
  private lastTold?: string;
  private readonly closing = new AbortController();

  constructor(
    private readonly host: PlatformHost,
    private readonly bot: string,
    readonly config: WebhookConfig,
  ) {
    void this.watch();
  }

  add(delivery: Delivery): void {
    this.sender?.add(delivery);
  }

  /** A new run has to pass the handshake again, and has an empty output. */
  onStarting(): void {
    this.isUp = false;
    this.lastTold = undefined;
    void this.watch();
  }

  close(): void {
    this.closing.abort();
    this.sender?.stop();
  }

  /** Nothing tells of a port that opens or closes, so it is probed. */
  private async watch(): Promise<void> {
    const { host, bot } = this;
    const isAwaited = () =>
      /starting|stalled/.test(host.statusOf(bot).state) || !host.workspace.findBot(bot)?.command;
    if (this.isWatching) return;
    this.isWatching = true;
    while (!this.closing.signal.aborted && (this.isUnsent() || isAwaited())) {
      await this.probe().catch(host.onCrash);
      await delay(PROBE_EVERY_MS, undefined, { ref: false });
    }
    this.isWatching = false;
  }

  /** An edit to the config makes a new webhook for a bot that is already running. */
  private isUnsent(): boolean {
    return !this.sender && this.host.statusOf(this.bot).state === 'running';
  }

  private async probe(): Promise<void> {
    // An edit to the config can name another port while the bot runs.
    if (!claimPort(this.host, this.bot, this.config)) return;
    const wasUp = this.isUp;
    this.isUp = (await acceptsConnections(this.config)) && (wasUp || (await this.verify()));
    if (!this.isUp || this.closing.signal.aborted) return;
    this.host.onListening(this.bot);
    if (wasUp) return;
    this.sender?.retryNow();
    this.sender ??= this.startSending();
  }

  private async verify(): Promise<boolean> {
    const { url, verifyToken } = this.config;
    if (verifyToken === undefined) return true;
    const challenge = String(randomInt(10 ** 8, 2 * 10 ** 9));
    const asked = new URL(url);
    for (const [name, value] of Object.entries({ mode: 'subscribe', challenge, verify_token: verifyToken })) {
      asked.searchParams.append(`hub.${name}`, value);
    }
    const answer = await post(
      { url: asked.href, headers: {} },
      undefined,
      this.closing.signal,
      this.host.isDebugging(this.bot) ? Infinity : undefined,
    );
    if (!('error' in answer) && answer.status === 200 && answer.body.toString() === challenge) return true;
    this.report(
      `The webhook failed verification: ${'error' in answer ? answer.error : 'it must answer 200 with the bare hub.challenge'}`,
    );
    return false;
  }

  private startSending(): Sender {
    const { core, onCrash } = this.host;
    const { inbox } = businessOf(this.host, this.bot);
    const poster = new Poster(this.host, inbox, {
      isBatched: true,
      compose: (batch) => payloadOf(this.host, businessOf(this.host, this.bot), batch),
      send: async (payload, signal, withinMs) => this.outage() ?? this.post(payload, signal, withinMs),
    });
    const sender = new Sender(core, inbox, {
      maxConnections: MAX_CONNECTIONS,
      refusalsHoldLane: false,
      laneOf: ({ threadId, event }) =>
        event.kind === 'status' ? event.platformId : core.threads.get(threadId).account,
      post: async (delivery, signal) => this.outage() ?? poster.post(delivery, signal),
      onAnswer: async () => (this.lastTold = undefined),
      onFailure: ({ error, isPortClosed }) =>
        isPortClosed || this.report(`A webhook was not delivered, and will be sent again: ${error}`),
      onCrash,
    });
    for (const delivery of core.deliveries.pending(inbox)) sender.add(delivery);
    return sender;
  }

  private outage(): Failure | undefined {
    const { workspace, statusOf } = this.host;
    const isDown = workspace.findBot(this.bot)?.command && statusOf(this.bot).state !== 'running';
    return isDown ? { error: 'The bot is down', isPortClosed: true } : undefined;
  }

  /** Meta escapes all but ASCII and signs those bytes, which breaks a bot that signs its own re-encoding. */
  private async post(payload: object, signal: AbortSignal, withinMs?: number): Promise<Answer | Failure> {
    const { url, appSecret } = this.config;
    const json = JSON.stringify(payload).replace(
      /[\u0080-\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    const headers: Record<string, string> = { 'user-agent': 'facebookexternalua' };
    if (appSecret)
      headers['x-hub-signature-256'] = `sha256=${createHmac('sha256', appSecret).update(json).digest('hex')}`;
    const answer = await post({ url, headers }, json, signal, withinMs);
    return 'error' in answer || answer.status === 200
      ? answer
      : { status: answer.status, error: `It answered ${answer.status}, and only 200 counts` };
  }

  private report(line: string): void {
    if (line !== this.lastTold) this.host.tell(this.bot, line);
    this.lastTold = line;
  }
}
