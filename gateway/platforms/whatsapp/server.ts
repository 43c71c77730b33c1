import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { Connection, type Caller } from './connection.ts';
import type { Disconnect } from '../shared/controls.ts';
import { Keyring } from './crypto/keyring.ts';
import { MediaHost } from './media-host.ts';
import { mistakeInRaw } from './to-bot/raw.ts';

/** A frame's length takes three bytes. */
const MAX_PAYLOAD_BYTES = 2 ** 24 + 16;

/** WhatsApp's servers, for linked devices. This is the entry of a bundle of its own: see whatsapp.ts. */
export class WhatsAppServer {
  readonly media: MediaHost;
  /** With one stanza to a tick, each is applied before the next is read. */
  private readonly sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_PAYLOAD_BYTES,
    allowSynchronousEvents: false,
  });
  private readonly online = new Map<string, Connection>();
  private readonly keyrings = new Map<string, Keyring>();

  private readonly warned = new Set<string>();

  constructor(private readonly host: PlatformHost) {
    this.media = new MediaHost(host.core.ledger);
  }

  readonly mistakeInRaw = mistakeInRaw;

  /** Something has joined the bot's queue. The rest of an album joins it in the same tick, and is waited for. */
  wake(bot: string): void {
    queueMicrotask(() => this.online.get(bot)?.wake());
  }

  async stopFeeding(bot: string): Promise<void> {
    await this.online.get(bot)?.stopFeeding();
  }

  accept(caller: Caller, request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const onLogin = (connection: Connection) => {
      if (this.disconnect(caller.bot, 'replaced') && !this.warned.has(caller.bot)) {
        this.warned.add(caller.bot);
        this.host.tell(
          caller.bot,
          'A second socket logged in and replaced the first. Each bot has one WhatsApp account here.',
        );
      }
      this.online.set(caller.bot, connection);
    };
    const options = {
      ...caller,
      host: this.host,
      media: this.media,
      keyring: this.keyringOf(caller),
      onLogin,
    };
    this.sockets.handleUpgrade(request, stream, head, (socket) => new Connection(socket, options));
  }

  /** Says whether the bot was online. */
  disconnect(bot: string, reason: Disconnect): boolean {
    const connection = this.online.get(bot);
    this.online.delete(bot);
    if (!connection?.isOpen) return false;
    connection.end(reason);
    return true;
  }

  close(): void {
    for (const socket of this.sockets.clients) socket.terminate();
  }

  /** Sessions outlast a socket, but not the credentials that they were opened with. */
  private keyringOf({ bot, card }: Caller): Keyring {
    const keys = {
      identityKey: Buffer.from(card.identityKey, 'base64'),
      signedPreKey: Buffer.from(card.signedPreKey, 'base64'),
      signedPreKeyId: card.signedPreKeyId,
    };
    const known = this.keyrings.get(bot);
    const keyring = known && keys.identityKey.equals(known.bot.identityKey) ? known : new Keyring(keys);
    Object.assign(keyring.bot, keys);
    this.keyrings.set(bot, keyring);
    return keyring;
  }
}
