import { proto } from '../wire/protobufs.ts';
import { KeyPair } from './keys.ts';
import { bigEndian, concat, EMPTY, hkdfPair, decryptGcm, encryptGcm, sha256 } from './primitives.ts';

const PROTOCOL = Buffer.from('Noise_XX_25519_AESGCM_SHA256\0\0\0\0');

const [root, intermediate, server] = [
  KeyPair.named('root'),
  KeyPair.named('intermediate'),
  KeyPair.named('server'),
];

function certify(issuer: KeyPair, issuerSerial: number, { publicKey: key }: KeyPair) {
  const fields = { serial: issuerSerial + 1, issuerSerial, key };
  const details = proto.CertChain.NoiseCertificate.Details.encode(fields).finish();
  return { details, signature: issuer.sign(details) };
}

const CERTIFICATES = proto.CertChain.encode({
  intermediate: certify(root, 0, intermediate),
  leaf: certify(intermediate, 1, server),
}).finish();

/** One direction of a channel: each message takes the next nonce. */
export class NoiseCipher {
  private count = 0;

  constructor(private readonly key: Uint8Array) {}

  encrypt(plain: Uint8Array, context?: Uint8Array): Buffer {
    return encryptGcm(this.key, this.nextNonce(), plain, context);
  }

  decrypt(encrypted: Uint8Array, context?: Uint8Array): Buffer {
    return decryptGcm(this.key, this.nextNonce(), encrypted, context);
  }

  private nextNonce(): Buffer {
    return concat(Buffer.alloc(8), bigEndian(this.count++, 4));
  }
}

export interface NoiseChannel {
  incoming: NoiseCipher;
  outgoing: NoiseCipher;
}

/** The server's side of Noise XX: https://noiseprotocol.org/noise.html */
export class NoiseHandshake {
  private hash: Buffer = PROTOCOL;
  private chainingKey: Buffer = PROTOCOL;
  private cipher = new NoiseCipher(PROTOCOL);
  private readonly ephemeral = new KeyPair();

  constructor(prologue: Uint8Array) {
    this.absorb(prologue);
  }

  answerHello(frame: Uint8Array): Uint8Array {
    const theirs = proto.HandshakeMessage.decode(frame).clientHello?.ephemeral ?? EMPTY;
    const ephemeral = this.ephemeral.publicKey;
    this.absorb(theirs, ephemeral);
    this.mix(this.ephemeral.agree(theirs));
    const encryptedKey = this.encrypt(server.publicKey);
    this.mix(server.agree(theirs));
    const serverHello = { ephemeral, static: encryptedKey, payload: this.encrypt(CERTIFICATES) };
    return proto.HandshakeMessage.encode({ serverHello }).finish();
  }

  finish(frame: Uint8Array): NoiseChannel {
    const { clientFinish } = proto.HandshakeMessage.decode(frame);
    this.mix(this.ephemeral.agree(this.decrypt(clientFinish?.static ?? EMPTY)));
    // Decrypting it authenticates the client. The device's card already says what is in it.
    this.decrypt(clientFinish?.payload ?? EMPTY);
    const [incoming, outgoing] = hkdfPair(EMPTY, '', this.chainingKey);
    return { incoming: new NoiseCipher(incoming), outgoing: new NoiseCipher(outgoing) };
  }

  private absorb(...parts: Uint8Array[]): void {
    for (const part of parts) this.hash = sha256(concat(this.hash, part));
  }

  private mix(secret: Uint8Array): void {
    const [chainingKey, key] = hkdfPair(secret, '', this.chainingKey);
    this.chainingKey = chainingKey;
    this.cipher = new NoiseCipher(key);
  }

  private encrypt(plain: Uint8Array): Buffer {
    const encrypted = this.cipher.encrypt(plain, this.hash);
    this.absorb(encrypted);
    return encrypted;
  }

  private decrypt(encrypted: Uint8Array): Buffer {
    const plain = this.cipher.decrypt(encrypted, this.hash);
    this.absorb(encrypted);
    return plain;
  }
}
