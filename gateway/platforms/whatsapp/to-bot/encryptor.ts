import type { Keyring } from '../crypto/keyring.ts';
import type { Encrypted } from '../crypto/phone.ts';
import { SenderKey } from '../crypto/sender-keys.ts';
import { node, type Attributes, type BinaryNode } from '../wire/nodes.ts';
import { padded, proto } from '../wire/protobufs.ts';
import type { Stanza } from './stanzas.ts';

/** Encrypts stanzas for one socket. Members hand out new sender keys on each, as the bot may have lost the last. */
export class Encryptor {
  private readonly senderKeys = new Map<string, SenderKey>();

  constructor(private readonly keyring: Keyring) {}

  /** `retries` counts the times that the bot could not read it. Each starts the keys afresh. */
  encrypt(stanza: Stanza, extra: Attributes, retries = 0): BinaryNode {
    const attributes: Attributes = { ...stanza.attributes, ...extra };
    if ('tag' in stanza) return node(stanza.tag, attributes, [stanza.child]);
    if (stanza.sender === undefined) {
      const plain = Buffer.from(proto.Message.encode(stanza.content).finish());
      return node('message', attributes, [node('plaintext', {}, plain)]);
    }

    const phone = this.keyring.phone(stanza.sender);
    if (retries > 0) phone.dropSession();
    const enc = ({ type, bytes }: Encrypted) =>
      node('enc', { v: 2, type, count: retries || undefined }, bytes);
    if (!attributes.participant)
      return node('message', attributes, [enc(phone.encrypt(padded(stanza.content)))]);

    const name = `${attributes.from}/${attributes.participant}`;
    let senderKey = retries > 0 ? undefined : this.senderKeys.get(name);
    const parts: Encrypted[] = [];
    if (!senderKey) {
      this.senderKeys.set(name, (senderKey = new SenderKey()));
      const senderKeyDistributionMessage = {
        groupId: String(attributes.from),
        axolotlSenderKeyDistributionMessage: senderKey.distribution(),
      };
      parts.push(phone.encrypt(padded({ senderKeyDistributionMessage })));
    }
    parts.push({ type: 'skmsg', bytes: senderKey.encrypt(padded(stanza.content)) });
    return node('message', attributes, parts.map(enc));
  }
}
