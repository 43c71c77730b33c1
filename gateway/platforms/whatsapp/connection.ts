import type { WebSocket } from 'ws';
import { REUPLOAD_RECEIPT, reuploadRefusal } from './from-bot/reupload.ts';
import type { DeviceCard } from './preload/linked-device.ts';
import { messageOf, type ThreadlabError } from '../../core/errors.ts';
import type { Flow, Outcome } from '../../network/flow.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import type { Disconnect } from '../shared/controls.ts';
import type { Keyring } from './crypto/keyring.ts';
import { injectedError, orMalformed, refuse, StanzaError } from './errors.ts';
import type { StanzaRequest } from './from-bot/request.ts';
import type { MediaHost } from './media-host.ts';
import { Pairing } from './pairing.ts';
import { nameOfQuery } from './queries/index.ts';
import { OnlineDevice } from './online-device.ts';
import { node, SERVER, type BinaryNode } from './wire/nodes.ts';
import { Transport } from './wire/transport.ts';

/** The codes are those of Baileys' DisconnectReason. */
const STREAM_ERRORS: Record<Disconnect, BinaryNode> = {
  'connection-lost': node('stream:error', { code: 408 }),
  'restart-required': node('stream:error', { code: 515 }),
  replaced: node('stream:error', {}, [node('conflict', { type: 'replaced' })]),
  'logged-out': node('stream:error', { code: 401 }, [node('conflict', { type: 'device_removed' })]),
};

/** Who opened a socket. */
export interface Caller {
  bot: string;
  pid?: number;
  card: DeviceCard;
  /** A fault turns it away with this code, once the channel is secured. */
  failure?: number;
}

interface ConnectionOptions extends Caller {
  host: PlatformHost;
  keyring: Keyring;
  media: MediaHost;
  onLogin(connection: Connection): void;
}

/** One socket, which either pairs a device or logs one in. Whatever goes wrong in it stops here. */
export class Connection {
  private readonly transport: Transport;
  private readonly stage: Pairing | OnlineDevice;

  constructor(
    private readonly socket: WebSocket,
    private readonly options: ConnectionOptions,
  ) {
    const { bot, card, keyring } = options;
    const send = (stanza: BinaryNode) => this.transport.send(stanza);
    this.stage = card.phone
      ? this.logIn(card.phone, send)
      : new Pairing(bot, keyring.bot, send, () => this.end('restart-required'));
    this.transport = new Transport(socket, {
      onSecured: () => {
        if (options.failure) {
          this.transport.send(node('failure', { reason: options.failure }));
          return socket.close();
        }
        if (this.stage instanceof OnlineDevice) options.onLogin(this);
        return this.stage.start();
      },
      onStanza: (stanza) => this.onStanza(stanza),
      onText: (text) => this.stage instanceof Pairing && this.stage.onSecret(JSON.parse(text)),
      onBroken: (error) =>
        this.report('frame', 400, `It is malformed, so the socket was closed: ${messageOf(error)}`),
    });
    const unwatch = options.host.network.watchConnection(
      () => this.open({ method: 'socket', isRoutine: true }),
      () => socket.terminate(),
    );
    socket.once('close', () => {
      unwatch();
      if (this.stage instanceof OnlineDevice) this.stage.feed.close();
    });
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  wake(): void {
    try {
      if (this.isOpen && this.stage instanceof OnlineDevice) this.stage.feed.sendNext();
    } catch (error) {
      this.options.host.onCrash(error);
    }
  }

  async stopFeeding(): Promise<void> {
    if (this.stage instanceof OnlineDevice) await this.stage.feed.stop();
  }

  end(reason: Disconnect): void {
    this.transport.send(STREAM_ERRORS[reason]);
    this.socket.close();
  }

  private logIn(ownNumber: string, send: (stanza: BinaryNode) => void): OnlineDevice {
    const { host, bot, pid, card, keyring, media } = this.options;
    const inbox = { bot, platform: 'whatsapp' as const };
    const { core, workspace, network, onCrash } = host;
    const cut = () => this.socket.terminate();
    const tell = (line: string) => host.tell(bot, line);
    const link = { core, workspace, network, onCrash, inbox, ownNumber, keyring, media, send, cut, tell };
    const device = new OnlineDevice(link, () => {
      host.onListening(bot, pid);
      device.feed.start(card.awaitsHistory);
    });
    return device;
  }

  private onStanza(stanza: BinaryNode): void {
    const { stage } = this;
    try {
      if (stage instanceof OnlineDevice) {
        const request = stage.read(stanza);
        if (request) this.serve(stanza, request).catch(this.options.host.onCrash);
      } else if (stanza.attrs.xmlns === 'w:p')
        this.transport.send(node('iq', { id: stanza.attrs.id, type: 'result' }));
      else if (!orMalformed('The pairing step', () => stage.onStanza(stanza)))
        refuse(400, 'The device is not paired yet');
    } catch (error) {
      const { status, message } = this.explain(error);
      this.transport.send(refusalOf(stanza, status, message));
      this.report(stanza.tag === 'iq' ? nameOfQuery(stanza) : stanza.tag, status, message);
    }
  }

  /** Each stanza comes in a tick of its own, so they are applied and answered in order unless a fault holds one. */
  private async serve(stanza: BinaryNode, { run, after, ...opening }: StanzaRequest): Promise<void> {
    const flow = this.open(opening);
    const ruling = await flow.admit();
    if (ruling === 'lost') return this.socket.terminate();

    let outcome: Outcome & { response: BinaryNode[] };
    try {
      if (ruling !== 'go') throw injectedError(ruling);
      outcome = { status: 200, response: flow.apply(run) ?? [] };
    } catch (error) {
      const { status, message: reason } = this.explain(error);
      outcome = { status, reason, response: [refusalOf(stanza, status, reason)] };
      this.report(opening.method, status, reason, stanza.tag === 'message' ? flow : undefined);
    }
    if (await flow.finish(outcome)) for (const answer of outcome.response) this.transport.send(answer);
    if (outcome.status === 200 && this.isOpen) after?.();
  }

  private open(opening: Omit<StanzaRequest, 'run'>): Flow {
    const { host, bot } = this.options;
    return host.network.open({ ...opening, bot, platform: 'whatsapp', direction: 'from-bot' });
  }

  private explain(error: unknown): StanzaError {
    if (error instanceof StanzaError) return error;
    // The core is in another bundle, so its errors are known by their shape.
    const { problem } = error as Partial<ThreadlabError>;
    if (problem?.code === 'invalid_request') return new StanzaError(400, problem.message);
    this.options.host.onCrash(error);
    return new StanzaError(500, `The gateway could not handle it: ${messageOf(error)}`);
  }

  /** With a flow, it also shows in that call's chat. */
  private report(method: string, status: number, reason: string, flow?: Flow): void {
    const { host, bot } = this.options;
    host.onRefusal({ bot, method, status, reason, call: flow?.call }, flow?.call.threadIds[0]);
  }
}

function refusalOf(stanza: BinaryNode, status: number, text: string): BinaryNode {
  const { tag, attrs } = stanza;
  if (tag === 'receipt' && attrs.type === REUPLOAD_RECEIPT) return reuploadRefusal(stanza, status);
  const { id, to: from = SERVER } = attrs;
  const error = [node('error', { code: status, text })];
  return tag === 'iq'
    ? node('iq', { id, from, type: 'error' }, error)
    : node('ack', { id, from, class: tag, error: status }, error);
}
