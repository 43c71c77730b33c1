import { isPrivate } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { findMessage, hasAdminRight, readMessageIds, requireChat, requireMessage } from '../chats.ts';
import { badRequest } from '../errors.ts';

const DAY_MS = 24 * 3_600_000;

export const deletions = {
  deleteMessage(call) {
    if (call.params.text('chat_id') === '') badRequest('chat identifier is not specified');
    if (call.params.integer('message_id') <= 0) badRequest('message identifier is not specified');
    const thread = requireChat(call, 'edit');
    return deleteAll(call, thread, [requireMessage(call, thread, 'delete')]);
  },

  deleteMessages(call) {
    const ids = readMessageIds(call.params);
    const thread = requireChat(call, 'edit');
    return deleteAll(
      call,
      thread,
      ids.flatMap((id) => findMessage(call, thread, id) ?? []),
    );
  },
} satisfies Family;

export function deleteAll({ core }: Call, thread: Thread, messages: Message[]): true {
  for (const { role, service, timestamp, media, id, topicId } of messages) {
    const age = core.clock.now() - timestamp;
    const hasRight =
      isPrivate(thread) || hasAdminRight(thread, 'delete_messages') || (role === 'assistant' && !service);
    const isFreshDice = isPrivate(thread) && media?.kind === 'dice' && age < DAY_MS;
    if (hasRight && age <= 2 * DAY_MS && !isFreshDice && id !== topicId) continue;
    badRequest(
      thread.group && thread.group.kind !== 'group'
        ? "message can't be deleted"
        : "message can't be deleted for everyone",
    );
  }
  for (const message of messages) core.threads.amend(message, { isDeleted: true });
  return true;
}
