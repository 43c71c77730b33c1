import { isPrivate } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import {
  findMessage,
  hasAdminRight,
  readMessageIds,
  requireChat,
  requireMessage,
  requireTarget,
} from '../chats.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { telegramRules } from '../rules.ts';

// What a bot does to messages that are already there, short of editing them.

const DAY_MS = 24 * 3_600_000;

export const upkeep = {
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

  setMessageReaction(call) {
    const given = call.params.json('reaction', "can't parse reaction types JSON object");
    if (given !== undefined && !Array.isArray(given)) badRequest('expected an Array of ReactionType');
    const reactions = (given ?? []).map((item) =>
      explained("can't parse ReactionType", () => readReaction(item)),
    );
    const message = requireMessage(call, requireChat(call, 'read'), 'react');
    if (reactions.some((emoji) => !telegramRules.reactions.has(emoji))) badRequest('REACTION_INVALID');
    if (reactions.length > 1) badRequest('REACTIONS_TOO_MANY');
    call.core.threads.react(message, reactions[0]);
    return true;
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

function requirePinRight(thread: Thread): void {
  if (
    !isPrivate(thread) &&
    !hasAdminRight(thread, thread.group?.kind === 'channel' ? 'edit_messages' : 'pin_messages')
  )
    badRequest('not enough rights to manage pinned messages in the chat');
}

function pinnedIn({ core }: Call, thread: Thread): Message[] {
  const messages = core.threads.sharingAccount(thread).flatMap(({ id }) => core.ledger.state.history(id));
  return messages.filter(({ isPinned, isDeleted }) => isPinned && !isDeleted);
}

function unpinAll({ core }: Call, thread: Thread, messages: Message[]): true {
  requirePinRight(thread);
  for (const message of messages) core.threads.amend(message, { isPinned: false });
  return true;
}

/** A custom emoji is allowed only where it is already on the message, which here it never is. */
function readReaction(value: unknown): string {
  const reaction = new Fields(value);
  const type = reaction.string('type');
  if (type === 'emoji') return reaction.string('emoji').replaceAll('\uFE0F', '');
  return type === 'custom_emoji'
    ? String(reaction.long('custom_emoji_id'))
    : badRequest('invalid reaction type specified');
}
