import { createHmac } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { BotConfig } from '../../config/schema.ts';
import type { Delivery } from '../../core/user-events.ts';
import { claimPort } from '../shared/webhooks/ownership.ts';
import {
  acceptsConnections,
  post,
  type Answer,
  type Failure,
  type PortRoute,
} from '../shared/webhooks/post.ts';
import { Poster } from '../shared/webhooks/poster.ts';
import { Sender } from '../shared/webhooks/sender.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { adoptPhoneNumberId, businessOf } from './business.ts';
import { whatsappCloud } from './definition.ts';
import { findWebhook, shakeHands } from './find-webhook.ts';
import { encodeLikeMeta, payloadOf } from './webhook-payloads.ts';

const MAX_CONNECTIONS = 100;
const PROBE_EVERY_MS = 200;
/** The wait after a search that found nothing, which doubles each time. A bot may add its routes late. */
const SEARCH_AGAIN_MS = 500;
const BOT_IS_DOWN: Failure = { error: 'The bot is down', isPortClosed: true };
const { others: NAMES } = whatsappCloud.variables;
/** A value that has no name, since it stands where it is used. */
const WRITTEN_IN_PLACE: Partial<Record<keyof typeof NAMES, RegExp>> = {
  verifyToken: /(?<=hub\.verify_token["'\])]{1,3} ?[!=]==? ?["'])[^"'\s]{1,200}(?=["'])/,
  appSecret: /(?<=createHmac\(["']sha256["'], ?["']|hmac\.new\(b["'])[^"'\s]{1,200}(?=["'])/,
};

type WebhookConfig = NonNullable<BotConfig['webhook']>;

/** One bot's webhook: the handshake each time the bot comes up, and from the first on, its deliveries. */
export class Webhook {
  private sender?: Sender;
  private isUp = false;
  /** Where the bot last answered. */
  private url = '';
  private appSecret?: string;
  private search = { ports: '', count: 0, nextAt: 0 };
  private isWatching = false;
  private lastTold?: string;
  private readonly closing = new AbortController();
  private readonly route: PortRoute = (port) => this.host.portRouteOf(this.bot)(port);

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

  /** Posts to another path of the webhook's server, signed in the same way. */
  async postTo(path: string, payload: object, withinMs: number): Promise<Answer | Failure> {
    if (!this.isUp) return BOT_IS_DOWN;
    const url = new URL(this.url).origin + path;
    return this.outage() ?? this.post(url, payload, this.closing.signal, withinMs);
  }

  /** A new run has to pass the handshake again, and has an empty output. */
  onStarting(): void {
    this.isUp = false;
    this.lastTold = undefined;
    this.search.ports = '';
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
    return !this.sender && this.isListed() && this.host.statusOf(this.bot).state === 'running';
  }

  /** A bot whose platforms were only guessed may turn out to be on this one, though it is not listed. */
  private isListed(): boolean {
    return this.host.workspace.findBot(this.bot)?.platforms.includes(whatsappCloud.id) === true;
  }

  /** The config's, or else what the bot has in its environment or its code. */
  private setting(field: keyof typeof NAMES): string | undefined {
    const facts = this.host.factsOf(this.bot);
    const inPlace = WRITTEN_IN_PLACE[field];
    return (
      this.config[field] ??
      facts?.valueOf(NAMES[field]) ??
      facts?.source.constant(NAMES[field]) ??
      (inPlace && facts?.search(inPlace))
    );
  }

  private async probe(): Promise<void> {
    const { url } = this.config;
    // An edit to the config can name another port while the bot runs.
    if (url && !claimPort(this.host, this.bot, { url })) return;
    const wasUp = this.isUp;
    const found = wasUp ? this.url : ((url && (await this.verify(url))) ?? (await this.find()));
    this.isUp = !!found && (!wasUp || (await acceptsConnections({ url: found, route: this.route })));
    if (!found || !this.isUp || this.closing.signal.aborted) return;
    this.url = found;
    if (!wasUp) this.adoptOwnSettings();
    this.host.onListening(this.bot);
    if (wasUp) return;
    this.sender?.retryNow();
    this.sender ??= this.startSending();
  }

  /** Gives the URL back if the bot answers there as it should. */
  private async verify(url: string): Promise<string | undefined> {
    const { verifyToken } = this.config;
    if (!(await acceptsConnections({ url, route: this.route }))) return undefined;
    if (verifyToken === undefined) return url;
    const withinMs = this.host.isDebugging(this.bot) ? Infinity : undefined;
    const { hasPassed, error } = await shakeHands(
      { url, route: this.route },
      verifyToken,
      this.closing.signal,
      withinMs,
    );
    if (hasPassed) return url;
    this.report(`The webhook failed verification: ${error}`);
    return undefined;
  }

  /** Looks on the ports that the bot has opened. */
  private async find(): Promise<string | undefined> {
    const { host, bot, config } = this;
    const [ports, facts] = [host.heldPortsOf(bot) ? host.portsOf(bot) : [], host.factsOf(bot)];
    if (!facts || ports.length === 0) return undefined;
    if (String(ports) !== this.search.ports) this.search = { ports: String(ports), count: 0, nextAt: 0 };
    const { search } = this;
    if (performance.now() < search.nextAt) return undefined;

    const named = [this.url, config.url, facts.valueOf(/WEBHOOK_(PATH|ENDPOINT|ROUTE|URL)$/)].flatMap(
      (each) =>
        each && URL.canParse(each, 'http://localhost') ? new URL(each, 'http://localhost').pathname : [],
    );
    const found = await findWebhook({
      ports,
      route: this.route,
      paths: [...named, ...facts.source.paths()],
      postedPaths: facts.source.paths({ onlyPosted: true }),
      verifyToken: this.setting('verifyToken') ?? 'unknown',
      signal: this.closing.signal,
    });
    search.nextAt = performance.now() + SEARCH_AGAIN_MS * 2 ** search.count++;
    if (!found) return undefined;
    const { url, sign } = found;
    if (sign === 'passed') {
      host.note(bot, `Its webhook is at ${url}${config.url ? `, and not at ${config.url}` : ''}.`);
      return url;
    }
    if (sign === 'garbled')
      this.report('The webhook failed verification: it must answer 200 with the bare hub.challenge');
    // A weaker sign counts only where nothing speaks against it, and once a better one has had time to show.
    const isAlone = host.workspace.findBot(bot)?.platforms.length === 1 && !config.url;
    const isEnough = sign === 'refused' || (sign === 'code' && isAlone);
    if (!isEnough || !this.isListed() || config.verifyToken !== undefined || search.count < 2)
      return undefined;
    host.note(bot, `Its webhook is taken to be at ${url}, though it did not pass Meta’s handshake there.`);
    return url;
  }

  private adoptOwnSettings(): void {
    this.appSecret = this.setting('appSecret');
    // A bot may drop the webhooks that name another number than its own.
    const id = this.setting('phoneNumberId');
    if (id && /^\d+$/.test(id)) adoptPhoneNumberId(this.host, businessOf(this.host, this.bot), id);
  }

  private startSending(): Sender {
    const { core, onCrash } = this.host;
    const { inbox } = businessOf(this.host, this.bot);
    const poster = new Poster(this.host, inbox, {
      isBatched: true,
      compose: (batch) => payloadOf(this.host, businessOf(this.host, this.bot), batch),
      send: async (payload, signal, withinMs) =>
        this.outage() ?? this.post(this.url, payload, signal, withinMs),
    });
    const sender = new Sender(core, inbox, {
      maxConnections: MAX_CONNECTIONS,
      refusalsHoldQueue: false,
      queueKeyOf: ({ threadId, event }) =>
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
    return isDown ? BOT_IS_DOWN : undefined;
  }

  /** Meta signs the bytes that it has escaped, which breaks a bot that signs its own re-encoding. */
  private async post(
    url: string,
    payload: object,
    signal: AbortSignal,
    withinMs?: number,
  ): Promise<Answer | Failure> {
    const { appSecret } = this;
    const json = encodeLikeMeta(payload);
    const headers: Record<string, string> = { 'user-agent': 'facebookexternalua' };
    if (appSecret)
      headers['x-hub-signature-256'] = `sha256=${createHmac('sha256', appSecret).update(json).digest('hex')}`;
    const answer = await post({ url, headers, route: this.route }, json, signal, withinMs);
    return 'error' in answer || answer.status === 200
      ? answer
      : { status: answer.status, error: `It answered ${answer.status}, and only 200 counts` };
  }

  private report(line: string): void {
    if (line !== this.lastTold) this.host.tell(this.bot, line);
    this.lastTold = line;
  }
}
