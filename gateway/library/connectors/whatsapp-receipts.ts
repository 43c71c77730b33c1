import { setTimeout as delay } from 'node:timers/promises';
import type { BinaryNode, WAMessage, WASocket } from '@whiskeysockets/baileys';
import { messageOf } from '../../core/errors.ts';
import type { Inlet } from '../continuity/api.ts';
import type { Baileys } from './whatsapp-messages.ts';

const RETRY_MS = 500;

interface Options {
  library: Promise<Baileys>;
  inlet: Inlet;
  isClosed(): boolean;
  take(message: WAMessage): Promise<void>;
}

/**
 * Baileys decrypts a message, sends the receipt that makes WhatsApp forget it, and only then emits it, from a
 * buffer. Decryption is the one step before the receipt that it awaits, so the message is stored from there.
 */
export function storeBeforeReceipt(socket: WASocket, { library, inlet, isClosed, take }: Options): void {
  const stanzas = new WeakMap<Uint8Array, BinaryNode>();
  socket.ws.prependListener('CB:message', (stanza: BinaryNode) => {
    for (const { content } of Array.isArray(stanza.content) ? stanza.content : []) {
      if (content instanceof Uint8Array) stanzas.set(content, stanza);
    }
  });

  /** Gives up once the socket has closed, since no receipt can go out then. */
  async function persist<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let tries = 0; ; tries++) {
      try {
        return await work();
      } catch (error) {
        if (isClosed()) throw error;
        if (tries === 0) inlet.log(`WhatsApp’s messages wait unacknowledged. ${messageOf(error)}`);
        await delay(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  const repository = socket.signalRepository;
  const decrypt = repository.decryptMessage.bind(repository);

  async function decryptAndTake(
    encrypted: Parameters<typeof decrypt>[0],
    stanza: BinaryNode,
  ): Promise<Uint8Array> {
    const { decodeMessageNode, proto, unpadRandomMax16 } = await library;
    if (isClosed()) throw new Error('The socket has closed, so WhatsApp will deliver this again.');
    const plaintext = await decrypt(encrypted);
    const { id = '', lid = '' } = socket.authState.creds.me ?? {};
    const content = proto.Message.decode(unpadRandomMax16(plaintext));
    await take({
      ...decodeMessageNode(stanza, id, lid).fullMessage,
      message: content.deviceSentMessage?.message ?? content,
    });
    return plaintext;
  }

  repository.decryptMessage = async (encrypted) => {
    const stanza = stanzas.get(encrypted.ciphertext);
    if (!stanza) return decrypt(encrypted);
    // Decrypting uses up the message's key, so it is not begun while the store is down, nor tried twice.
    const [outcome] = await persist(() =>
      inlet.whileOpen(() => Promise.allSettled([decryptAndTake(encrypted, stanza)])),
    );
    if (outcome.status === 'rejected') throw outcome.reason;
    await persist(inlet.flush);
    return outcome.value;
  };
}
