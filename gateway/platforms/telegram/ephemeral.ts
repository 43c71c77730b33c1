import { isAdmin, isPresent, memberOf } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Call } from './call.ts';
import { requireChat } from './chats.ts';
import { badRequest } from './errors.ts';
import { Fields } from './fields.ts';
import { findAccount, readUserId } from './participants.ts';

// Messages in a group that only one member and the bot see.

const REPLY_WITHIN_MS = 15_000;

export interface Receiver {
  user: string;
  /** The ephemeral message that this one answers. */
  replyTo?: number;
}

/** Whom a message is for, if it is ephemeral. Bot API 10.2 had the same fields as parameters of their own. */
export function readReceiver(call: Call, thread: Thread): Receiver | undefined {
  const { params, core, inbox } = call;
  const given =
    Fields.of(params, 'ephemeral_message_parameters', 'ephemeral message parameters')?.check({
      texts: ['callback_query_id'],
      flags: ['replace_callback_query_message'],
    }) ?? (params.text('receiver_user_id') ? params : undefined);
  const replyTo = Fields.of(params, 'reply_parameters', 'reply parameters')?.integer(
    'ephemeral_message_id',
    0,
  );
  if (!given) return replyTo ? badRequest('a reply to an ephemeral message must be ephemeral') : undefined;

  const id = readUserId(given, 'receiver_user_id');
  const { group } = thread;
  if (!group || group.business || !['group', 'supergroup'].includes(group.kind))
    badRequest('PEER_ID_INVALID');
  const { user = badRequest('USER_IS_BOT') } = findAccount(call, id) ?? badRequest('user not found');
  const member = memberOf(thread, user);
  if (member?.account !== String(id) || !isPresent(member)) badRequest('USER_NOT_PARTICIPANT');

  const queryId = given.text('callback_query_id');
  if (queryId) {
    const { event, threadId } = call.queries.require(inbox, queryId, 'press');
    if (threadId !== thread.id || !('user' in event) || event.user !== user) badRequest('USER_ID_INVALID');
  }
  if (replyTo) {
    const original = findEphemeral(call, thread, user, replyTo);
    if (original?.role !== 'user' || core.clock.now() - original.timestamp > REPLY_WITHIN_MS)
      badRequest('message to be replied not found');
  }
  if (!queryId && !replyTo && !isAdmin(group.bot)) badRequest('BOT_NOT_ADMIN');
  return { user, replyTo: replyTo || undefined };
}

function findEphemeral(
  { core }: Call,
  thread: Thread,
  user: string | undefined,
  id: number,
): Message | undefined {
  const message = core.ledger.state.findMessage(id);
  const isTheirs = message?.threadId === thread.id && user !== undefined && message.visibleTo === user;
  return isTheirs && !message.isDeleted ? message : undefined;
}

/** The bot's own message that the parameters name. */
export function requireEphemeral(call: Call): Message {
  const { params } = call;
  const id = readUserId(params, 'receiver_user_id');
  const thread = requireChat(call, 'edit');
  const message = findEphemeral(
    call,
    thread,
    findAccount(call, id)?.user,
    params.integer('ephemeral_message_id'),
  );
  return message?.role === 'assistant' ? message : badRequest('MESSAGE_ID_INVALID');
}
