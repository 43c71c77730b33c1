import { notSimulated, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { MEDIA_HOSTNAME } from '../media-host.ts';
import { bytesOf, childOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';
import { CHANNEL_QUERIES } from './channels.ts';
import { listKeyBundles, lookUpUsers } from './contacts.ts';
import { LINK_QUERIES } from './group-links.ts';
import { GROUP_QUERIES } from './groups.ts';
import { PROFILE_QUERIES } from './profile.ts';

type Answer = (link: Link, request: BinaryNode, to?: string, target?: string) => BinaryNode[] | void;

/** Sessions are opened without one-time pre-keys. Claiming plenty spares the bot writing 812 files. */
const CLAIMED_PRE_KEYS = 812;

const acknowledge = () => {};

/** By namespace, type and first child. */
const QUERIES: Record<string, Answer> = {
  'w:p get ping': acknowledge,
  'passive set active': acknowledge,
  'md set remove-companion-device': acknowledge,
  'urn:xmpp:whatsapp:dirty set clean': acknowledge,
  'privacy set tokens': acknowledge,
  'encrypt set registration': acknowledge,
  'encrypt set rotate': rotatePreKey,
  'encrypt get count': () => [node('count', { value: CLAIMED_PRE_KEYS })],
  'encrypt get digest': () => [node('digest')],
  'encrypt get key': listKeyBundles,
  'usync get usync': lookUpUsers,
  'abt get props': () => [node('props')],
  'w get props': () => [node('props')],
  'w:m set media_conn': () => [
    node('media_conn', { auth: 'threadlab', ttl: 3600 }, [node('host', { hostname: MEDIA_HOSTNAME })]),
  ],
  'w:sync:app:state set sync': (_, request) => [
    node(
      'sync',
      {},
      childrenOf(request).map(({ attrs: { name } }) => node('collection', { name, version: 0 })),
    ),
  ],
  ...GROUP_QUERIES,
  ...LINK_QUERIES,
  ...CHANNEL_QUERIES,
  ...PROFILE_QUERIES,
};

export const nameOfQuery = (query: BinaryNode) =>
  [query.attrs.xmlns, query.attrs.type, childrenOf(query)[0]?.tag].filter(Boolean).join(' ');

/** The children of a query's result. */
export function answerQuery(link: Link, query: BinaryNode): BinaryNode[] | undefined {
  const name = nameOfQuery(query);
  const answer = Object.hasOwn(QUERIES, name) ? QUERIES[name] : undefined;
  if (!answer) return notSimulated(`the query "${name}"`);
  return answer(link, childrenOf(query)[0] ?? query, query.attrs.to, query.attrs.target) ?? undefined;
}

function rotatePreKey({ keyring: { bot } }: Link, request: BinaryNode): void {
  const key = childOf(request, 'skey');
  const [id, value] = [bytesOf(childOf(key, 'id')), bytesOf(childOf(key, 'value'))];
  if (id.length !== 3 || value.length !== 32) refuse(400, 'The signed pre-key is malformed');
  bot.signedPreKeyId = id.readUIntBE(0, 3);
  bot.signedPreKey = value;
}
