import { isAdmin } from '../../../core/membership.ts';
import { findMessage, isOnWhatsApp, openChat, requireChannel } from '../chats.ts';
import { orMalformed, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { accountOfJid, jidOf } from '../wire/addresses.ts';
import { bytesOf, childOf, childrenOf, type BinaryNode } from '../wire/nodes.ts';
import { proto } from '../wire/protobufs.ts';
import { unwrap } from './drafts.ts';
import { methodOf, record } from './record.ts';
import { ackOf, type StanzaRequest } from './request.ts';

// What a bot publishes to many: status updates, and posts in channels.

/** A status update shows in the chat of each user who was given its key. Nobody sends a receipt. */
export function postStatus(link: Link, stanza: BinaryNode, content?: proto.IMessage): BinaryNode[] {
  const numbers = childrenOf(childOf(stanza, 'participants')).map(({ attrs }) => accountOfJid(attrs.jid));
  const viewers = [...new Set(numbers)].filter((number) => isOnWhatsApp(link, number));
  if (viewers.length === 0) {
    link.tell('The bot sent to status@broadcast with nobody in "statusJidList", so nobody saw it.');
    return [];
  }
  if (!content) return refuse(400, 'No phone could decrypt the status update');
  const { reactionMessage, protocolMessage } = unwrap(content);
  const target = (reactionMessage ?? protocolMessage)?.key;
  for (const number of viewers) {
    const thread = openChat(link, jidOf(number, 'pn'));
    if (!thread.isBlocked && (!target || findMessage(link, thread, target.id)))
      record(link, thread, stanza.attrs.id ?? '', content, { form: 'status' });
  }
  return [];
}

/** Nothing in a channel is encrypted. */
export function readPost(link: Link, stanza: BinaryNode): StanzaRequest {
  const { id = '', to, server_id: serverId } = stanza.attrs;
  const reaction = childOf(stanza, 'reaction');
  const content = orMalformed('The post', () => proto.Message.decode(bytesOf(childOf(stanza, 'plaintext'))));
  const method = reaction ? 'reaction' : methodOf(content);
  return {
    method,
    isSend: method === 'message',
    request: { ...stanza, content },
    run() {
      const [thread, ack] = [requireChannel(link, to), ackOf(link, stanza)];
      if (reaction) {
        const post = link.core.ledger.state.findMessage(Number(serverId));
        if (post?.threadId !== thread.id) return refuse(404, `The channel has no post ${serverId}`);
        link.core.threads.react(post, reaction.attrs.code);
      } else if (isAdmin(thread.group.bot)) record(link, thread, id, content);
      else refuse(403, 'Only a channel’s administrators can post in it');
      return [ack];
    },
  };
}
