import type { Update } from '@grammyjs/types';
import type { Core } from '../../../core/core.ts';
import { isChannel } from '../../../core/membership.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Delivery } from '../../../core/user-events.ts';
import type { Telegram } from '../call.ts';
import { updateTypeOf } from '../update-filter.ts';
import { wireBoost } from './boost.ts';
import { businessFields, wireConnection } from './business.ts';
import { wireInvite, wireMember } from './members.ts';
import { wireMessage } from './message.ts';
import { isGuard, wireChat, wireDate, wireUser } from './parties.ts';
import { wirePaymentUpdate } from './payment.ts';
import { pollIdOf, wirePoll } from './poll.ts';

/** One that the bot knows only by an inline id: a user chose it from its results, or it answered as a guest. */
export const isInlineMessage = ({ ledger }: Core, { isViaBot, role, replyTo = 0 }: Message) =>
  isViaBot === true ||
  (role === 'assistant' && ledger.state.findMessage(replyTo)?.native?.guestQuery !== undefined);

export const inlineMessageIdOf = ({ id }: Message) => Buffer.from(`inline:${id}`).toString('base64url');

export const messageIdOfInline = (inlineId: string) =>
  Number(/^inline:(\d+)$/.exec(Buffer.from(inlineId, 'base64url').toString())?.[1]) || undefined;

/** The update for a queued event, about to be given to the bot. From here on, a query in it can be answered. */
export function wireUpdate(telegram: Telegram, delivery: Delivery): Update {
  const { seq, threadId, event } = delivery;
  const thread = telegram.core.threads.get(threadId);
  const raw = event.kind === 'message' && telegram.core.ledger.state.message(event.messageId).raw;
  // The queue numbers every update, since a bot confirms them by their ids.
  if (raw) return { ...raw, update_id: seq };
  if (event.kind === 'join-request' && isGuard(telegram, thread.bot))
    telegram.queries.add(thread.bot, String(seq), delivery);
  if ('id' in event) telegram.queries.add(thread.bot, event.id, delivery);
  const subject = 'messageId' in event ? telegram.core.ledger.state.findMessage(event.messageId) : undefined;
  return { update_id: seq, [updateTypeOf(thread, event, subject)]: contentOf(telegram, thread, delivery) };
}

function contentOf(telegram: Telegram, thread: Thread, { event, at, seq }: Delivery): unknown {
  if (event.kind === 'message' || event.kind === 'edit') {
    const said = telegram.core.ledger.state.message(event.messageId);
    return wireMessage(telegram, asOfRevision(said, event.kind === 'edit' ? event.revision : 0));
  }
  if ('paymentId' in event) return wirePaymentUpdate(telegram, event);
  const [chat, date] = [wireChat(telegram, thread), wireDate(telegram, at, thread.bot)];
  if (event.kind === 'status') return undefined;
  if (event.kind === 'connection') return wireConnection(telegram, thread, event.connection);
  if (event.kind === 'draft-stop') return { chat, draft_id: event.draftId };
  if ('boost' in event) {
    const boost = wireBoost(telegram, thread, event.boost);
    return event.kind === 'boost'
      ? { chat, boost }
      : { chat, boost_id: boost.boost_id, remove_date: date, source: boost.source };
  }
  if (event.kind === 'membership') {
    const [old_chat_member, new_chat_member] = [event.from, event.to].map((state) =>
      wireMember(telegram, thread, event.user, state),
    );
    const entry = event.invite
      ? { invite_link: wireInvite(telegram, thread, event.invite) }
      : { via_join_request: event.wasRequested };
    return {
      chat,
      from: wireUser(telegram, thread, event.by),
      date,
      old_chat_member,
      new_chat_member,
      ...entry,
    };
  }
  const from = wireUser(telegram, thread, 'user' in event ? event.user : undefined);
  if (event.kind === 'join-request') {
    const link = event.invite && wireInvite(telegram, thread, event.invite);
    const query = isGuard(telegram, thread.bot) && { query_id: String(seq) };
    return { chat, from, user_chat_id: from.id, date, invite_link: link, ...query };
  }
  if (event.kind === 'inline-query') {
    return { id: event.id, from, chat_type: thread.group?.kind ?? 'sender', query: event.query, offset: '' };
  }

  const message = telegram.core.ledger.state.message(event.messageId);
  const inline = { inline_message_id: inlineMessageIdOf(message) };
  switch (event.kind) {
    case 'press': {
      const pressed = message.isDeleted
        ? { message_id: message.id, chat, date: 0 }
        : wireMessage(telegram, message);
      return {
        id: event.id,
        from,
        ...(isInlineMessage(telegram.core, message) ? inline : { message: pressed }),
        chat_instance: String(chat.id),
        ...(event.data === '' ? { game_short_name: message.media?.name } : { data: event.data }),
      };
    }
    case 'reaction': {
      if (isChannel(thread))
        return { chat, message_id: message.id, date, reactions: reactionCounts(message) };
      const [old_reaction, new_reaction] = [event.from, event.to].map((emoji) =>
        emoji ? [{ type: 'emoji', emoji }] : [],
      );
      return { chat, message_id: message.id, user: from, date, old_reaction, new_reaction };
    }
    case 'vote':
      return {
        poll_id: pollIdOf(message),
        user: from,
        option_ids: event.options,
        option_persistent_ids: event.options.map(String),
      };
    case 'deletion': {
      const { business_connection_id } = businessFields(telegram, thread, message);
      return { business_connection_id, chat, message_ids: [message.id] };
    }
    case 'tally':
      return message.poll && wirePoll(telegram, message, message.poll);
    case 'inline-choice':
      return { from, ...(message.buttons?.length && inline), query: event.query, result_id: event.resultId };
  }
}

function reactionCounts({ reactions = [] }: Message) {
  const counts = new Map<string, number>();
  for (const { emoji } of reactions) counts.set(emoji, (counts.get(emoji) ?? 0) + 1);
  return Array.from(counts, ([emoji, total_count]) => ({ type: { type: 'emoji', emoji }, total_count }));
}

/** An update shows the message as it was then, whatever the user has made of it since. */
function asOfRevision(message: Message, revision: number): Message {
  const wording = message.revisions?.[revision];
  return wording
    ? { ...message, isTextless: undefined, spans: undefined, editedAt: undefined, ...wording }
    : message;
}
