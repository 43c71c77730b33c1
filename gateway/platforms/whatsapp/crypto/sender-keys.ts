import { randomBytes, randomInt } from 'node:crypto';
import { proto } from '../wire/protobufs.ts';
import { advance, canReach, VERSION, type Chain } from './chain.ts';
import { KeyPair, withType } from './keys.ts';
import { concat, decrypt, EMPTY, encrypt, hkdf } from './primitives.ts';

const SIGNATURE_BYTES = 64;

function messageKeys(seed: Uint8Array): [key: Buffer, iv: Buffer] {
  const keys = hkdf(seed, 'WhisperGroup', 48);
  return [keys.subarray(16), keys.subarray(0, 16)];
}

/** The key with which one member writes to one group. */
export class SenderKey {
  private readonly id = randomInt(1, 2 ** 31);
  private readonly signer = new KeyPair();
  private chain: Chain = { key: randomBytes(32), index: 0 };

  /** What lets the bot read everything that is encrypted from now on. */
  distribution(): Buffer {
    const { key: chainKey, index: iteration } = this.chain;
    const fields = { id: this.id, iteration, chainKey, signingKey: withType(this.signer.publicKey) };
    return concat(VERSION, proto.SenderKeyDistributionMessage.encode(fields).finish());
  }

  encrypt(plain: Uint8Array): Buffer {
    const [seed, next] = advance(this.chain);
    const ciphertext = encrypt('cbc', ...messageKeys(seed), plain);
    const fields = { id: this.id, iteration: this.chain.index, ciphertext };
    const body = concat(VERSION, proto.SenderKeyMessage.encode(fields).finish());
    this.chain = next;
    return concat(body, this.signer.sign(body));
  }
}

/** The keys with which the bot writes to groups, as their members have learnt them. */
export class BotSenderKeys {
  private readonly chains = new Map<string, Chain>();

  learn(group: string, distribution: Uint8Array): void {
    const { id, iteration, chainKey } = proto.SenderKeyDistributionMessage.decode(distribution.subarray(1));
    this.chains.set(`${group}/${id}`, { key: chainKey ?? EMPTY, index: iteration ?? 0 });
  }

  /** Undefined if no member has the key. The socket has already proved who sent it. */
  decrypt(group: string, encrypted: Uint8Array): Buffer | undefined {
    const { id, iteration, ciphertext } = proto.SenderKeyMessage.decode(
      encrypted.subarray(1, -SIGNATURE_BYTES),
    );
    const chain = this.chains.get(`${group}/${id}`);
    if (!chain || !canReach(chain, iteration ?? 0)) return undefined;
    const [seed, next] = advance(chain, iteration ?? 0);
    this.chains.set(`${group}/${id}`, next);
    return decrypt('cbc', ...messageKeys(seed), ciphertext ?? EMPTY);
  }
}
