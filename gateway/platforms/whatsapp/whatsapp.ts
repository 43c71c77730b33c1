import { randomBytes } from 'node:crypto';
import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { BotState, Transport } from '../../core/bot-status.ts';
import type { PlatformAccess } from '../definition.ts';
import type { Disconnect } from '../shared/controls.ts';
import { INSTALL_BAILEYS } from './advice.ts';
import { speaksWire, type BotConfig } from '../../config/schema.ts';
import type { Native } from '../../core/content.ts';
import { refuse } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { pidOf } from '../shared/bot-pid.ts';
import { requeue } from '../shared/requeue.ts';
import type { HostRoute } from '../../network/hosts.ts';
import type { PlatformHost, WirePlatform } from '../shared/wire-platform.ts';
import type { Caller } from './connection.ts';
import { whatsapp as definition } from './definition.ts';
import { mediaRoutes } from './media-routes.ts';
import { DEVICE_METHODS } from './methods.ts';
import { whatsappRules } from './rules.ts';
import type { WhatsAppServer } from './server.ts';
import { readCard, serveWithoutUpgrade, turnAway } from './upgrades.ts';

const PREFIX = '/whatsapp';
/** Baileys calls these "forbidden" and "bad session", and on them many bots delete their auth folder. */
const FATAL_TO_CREDENTIALS = [403, 500];

/** The part of the linked-device platform that is always loaded. The rest is large, so it is loaded when a bot first needs it. */
export class WhatsApp implements WirePlatform {
  readonly rules = whatsappRules;
  readonly id = definition.id;
  readonly hosts = definition.hosts;
  readonly methods = DEVICE_METHODS;
  readonly threadless = ['connect'];
  readonly deliveries = ['incoming'];
  private server?: WhatsAppServer;
  private http?: Server;
  /** No bot outlives the gateway, so its token need not either. */
  private readonly tokens = new Map<string, string>();
  /** The bots that were told, in this run, that their client is not simulated. */
  private readonly warned = new Set<string>();

  constructor(private readonly host: PlatformHost) {}

  readonly plugin = async (app: FastifyInstance): Promise<void> => {
    this.http = app.server;
    await app.register(mediaRoutes, {
      prefix: PREFIX,
      host: this.host,
      identify: (request) => this.identify(request),
    });
  };

  routesFor(bot: BotConfig): HostRoute[] {
    return speaksWire(bot, this.id) ? definition.routes(this.accessFor(bot).token) : [];
  }

  accessFor({ name }: BotConfig): PlatformAccess {
    const token = this.tokens.get(name) ?? randomBytes(24).toString('hex');
    this.tokens.set(name, token);
    return { apiRoot: this.host.url() + PREFIX, token };
  }

  transportOf(): Transport {
    return 'socket';
  }

  redeliver(thread: Thread, message: Message): void {
    requeue(this.host.core, thread, message);
  }

  /** A message names no chat: the stanza around it does. */
  readRaw(payload: Native): undefined {
    const mistake = (this.server ??= this.load()).mistakeInRaw(payload);
    if (mistake)
      refuse(mistake, 'Give the "message" part of what Baileys hands a bot, such as {conversation: hi}.');
  }

  disconnect(bot: string, reason: Disconnect): boolean {
    return this.server?.disconnect(bot, reason) ?? false;
  }

  start(): void {
    this.host.core.ledger.arrivals.subscribe(
      ({ inbox }) => inbox.platform === 'whatsapp' && this.server?.wake(inbox.bot),
    );
  }

  /** By now the bot's process is spawned, so the two load side by side. */
  onBotState(name: string, state: BotState): void {
    const { workspace, onCrash } = this.host;
    const bot = workspace.findBot(name);
    if (state !== 'starting' || !bot || !speaksWire(bot, 'whatsapp')) return;
    this.warned.delete(name);
    try {
      this.server ??= this.load();
    } catch (error) {
      onCrash(error);
    }
  }

  async beforeStop(bot: string): Promise<void> {
    await this.server?.stopFeeding(bot);
  }

  close(): void {
    this.server?.close();
  }

  private load(): WhatsAppServer {
    const path = join(this.host.assetFolder, 'whatsapp.cjs');
    const bundle = createRequire(path)(path) as typeof import('./server.ts');
    const { http } = this;
    http?.on('upgrade', (request, stream, head) =>
      request.url?.startsWith(`${PREFIX}/`)
        ? this.onSocket(request, stream, head)
        : serveWithoutUpgrade(http, request, stream, head),
    );
    return new bundle.WhatsAppServer(this.host);
  }

  private identify({ headers }: IncomingMessage) {
    const [bot] = [...this.tokens].find(([, token]) => headers.authorization === `Bearer ${token}`) ?? [];
    return bot === undefined || !this.server ? undefined : { bot, media: this.server.media };
  }

  private onSocket(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const bot = this.identify(request)?.bot;
    const card = readCard(request);
    if (bot && card)
      return void this.connect({ bot, card, pid: pidOf(request) }, request, stream, head).catch(
        this.host.onCrash,
      );
    turnAway(stream);
    if (!bot || this.warned.has(bot)) return;
    this.warned.add(bot);
    const reason = 'Threadlab does not simulate WhatsApp for this client';
    this.host.onRefusal({ bot, method: 'connect', status: 501, reason });
    this.host.refuseRun(bot, {
      code: 'bot_failed',
      message: `${bot} was stopped: ${reason}.`,
      fix: INSTALL_BAILEYS,
    });
  }

  private async connect(
    caller: Caller,
    request: IncomingMessage,
    stream: Duplex,
    head: Buffer,
  ): Promise<void> {
    const { bot } = caller;
    const flow = this.host.network.open({
      bot,
      platform: 'whatsapp',
      direction: 'from-bot',
      method: 'connect',
    });
    stream.on('error', () => {});
    const ruling = await flow.admit();
    if (typeof ruling === 'object') {
      const status = FATAL_TO_CREDENTIALS.includes(ruling.status) ? 503 : ruling.status;
      const reason = STATUS_CODES[status] ?? 'Server Error';
      this.host.onRefusal({ bot, method: 'connect', status, reason });
      // Not as an HTTP status, on which Baileys would wait for ever with no event.
      this.server?.accept({ ...caller, failure: status }, request, stream, head);
      flow.end({ status, reason });
    } else if (ruling === 'go' && (await flow.finish({ status: 101 })))
      this.server?.accept(caller, request, stream, head);
    else stream.destroy();
  }
}
