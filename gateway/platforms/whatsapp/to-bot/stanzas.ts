import { deflateSync } from 'node:zlib';
import { isGroup, type GroupThread } from '../../../core/groups.ts';
import { isAdmin, senderOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Delivery } from '../../../core/user-events.ts';
import { sha256 } from '../crypto/primitives.ts';
import { wireSeconds, type Link } from '../link.ts';
import { addressingOf, chatJidOf, jidOf, otherAddressing } from '../wire/addresses.ts';
import { numberIn, wireGroup, wireParticipant } from '../wire/group.ts';
import { node, type Attributes, type BinaryNode } from '../wire/nodes.ts';
import { proto } from '../wire/protobufs.ts';
import { authorNumber, wireContent } from './content.ts';
import { rawContent } from './raw.ts';

const { Type: Protocol } = proto.Message.ProtocolMessage;

/** Something for the bot, before encryption: a message from a phone, or the server's notice about a group. */
export type Stanza = { attributes: Attributes & { id: string } } & (
  { sender: string; content: proto.IMessage } | { notice: BinaryNode }
);

/** The same for each attempt, so that a bot can tell a repeat. */
const idFrom = (seed: string) => `3EB0${sha256(seed).toString('hex', 0, 9).toUpperCase()}`;

export function stanzaFor(link: Link, { event, threadId, seq, at }: Delivery): Stanza | undefined {
  const { state } = link.core.ledger;
  const thread = state.thread(threadId);
  const stamp = { id: idFrom(`${threadId}/${seq}`), t: wireSeconds(link, at) };
  if (event.kind === 'membership') {
    const change = membersChange(link, thread, isAdmin(event.to) ? 'promote' : 'demote', event.user);
    return { attributes: { ...stamp, ...envelope(link, thread, event.by), type: 'w:gp2' }, notice: change };
  }
  if (!('messageId' in event)) return undefined;

  const message = state.message(event.messageId);
  const author = message.role === 'user' ? senderOf(thread, message) : undefined;
  const actor = 'user' in event ? event.user : author;
  const from = { ...stamp, ...envelope(link, thread, actor) };
  const sender = numberIn(link, thread, actor);
  const stanza = (content: proto.IMessage, attributes: Attributes): Stanza => ({
    attributes: { ...from, type: 'text', ...attributes },
    sender,
    content,
  });
  const key = keyOf(link, thread, message, sender);
  const timestampMs = link.core.clock.toWireTime(at);

  switch (event.kind) {
    case 'message': {
      if (message.raw) return stanza(rawContent(message.raw), { id: message.platformId });
      if (message.service && isGroup(thread))
        return { attributes: { ...from, type: 'w:gp2' }, notice: serviceNotice(link, thread, message) };
      const content = wireContent(link, thread, message, 0);
      const echo = { deviceSentMessage: { destinationJid: chatJidOf(thread), message: content } };
      const type = message.media ? 'media' : 'text';
      const attributes = { id: message.platformId, t: wireSeconds(link, message.timestamp), type };
      return stanza(author === undefined && !thread.group ? echo : content, attributes);
    }
    case 'edit': {
      const editedMessage = wireContent(link, thread, message, event.revision);
      return stanza(
        { protocolMessage: { type: Protocol.MESSAGE_EDIT, key, editedMessage, timestampMs } },
        { edit: 1 },
      );
    }
    case 'deletion':
      return stanza({ protocolMessage: { type: Protocol.REVOKE, key } }, { edit: key.fromMe ? 7 : 8 });
    case 'reaction':
      return stanza(
        { reactionMessage: { key, text: event.to ?? '', senderTimestampMs: timestampMs } },
        { type: 'reaction' },
      );
    default:
      return undefined;
  }
}

/** A new device holds its messages back for 20 s unless the account's phone sends it a history. */
export function emptyHistory(link: Link): Stanza {
  const syncType = proto.HistorySync.HistorySyncType.INITIAL_BOOTSTRAP;
  const historySyncNotification = {
    syncType: proto.Message.HistorySyncType.INITIAL_BOOTSTRAP,
    initialHistBootstrapInlinePayload: deflateSync(proto.HistorySync.encode({ syncType }).finish()),
  };
  const from = jidOf(link.ownNumber, 'lid');
  return {
    attributes: {
      id: idFrom(crypto.randomUUID()),
      t: wireSeconds(link),
      from,
      type: 'text',
      category: 'peer',
    },
    sender: link.ownNumber,
    content: { protocolMessage: { type: Protocol.HISTORY_SYNC_NOTIFICATION, historySyncNotification } },
  };
}

/** Who it is from: a user, or without one the bot's own phone. The address not in use rides along. */
function envelope(link: Link, thread: Thread, user: string | undefined): Attributes {
  const addressing = addressingOf(thread);
  const other = otherAddressing(addressing);
  const number = numberIn(link, thread, user);
  const [jid, otherJid] = [jidOf(number, addressing), jidOf(number, other)];
  const shared = { addressing_mode: addressing, notify: user && link.core.directory.nameOf(user) };
  if (thread.group)
    return { ...shared, from: chatJidOf(thread), participant: jid, [`participant_${other}`]: otherJid };
  if (user === undefined) return { ...shared, from: jid, recipient: chatJidOf(thread) };
  return { ...shared, from: jid, [`sender_${other}`]: otherJid };
}

/** A message's key, as the phone with the number `viewer` knows it. */
function keyOf(link: Link, thread: Thread, message: Message, viewer: string): proto.IMessageKey {
  const addressing = addressingOf(thread);
  const author = authorNumber(link, thread, message);
  const key = { id: message.platformId, fromMe: author === viewer };
  return thread.group
    ? { ...key, remoteJid: chatJidOf(thread), participant: jidOf(author, addressing) }
    : { ...key, remoteJid: jidOf(link.ownNumber, addressing) };
}

function serviceNotice(link: Link, thread: GroupThread, { id, service }: Message): BinaryNode {
  const isFounding = service?.user === undefined && link.core.ledger.state.history(thread.id)[0]?.id === id;
  if (service?.kind === 'left') return membersChange(link, thread, 'remove', service.user);
  return isFounding
    ? node('create', {}, [wireGroup(link, thread)])
    : membersChange(link, thread, 'add', service?.user);
}

const membersChange = (link: Link, thread: Thread, action: string, user: string | undefined) =>
  node(action, {}, [wireParticipant(thread, numberIn(link, thread, user))]);
