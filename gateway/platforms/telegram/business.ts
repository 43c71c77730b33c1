import { businessAddress, type BusinessRight, type Connection } from '../../core/business.ts';
import type { Thread } from '../../core/model.ts';
import type { Call } from './call.ts';
import { badRequest } from './errors.ts';
import { exactInteger } from './fields.ts';

/** A bot may answer for an account only this long after the customer's last message. */
const REPLY_WINDOW_MS = 24 * 3_600_000;

/** The owner's private thread, which holds the connection. */
type Owner = Thread & { connection: Connection };

/** A connection's id is that of its owner's thread, in Telegram's alphabet. */
export const connectionIdOf = (threadId: string) =>
  Buffer.from(threadId.replaceAll('-', ''), 'hex').toString('base64url');

export function findOwner({ core, inbox, params }: Call): Owner | undefined {
  const hex = Buffer.from(params.text('business_connection_id'), 'base64url').toString('hex');
  const thread = core.ledger.state.threads.get(hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
  return thread && isOwner(thread) && thread.bot === inbox.bot ? thread : undefined;
}

const isOwner = (thread: Thread): thread is Owner => thread.connection !== undefined;

export const requireOwner = (call: Call) => findOwner(call) ?? badRequest('business connection not found');

/** The owner of a connection that is on, and gives the bot one of these rights. */
export function requireRight(call: Call, ...rights: BusinessRight[]): Owner {
  const owner = requireOwner(call);
  if (!owner.connection.isEnabled) badRequest('BUSINESS_CONNECTION_INVALID');
  return rights.some((right) => owner.connection.rights.includes(right))
    ? owner
    : badRequest('BOT_ACCESS_FORBIDDEN');
}

export const findBusinessChat = ({ core, inbox, params }: Call, owner: Owner) =>
  core.ledger.state.currentThread(inbox, businessAddress(owner.id, params.text('chat_id')));

/** The chat of a business account in `chat_id`, if the bot may act in it now. */
export function requireBusinessChat(call: Call, right: 'reply' | 'read_messages'): Thread {
  const { params, core } = call;
  const chatId = params.text('chat_id') || badRequest('chat identifier is empty');
  const id = exactInteger(chatId, 64) ?? badRequest('chat identifier must be a valid Integer');
  const owner = requireOwner(call);
  if (id <= 0) badRequest('chat must be a private chat');
  if (chatId === owner.account) badRequest('messages must not be sent to self');
  const { isEnabled, rights } = owner.connection;
  if (!isEnabled || (right === 'reply' && !rights.includes(right))) badRequest('BUSINESS_PEER_INVALID');
  requireRight(call, right);
  const thread = findBusinessChat(call, owner);
  const heard = thread && core.ledger.state.history(thread.id).findLast(({ user }) => user === thread.user);
  return thread && heard && core.clock.now() - heard.timestamp <= REPLY_WINDOW_MS
    ? thread
    : badRequest('BUSINESS_PEER_USAGE_MISSING');
}
