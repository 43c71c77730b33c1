import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { ISSUER, type PairingSecret } from './preload/linked-device.ts';
import { KeyPair } from './crypto/keys.ts';
import { Phone, type KeyBundle } from './crypto/phone.ts';
import { concat, decrypt, encrypt, hkdf, hmac, decryptGcm, sha256 } from './crypto/primitives.ts';
import { accountOfJid, jidOf } from './wire/addresses.ts';
import { bytesOf, childOf, node, resultOf, SERVER, type BinaryNode } from './wire/nodes.ts';
import { proto } from './wire/protobufs.ts';

export const LINKED_DEVICE_ID = 1;
const SUCCESS_ID = 'pair-success';
const ACCOUNT_SIGNATURE_PREFIX = [6, 0];
const CODE_ITERATIONS = 2 ** 17;

/** Below the numbers that users get, and the same in every gateway. */
const numberFor = (bot: string) => `1555${1_000_000 + (sha256(bot).readUInt32BE() % 1_000_000)}`;

const keyFromCode = (code: string, salt: Uint8Array) => pbkdf2Sync(code, salt, CODE_ITERATIONS, 32, 'sha256');

/** The part of the account's own phone in linking a new device, by QR or by code. */
export class Pairing {
  private number: string;
  private code?: string;
  private wrappedBotKey?: Buffer;
  private codeSecret?: Uint8Array;
  private readonly ref = randomBytes(18).toString('base64url');

  constructor(
    private readonly bot: string,
    private readonly keys: KeyBundle,
    private readonly send: (stanza: BinaryNode) => void,
    private readonly onPaired: () => void,
  ) {
    this.number = numberFor(bot);
  }

  start(): void {
    this.ask('pair-device', node('pair-device', {}, [node('ref', {}, Buffer.from(this.ref))]));
  }

  onSecret(secret: PairingSecret): void {
    if ('qrSecret' in secret) return this.accept(Buffer.from(secret.qrSecret, 'base64'));
    this.code = secret.code;
    return this.answerCode();
  }

  /** Says whether the stanza was part of pairing. */
  onStanza(stanza: BinaryNode): boolean {
    const step = childOf(stanza, 'link_code_companion_reg');
    if (stanza.tag === 'iq' && stanza.attrs.id === SUCCESS_ID) this.onPaired();
    if (!step) return stanza.tag !== 'iq' || stanza.attrs.type === 'result';

    this.send(resultOf(stanza));
    if (step.attrs.stage === 'companion_hello') {
      this.number = accountOfJid(step.attrs.jid).replace(/\D/g, '') || this.number;
      this.wrappedBotKey = bytesOf(childOf(step, 'link_code_pairing_wrapped_companion_ephemeral_pub'));
      this.answerCode();
    } else {
      this.finishCode(bytesOf(childOf(step, 'link_code_pairing_wrapped_key_bundle')));
    }
    return true;
  }

  private get identity(): KeyPair {
    return new Phone(this.number, this.keys).identity;
  }

  /** Each side sends a fresh key under the code: 32 bytes of salt, 16 of IV, then the key. */
  private answerCode(): void {
    const { code, wrappedBotKey: wrapped } = this;
    if (!code || !wrapped) return;
    const codeKey = keyFromCode(code, wrapped.subarray(0, 32));
    const own = new KeyPair();
    this.codeSecret = own.agree(decrypt('ctr', codeKey, wrapped.subarray(32, 48), wrapped.subarray(48)));

    const [salt, iv] = [randomBytes(32), randomBytes(16)];
    const wrappedOwn = concat(salt, iv, encrypt('ctr', keyFromCode(code, salt), iv, own.publicKey));
    const hello = node('link_code_companion_reg', { stage: 'primary_hello' }, [
      node('link_code_pairing_ref', {}, Buffer.from(this.ref)),
      node('primary_identity_pub', {}, this.identity.publicKey),
      node('link_code_pairing_wrapped_primary_ephemeral_pub', {}, wrappedOwn),
    ]);
    this.send(node('notification', { id: 'link-code', from: SERVER, type: hello.tag }, [hello]));
  }

  private finishCode(bundle: Buffer): void {
    const { codeSecret } = this;
    if (!codeSecret) throw new Error('Pairing by code was finished before it began');
    const key = hkdf(codeSecret, 'link_code_pairing_key_bundle_encryption_key', 32, bundle.subarray(0, 32));
    const random = decryptGcm(key, bundle.subarray(32, 44), bundle.subarray(44)).subarray(-32);
    this.accept(
      hkdf(concat(codeSecret, this.identity.agree(this.keys.identityKey), random), 'adv_secret', 32),
    );
  }

  private accept(secret: Uint8Array): void {
    const { identity, number } = this;
    const timestamp = Math.floor(Date.now() / 1000);
    const device = proto.ADVDeviceIdentity.encode({ rawId: 1, timestamp, keyIndex: 1 }).finish();
    const details = proto.ADVSignedDeviceIdentity.encode({
      details: device,
      accountSignatureKey: identity.publicKey,
      accountSignature: identity.sign(concat(ACCOUNT_SIGNATURE_PREFIX, device, this.keys.identityKey)),
    }).finish();
    const signed = proto.ADVSignedDeviceIdentityHMAC.encode({
      details,
      hmac: hmac(secret, details),
    }).finish();
    const success = node('pair-success', {}, [
      node('device-identity', {}, signed),
      node('device', {
        jid: jidOf(number, 'pn', LINKED_DEVICE_ID),
        lid: jidOf(number, 'lid', LINKED_DEVICE_ID),
      }),
      node('platform', { name: ISSUER }),
      // Without a name, Baileys never goes online.
      node('biz', { name: this.bot }),
    ]);
    this.ask(SUCCESS_ID, success);
  }

  private ask(id: string, request: BinaryNode): void {
    this.send(node('iq', { id, from: SERVER, type: 'set', xmlns: 'md' }, [request]));
  }
}
