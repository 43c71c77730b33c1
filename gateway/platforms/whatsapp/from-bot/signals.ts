import { endCall, ringingIn } from '../../../core/calls.ts';
import { TYPING_MS } from '../../shared/whatsapp-rules.ts';
import { findChat, findMessage } from '../chats.ts';
import { notSimulated } from '../errors.ts';
import type { Link } from '../link.ts';
import { STATUS_JID } from '../wire/addresses.ts';
import { childOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';

export function markRead(link: Link, receipt: BinaryNode): void {
  const { to, participant } = receipt.attrs;
  const thread = findChat(link, to === STATUS_JID ? participant : to);
  if (!thread) return;
  const named = [receipt, ...childrenOf(childOf(receipt, 'list'))];
  link.core.deliveries.markRead(named.flatMap(({ attrs }) => findMessage(link, thread, attrs.id) ?? []));
}

export function showTyping(link: Link, chatState: BinaryNode): void {
  const thread = findChat(link, chatState.attrs.to);
  if (!thread || thread.isBlocked) return;
  const composing = childOf(chatState, 'composing');
  const action = composing?.attrs.media === 'audio' ? 'record_voice' : 'typing';
  link.core.ledger.events.emit({
    type: 'typing',
    threadId: thread.id,
    action,
    durationMs: composing ? TYPING_MS : 0,
  });
}

/** The server takes a late refusal, too: the call may have ended while it was on its way. */
export function declineCall(link: Link, stanza: BinaryNode): BinaryNode[] {
  const { id, to } = stanza.attrs;
  const reject = childOf(stanza, 'reject') ?? notSimulated('making or answering a call');
  const thread = findChat(link, to);
  if (thread && ringingIn(link.core, thread)?.call?.id === reject.attrs['call-id'])
    endCall(link.core, thread, 'declined');
  return [node('ack', { id, from: to, class: 'call', type: 'reject' })];
}
