import { LRUCache } from 'lru-cache';
import { proto } from '../wire/protobufs.ts';
import { MAX_SKIPPED, VERSION } from './chain.ts';
import { KeyPair, withType } from './keys.ts';
import { concat, EMPTY } from './primitives.ts';
import { Receiver, rootKeyOf, Sender } from './signal-session.ts';

export const REGISTRATION_ID = 1;
export const SIGNED_PRE_KEY_ID = 1;
const KEPT_SESSIONS = 8;

/** The bot's public keys. */
export interface KeyBundle {
  identityKey: Uint8Array;
  signedPreKey: Uint8Array;
  signedPreKeyId: number;
}

export interface Encrypted {
  type: string;
  bytes: Uint8Array;
}

/** A simulated phone's Signal sessions with one bot. They live in memory: a lost one is opened again. */
export class Phone {
  readonly identity: KeyPair;
  readonly signedPreKey: KeyPair;
  /** The session that the phone writes in, and what the bot needs to join it. */
  private outgoing?: { sender: Sender; opening: proto.IPreKeySignalMessage };
  /** By base key. Either side may open another at any time. */
  private readonly receivers = new LRUCache<string, Receiver>({ max: KEPT_SESSIONS });

  constructor(
    number: string,
    private readonly bot: KeyBundle,
  ) {
    this.identity = KeyPair.named(`${number}/identity`);
    this.signedPreKey = KeyPair.named(`${number}/pre-key`);
  }

  /** The next message opens a new session. */
  dropSession(): void {
    this.outgoing = undefined;
  }

  encrypt(plain: Uint8Array): Encrypted {
    // A bot that has lost the session must still be able to count its way to the message.
    if (this.outgoing?.sender.sent === MAX_SKIPPED) this.dropSession();
    const { sender, opening } = (this.outgoing ??= this.openSession());
    const encoded = proto.PreKeySignalMessage.encode({ ...opening, message: sender.encrypt(plain) }).finish();
    return { type: 'pkmsg', bytes: concat(VERSION, encoded) };
  }

  /** Undefined if no session fits. */
  decrypt({ type, bytes }: Encrypted): Buffer | undefined {
    if (type === 'pkmsg') {
      const { baseKey, message } = proto.PreKeySignalMessage.decode(bytes.subarray(1));
      return this.join(Buffer.from(baseKey ?? EMPTY)).decrypt(message ?? EMPTY);
    }
    for (const receiver of this.receivers.values()) {
      const plain = receiver.decrypt(bytes);
      if (plain) return plain;
    }
    return undefined;
  }

  private get identities() {
    return { ours: this.identity.publicKey, theirs: this.bot.identityKey };
  }

  /** X3DH, whose one-time pre-key is optional: https://signal.org/docs/specifications/x3dh/ */
  private openSession() {
    const { identityKey, signedPreKey, signedPreKeyId } = this.bot;
    const base = new KeyPair();
    const baseKey = withType(base.publicKey);
    const agreements = [this.identity.agree(signedPreKey), base.agree(identityKey), base.agree(signedPreKey)];
    const sender = new Sender(this.identities, rootKeyOf(agreements), signedPreKey);
    this.receivers.set(baseKey.toString('hex'), new Receiver(this.identities, sender.root));
    const ownKey = withType(this.identity.publicKey);
    return {
      sender,
      opening: { registrationId: REGISTRATION_ID, signedPreKeyId, baseKey, identityKey: ownKey },
    };
  }

  private join(baseKey: Buffer): Receiver {
    const known = this.receivers.get(baseKey.toString('hex'));
    if (known) return known;
    const { identity, signedPreKey: own } = this;
    const key = rootKeyOf([own.agree(this.bot.identityKey), identity.agree(baseKey), own.agree(baseKey)]);
    const receiver = new Receiver(this.identities, { key, own });
    this.receivers.set(baseKey.toString('hex'), receiver);
    return receiver;
  }
}
