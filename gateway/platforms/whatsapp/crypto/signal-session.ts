import { LRUCache } from 'lru-cache';
import { proto } from '../wire/protobufs.ts';
import { advance, canReach, VERSION, type Chain } from './chain.ts';
import { KeyPair, withType } from './keys.ts';
import { concat, decrypt, EMPTY, encrypt, hkdf, hkdfPair, hmac } from './primitives.ts';

// Signal's double ratchet: https://signal.org/docs/specifications/doubleratchet/
//
// A phone never takes its own next step, as if the bot's answers had yet to reach it. When Baileys sends and
// receives at once, it can overwrite a session with an older copy. This way, any copy still works.

const MAC_BYTES = 8;
const KEPT_CHAINS = 8;

interface Identities {
  ours: Uint8Array;
  theirs: Uint8Array;
}

/** Where a session stands before the bot's step: its root key, and the phone's ratchet key. */
export interface Root {
  key: Uint8Array;
  own: KeyPair;
}

export const rootKeyOf = (agreements: Uint8Array[]) =>
  hkdf(concat(Buffer.alloc(32, 0xff), ...agreements), 'WhisperText', 32);

function step({ key, own }: Root, theirs: Uint8Array): [Root, Chain] {
  const [nextKey, chainKey] = hkdfPair(own.agree(theirs), 'WhisperRatchet', key);
  return [
    { key: nextKey, own },
    { key: chainKey, index: 0 },
  ];
}

/** The sending half of a session that the phone opened. */
export class Sender {
  readonly root: Root;
  private chain: Chain;

  constructor(
    private readonly identities: Identities,
    rootKey: Uint8Array,
    theirPreKey: Uint8Array,
  ) {
    [this.root, this.chain] = step({ key: rootKey, own: new KeyPair() }, theirPreKey);
  }

  get sent(): number {
    return this.chain.index;
  }

  encrypt(plain: Uint8Array): Buffer {
    const fields = { ratchetKey: withType(this.root.own.publicKey), counter: this.sent, previousCounter: 0 };
    const [seed, next] = advance(this.chain);
    this.chain = next;
    const { key, macKey, iv } = messageKeys(seed);
    const ciphertext = encrypt('cbc', key, iv, plain);
    const body = concat(VERSION, proto.SignalMessage.encode({ ...fields, ciphertext }).finish());
    return concat(body, macOf(macKey, this.identities.ours, this.identities.theirs, body));
  }
}

/** The receiving half of a session, whoever opened it. */
export class Receiver {
  private readonly chains = new LRUCache<string, Chain>({ max: KEPT_CHAINS });

  constructor(
    private readonly identities: Identities,
    private readonly root: Root,
  ) {}

  /** Undefined if the message belongs to another session. */
  decrypt(encrypted: Uint8Array): Buffer | undefined {
    const body = encrypted.subarray(0, -MAC_BYTES);
    const message = proto.SignalMessage.decode(body.subarray(1));
    const ratchetKey = Buffer.from(message.ratchetKey ?? EMPTY);
    const counter = message.counter ?? 0;
    const known = this.chains.get(ratchetKey.toString('hex'));
    const chain = known && known.index <= counter ? known : step(this.root, ratchetKey)[1];
    if (!canReach(chain, counter)) return undefined;

    const [seed, next] = advance(chain, counter);
    const { key, macKey, iv } = messageKeys(seed);
    const mac = macOf(macKey, this.identities.theirs, this.identities.ours, body);
    if (!mac.equals(encrypted.subarray(-MAC_BYTES))) return undefined;
    this.chains.set(ratchetKey.toString('hex'), next);
    return decrypt('cbc', key, iv, message.ciphertext ?? EMPTY);
  }
}

function messageKeys(seed: Uint8Array) {
  const keys = hkdf(seed, 'WhisperMessageKeys', 80);
  return { key: keys.subarray(0, 32), macKey: keys.subarray(32, 64), iv: keys.subarray(64) };
}

const macOf = (key: Uint8Array, from: Uint8Array, to: Uint8Array, body: Uint8Array) =>
  hmac(key, concat(withType(from), withType(to), body)).subarray(0, MAC_BYTES);
