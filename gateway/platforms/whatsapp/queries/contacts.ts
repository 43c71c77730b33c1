import { isOnWhatsApp } from '../chats.ts';
import { withType } from '../crypto/keys.ts';
import { REGISTRATION_ID, SIGNED_PRE_KEY_ID } from '../crypto/phone.ts';
import { bigEndian } from '../crypto/primitives.ts';
import { notSimulated, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { accountOfJid, jidOf } from '../wire/addresses.ts';
import { bytesOf, childOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';
import { wireProfileFact } from './profile.ts';

/** What the bot needs to open a session with each phone. */
export function listKeyBundles(link: Link, request: BinaryNode): BinaryNode[] {
  const bundles = childrenOf(request).map(({ attrs: { jid } }) => {
    const number = accountOfJid(jid) || refuse(400, `${jid} is not a user’s address`);
    const { identity, signedPreKey } = link.keyring.phone(number);
    return node('user', { jid }, [
      node('registration', {}, bigEndian(REGISTRATION_ID, 4)),
      node('identity', {}, identity.publicKey),
      node('skey', {}, [
        node('id', {}, bigEndian(SIGNED_PRE_KEY_ID, 3)),
        node('value', {}, signedPreKey.publicKey),
        node('signature', {}, identity.sign(withType(signedPreKey.publicKey))),
      ]),
    ]);
  });
  return [node('list', {}, bundles)];
}

/** Who is on WhatsApp, under which LID, and on which devices: each has a phone and nothing else. */
export function lookUpUsers(link: Link, request: BinaryNode): BinaryNode[] {
  const asked = childrenOf(childOf(request, 'query')).map(({ tag }) => tag);
  const users = childrenOf(childOf(request, 'list')).map((user) => {
    const typed = bytesOf(childOf(user, 'contact')).toString().replace(/\D/g, '');
    const jid = user.attrs.jid ?? jidOf(typed, 'pn');
    return node(
      'user',
      { jid },
      asked.flatMap((fact) => describe(link, jid, fact)),
    );
  });
  return [node('usync', {}, [node('list', {}, users)])];
}

function describe(link: Link, jid: string, fact: string): BinaryNode[] {
  const number = accountOfJid(jid);
  const exists = isOnWhatsApp(link, number);
  switch (fact) {
    case 'contact':
      return [node('contact', { type: exists ? 'in' : 'out' })];
    case 'devices':
      return exists ? [node('devices', {}, [node('device-list', {}, [node('device', { id: 0 })])])] : [];
    case 'lid':
      return exists && !jid.endsWith('@lid') ? [node('lid', { val: jidOf(number, 'lid') })] : [];
    case 'status':
    case 'disappearing_mode':
      return exists ? [wireProfileFact(link, number, fact)] : [];
    default:
      return notSimulated(`looking up a user’s ${fact}`);
  }
}
