import { changeSettings } from '../../../core/change-settings.ts';
import { isAdmin } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import type { Draft } from '../../../core/threads.ts';
import { findMessage } from '../chats.ts';
import { notSimulated, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { proto } from '../wire/protobufs.ts';
import { contextOf, draftOf, textOf, unwrap } from './drafts.ts';

const { Type: Protocol } = proto.Message.ProtocolMessage;

export function methodOf(wrapped: proto.IMessage): 'message' | 'reaction' | 'edit' | 'delete' | 'pin' {
  const { reactionMessage, protocolMessage, pinInChatMessage } = unwrap(wrapped);
  if (reactionMessage) return 'reaction';
  if (pinInChatMessage) return 'pin';
  if (!protocolMessage) return 'message';
  return protocolMessage.type === Protocol.REVOKE ? 'delete' : 'edit';
}

/** Does to the chat what the bot's decrypted message asks for. A new message also gets the `extra` fields. */
export function record(
  link: Link,
  thread: Thread,
  id: string,
  wrapped: proto.IMessage,
  extra?: Partial<Draft>,
): void {
  const { threads } = link.core;
  const content = unwrap(wrapped);
  const { reactionMessage, protocolMessage, pinInChatMessage: pin } = content;
  if (reactionMessage)
    return threads.react(target(link, thread, reactionMessage.key), reactionMessage.text || undefined);
  if (protocolMessage) return change(link, thread, protocolMessage);
  if (pin) {
    const isPinned = pin.type === proto.Message.PinInChatMessage.Type.PIN_FOR_ALL;
    return threads.amend(target(link, thread, pin.key), { isPinned });
  }
  // A phone shows each id once, and an album only through its items.
  if (findMessage(link, thread, id) || content.albumMessage) return;

  const quotedId = contextOf(content).stanzaId;
  const quoted = quotedId ? findMessage(link, thread, quotedId) : undefined;
  const replyTo = quoted?.threadId === thread.id ? quoted.id : undefined;
  threads.recordOutbound(thread, {
    ...draftOf(link, content),
    ...extra,
    author: thread.bot,
    platformId: id,
    replyTo,
  });
}

function change(
  link: Link,
  thread: Thread,
  { type, key, editedMessage, ephemeralExpiration }: proto.Message.IProtocolMessage,
): void {
  if (type === Protocol.EPHEMERAL_SETTING && !thread.group)
    return changeSettings(link.core, thread, { disappearingMs: (ephemeralExpiration ?? 0) * 1000 });
  if (type !== Protocol.REVOKE && type !== Protocol.MESSAGE_EDIT)
    notSimulated(`the protocol message ${Protocol[type ?? -1]}`);
  const message = target(link, thread, key);
  const isOwn = message.role === 'assistant';
  if (type === Protocol.MESSAGE_EDIT) {
    if (!isOwn) refuse(403, 'A bot can edit only its own messages');
    link.core.threads.edit(message, { text: textOf(unwrap(editedMessage ?? {})) });
  } else {
    if (!isOwn && !(thread.group && isAdmin(thread.group.bot)))
      refuse(403, 'Only a group’s administrator can delete someone else’s message');
    link.core.threads.amend(message, { isDeleted: true });
  }
}

function target(link: Link, thread: Thread, key: proto.IMessageKey | null | undefined) {
  const message = findMessage(link, thread, key?.id);
  return message && !message.isDeleted ? message : refuse(404, `The chat has no message ${key?.id}`);
}
