import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Call, Family } from '../call.ts';
import { findThread, hasAdminRight, requireChat, requireMessage } from '../chats.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { findAccount, readUserId } from '../participants.ts';
import { telegramRules } from '../rules.ts';

export const reactions = {
  setMessageReaction(call) {
    const given = call.params.json('reaction', "can't parse reaction types JSON object");
    if (given !== undefined && !Array.isArray(given)) badRequest('expected an Array of ReactionType');
    const emojis = (given ?? []).map((item) =>
      explained("can't parse ReactionType", () => readReaction(item)),
    );
    const message = requireMessage(call, requireChat(call, 'read'), 'react');
    if (emojis.some((emoji) => !telegramRules.reactions.has(emoji))) badRequest('REACTION_INVALID');
    if (emojis.length > 1) badRequest('REACTIONS_TOO_MANY');
    call.core.threads.react(message, emojis[0]);
    return true;
  },

  deleteMessageReaction(call) {
    const thread = requireChat(call, 'write');
    return deleteReactions(call, thread, [requireMessage(call, thread, 'delete reactions')]);
  },

  deleteAllMessageReactions(call) {
    const thread = requireChat(call, 'write');
    return deleteReactions(call, thread, call.core.ledger.state.history(thread.id));
  },
} satisfies Family;

/** A custom emoji is allowed only where it is already on the message, which here it never is. */
function readReaction(value: unknown): string {
  const reaction = new Fields(value);
  const type = reaction.string('type');
  if (type === 'emoji') return reaction.string('emoji').replaceAll('\uFE0F', '');
  return type === 'custom_emoji'
    ? String(reaction.long('custom_emoji_id'))
    : badRequest('invalid reaction type specified');
}

function deleteReactions(call: Call, thread: Thread, messages: Message[]): true {
  const { params, core } = call;
  const account = params.text('user_id') ? findAccount(call, readUserId(params)) : undefined;
  if (!account && !findThread(call, 'actor_chat_id')) badRequest('reaction sender not found');
  if (!hasAdminRight(thread, 'delete_messages')) badRequest('CHAT_ADMIN_REQUIRED');
  // No reaction is made in a chat's name, so a chat has none to lose.
  const isTheirs = ({ user }: { user?: string }) => account !== undefined && user === account.user;
  for (const message of messages)
    if (message.reactions?.some(isTheirs)) core.threads.react(message, undefined, account?.user);
  return true;
}
