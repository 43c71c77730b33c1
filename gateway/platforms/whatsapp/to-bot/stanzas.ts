import { isGroup, type GroupThread } from '../../../core/groups.ts';
import { isAdmin, isChannel, senderOf } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Delivery, UserEvent } from '../../../core/user-events.ts';
import { wireSeconds, type Link } from '../link.ts';
import { addressingOf, chatJidOf, idFrom, jidOf, otherAddressing, STATUS_JID } from '../wire/addresses.ts';
import { numberIn, wireGroup, wireParticipant, wireSetting } from '../wire/group.ts';
import { node, type Attributes, type BinaryNode } from '../wire/nodes.ts';
import { proto } from '../wire/protobufs.ts';
import { albumOpenedBy, authorNumber, editedContent, keyOf, wireContent } from './content.ts';
import { wireVote } from './polls.ts';
import { rawContent } from './raw.ts';

const { Type: Protocol } = proto.Message.ProtocolMessage;

type Stamp = { id: string; t: number };

/** Something for the bot, before encryption. A channel's content has no sender, and goes in the clear. */
export type Stanza = { attributes: Attributes & { id: string } } & (
  | { sender?: string; content: proto.IMessage }
  | { tag: 'notification' | 'call' | 'message'; child: BinaryNode }
);

/** What tells the bot of an event. The last stanza is the event itself. */
export function stanzasFor(link: Link, { event, threadId, seq, at }: Delivery): Stanza[] {
  const { state } = link.core.ledger;
  const thread = state.thread(threadId);
  const stamp = { id: idFrom(`${threadId}/${seq}`), t: wireSeconds(link, at) };
  if (event.kind === 'membership') {
    const change = membersChange(link, thread, isAdmin(event.to) ? 'promote' : 'demote', event.user);
    return [groupNotice(link, thread, stamp, event.by, change)];
  }
  if (event.kind === 'join-request') {
    const request = node('created_membership_requests', { request_method: 'invite_link' });
    return [groupNotice(link, thread, stamp, event.user, request)];
  }
  if (!('messageId' in event)) return [];

  const message = state.message(event.messageId);
  const author = message.role === 'user' ? senderOf(thread, message) : undefined;
  if (event.kind !== 'message') {
    const actor = ('user' in event ? event.user : undefined) ?? author;
    const stanza = changeStanza(link, thread, message, event, { ...stamp, actor, at });
    return stanza ? [stanza] : [];
  }
  if (message.raw) {
    const attributes = { ...stamp, id: message.platformId ?? stamp.id, type: 'text' };
    return [fromPhone(link, thread, { author }, attributes, rawContent(message.raw))];
  }
  if (message.call) return [callStanza(link, thread, stamp, message.call)];
  if (message.service && isGroup(thread))
    return [groupNotice(link, thread, stamp, author, serviceNotice(link, thread, message))];
  return messageStanzas(link, thread, message, author);
}

function messageStanzas(link: Link, thread: Thread, message: Message, author: string | undefined): Stanza[] {
  const { id, platformId = '', timestamp, media, poll, form } = message;
  const type = poll ? 'poll' : media ? 'media' : 'text';
  const attributes = { id: platformId, t: wireSeconds(link, timestamp), type };
  if (form === 'view-once-hidden') {
    const child = node('unavailable', { type: 'view_once' });
    return [{ attributes: { ...attributes, ...envelope(link, thread, author) }, tag: 'message', child }];
  }
  const isStatus = form === 'status';
  const serverId = isChannel(thread) ? { server_id: id } : {};
  const content = wireContent(link, thread, message);
  const stanza = fromPhone(link, thread, { author, isStatus }, { ...attributes, ...serverId }, content);
  const album = albumOpenedBy(link, thread, message);
  if (!album) return [stanza];
  return [fromPhone(link, thread, { author }, { ...attributes, id: album.id }, album.content), stanza];
}

/** An edit, a deletion, a reaction or a vote. */
function changeStanza(
  link: Link,
  thread: Thread,
  message: Message,
  event: UserEvent,
  { actor, at, ...stamp }: Stamp & { actor?: string; at: number },
): Stanza | undefined {
  const key = keyOf(link, thread, message, numberIn(link, thread, actor));
  const timestampMs = link.core.clock.toWireTime(at, link.inbox.bot);
  const from = { author: actor, isStatus: message.form === 'status' && event.kind === 'deletion' };
  const stanza = (content: proto.IMessage, attributes: Attributes) =>
    fromPhone(link, thread, from, { ...stamp, type: 'text', ...attributes }, content);
  // A channel sends a post again under its own id, with the new content or with none.
  const post = isChannel(thread) && { id: message.platformId, server_id: message.id };

  switch (event.kind) {
    case 'edit': {
      const editedMessage = editedContent(link, thread, message, event.revision);
      if (post) return stanza(editedMessage, { ...post, edit: 3 });
      const protocolMessage = { type: Protocol.MESSAGE_EDIT, key, editedMessage, timestampMs };
      return stanza({ protocolMessage }, { edit: 1 });
    }
    case 'deletion':
      if (post) return stanza({}, { ...post, edit: 8 });
      return stanza({ protocolMessage: { type: Protocol.REVOKE, key } }, { edit: key.fromMe ? 7 : 8 });
    case 'reaction':
      return stanza(
        { reactionMessage: { key, text: event.to ?? '', senderTimestampMs: timestampMs } },
        { type: 'reaction' },
      );
    case 'vote': {
      const addressOf = (number: string) => jidOf(number, addressingOf(thread));
      const vote = wireVote(message, event.options, {
        creator: addressOf(authorNumber(link, thread, message)),
        voter: addressOf(numberIn(link, thread, actor)),
      });
      const pollUpdateMessage = { pollCreationMessageKey: key, vote, senderTimestampMs: timestampMs };
      return stanza({ pollUpdateMessage }, { type: 'poll' });
    }
    default:
      return undefined;
  }
}

/** Content from a user's phone, or without an author from the bot's own. */
function fromPhone(
  link: Link,
  thread: Thread,
  { author, isStatus }: { author?: string; isStatus?: boolean },
  given: Stanza['attributes'],
  content: proto.IMessage,
): Stanza {
  const destinationJid = chatJidOf(link, thread);
  if (isChannel(thread)) return { attributes: { ...given, from: destinationJid }, content };
  const attributes: Stanza['attributes'] = { ...envelope(link, thread, author, isStatus), ...given };
  return {
    attributes,
    sender: numberIn(link, thread, author),
    content: attributes.recipient ? { deviceSentMessage: { destinationJid, message: content } } : content,
  };
}

/** Who it is from: a user, or without one the bot's own phone. The address not in use rides along. */
function envelope(link: Link, thread: Thread, user: string | undefined, isStatus = false): Attributes {
  const addressing = addressingOf(thread);
  const other = otherAddressing(addressing);
  const number = numberIn(link, thread, user);
  const [jid, otherJid] = [jidOf(number, addressing), jidOf(number, other)];
  const isOwn = number === link.ownNumber;
  // Baileys would take a name on its own account's message for a change of its own name.
  const notify = user === undefined || isOwn ? undefined : link.core.directory.nameOf(user);
  const shared = { addressing_mode: addressing, notify };
  const chat = isStatus ? STATUS_JID : chatJidOf(link, thread);
  if (thread.group || isStatus)
    return { ...shared, from: chat, participant: jid, [`participant_${other}`]: otherJid };
  return isOwn
    ? { ...shared, from: jid, recipient: chat }
    : { ...shared, from: jid, [`sender_${other}`]: otherJid };
}

function callStanza(link: Link, thread: Thread, stamp: Stamp, call: NonNullable<Message['call']>): Stanza {
  const from = chatJidOf(link, thread);
  const callerPn =
    addressingOf(thread) === 'lid' ? jidOf(numberIn(link, thread, thread.user), 'pn') : undefined;
  const about = { 'call-id': call.id, 'call-creator': from };
  const streams = [node('audio', { enc: 'opus', rate: 16_000 }), ...(call.isVideo ? [node('video')] : [])];
  const child =
    call.state === 'ringing'
      ? node('offer', { ...about, caller_pn: callerPn }, streams)
      : node('terminate', { ...about, reason: call.state === 'missed' ? 'timeout' : undefined });
  return { attributes: { ...stamp, from }, tag: 'call', child };
}

const groupNotice = (
  link: Link,
  thread: Thread,
  stamp: Stamp,
  by: string | undefined,
  child: BinaryNode,
): Stanza => ({
  attributes: { ...stamp, ...envelope(link, thread, by), type: 'w:gp2' },
  tag: 'notification',
  child,
});

function serviceNotice(link: Link, thread: GroupThread, message: Message): BinaryNode {
  const { id, service, change, user, timestamp: at } = message;
  if (change) return wireSetting(link, thread, change, { user, at });
  const isFounding = service?.user === undefined && link.core.ledger.state.history(thread.id)[0]?.id === id;
  if (service?.kind === 'left') return membersChange(link, thread, 'remove', service.user);
  return isFounding
    ? node('create', {}, [wireGroup(link, thread)])
    : membersChange(link, thread, 'add', service?.user);
}

const membersChange = (link: Link, thread: Thread, action: string, user: string | undefined) =>
  node(action, {}, [wireParticipant(thread, numberIn(link, thread, user))]);
