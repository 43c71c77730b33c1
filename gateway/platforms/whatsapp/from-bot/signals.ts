import { findChat, findMessage } from '../chats.ts';
import type { Link } from '../link.ts';
import { childOf, childrenOf, node, SERVER, type BinaryNode } from '../wire/nodes.ts';

const TYPING_MS = 25_000;
const MEDIA_NOT_FOUND = 2;

export function markRead(link: Link, receipt: BinaryNode): void {
  const thread = findChat(link, receipt.attrs.to);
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

/** Baileys waits without a limit for the answer to `updateMediaMessage`. */
export function declineReupload(link: Link, receipt: BinaryNode): void {
  const content = [node('rmr', childOf(receipt, 'rmr')?.attrs), node('error', { code: MEDIA_NOT_FOUND })];
  link.send(node('notification', { id: receipt.attrs.id, from: SERVER, type: 'mediaretry' }, content));
}
