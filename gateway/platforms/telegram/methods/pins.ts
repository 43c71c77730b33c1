import { isPrivate } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { hasAdminRight, requireChat, requireMessage, requireTarget } from '../chats.ts';
import { badRequest } from '../errors.ts';

export const pins = {
  pinChatMessage(call) {
    const thread = requireTarget(call, 'write');
    const message = requireMessage(call, thread, 'pin');
    requirePinRight(thread);
    if (message.service) badRequest("service messages can't be pinned");
    if (message.isPinned) return true;
    call.core.threads.amend(message, { isPinned: true });
    const { id: replyTo, topicId } = message;
    call.core.threads.recordService(thread, {
      text: `${thread.bot} pinned a message`,
      service: { kind: 'pinned' },
      replyTo,
      topicId,
    });
    return true;
  },

  unpinChatMessage(call) {
    const thread = requireTarget(call, 'write');
    const message =
      call.params.integer('message_id') > 0
        ? requireMessage(call, thread, 'unpin')
        : pinnedIn(call, thread).at(-1);
    return unpinAll(call, thread, [message ?? badRequest('message to unpin not found')]);
  },

  unpinAllChatMessages(call) {
    const thread = requireChat(call, 'write');
    return unpinAll(call, thread, pinnedIn(call, thread));
  },
} satisfies Family;

function requirePinRight(thread: Thread): void {
  if (
    !isPrivate(thread) &&
    !hasAdminRight(thread, thread.group?.kind === 'channel' ? 'edit_messages' : 'pin_messages')
  )
    badRequest('not enough rights to manage pinned messages in the chat');
}

/** Oldest first. */
export function pinnedIn({ core }: Call, thread: Thread): Message[] {
  const messages = core.threads.sharingAccount(thread).flatMap(({ id }) => core.ledger.state.history(id));
  return messages.filter(({ isPinned, isDeleted }) => isPinned && !isDeleted).toSorted((a, b) => a.id - b.id);
}

function unpinAll({ core }: Call, thread: Thread, messages: Message[]): true {
  requirePinRight(thread);
  for (const message of messages) core.threads.amend(message, { isPinned: false });
  return true;
}
