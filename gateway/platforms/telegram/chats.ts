import { isGroup } from '../../core/groups.ts';
import { isAdmin, isPresent } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { isSameChat } from '../../core/threads.ts';
import type { Call } from './call.ts';
import { badRequest, forbidden, UpgradedError } from './errors.ts';
import { exactInteger } from './fields.ts';
import type { Params } from './params.ts';

/** The thread that a chat id names, among this bot's own. */
export function findThread({ core, inbox, params }: Call, name = 'chat_id'): Thread | undefined {
  return core.ledger.state.currentThread(inbox, String(params.integer(name)));
}

/** The chat in a parameter, if the bot may read it, change what is in it, or send to it. */
export function requireChat(call: Call, access: 'read' | 'edit' | 'write', name = 'chat_id'): Thread {
  if (call.params.text(name) === '') badRequest('chat_id is empty');
  const thread = findThread(call, name) ?? meetPinnedUser(call, name);
  checkAccess(call, thread, access);
  return thread;
}

/** No bot here is connected to a business account. */
export function refuseBusiness({ params }: Call): void {
  if (params.text('business_connection_id') === '') return;
  const chatId = params.text('chat_id') || badRequest('chat identifier is empty');
  if (exactInteger(chatId, 64) === undefined) badRequest('chat identifier must be a valid Integer');
  badRequest('business connection not found');
}

export function checkAccess({ core }: Call, thread: Thread, access: 'read' | 'edit' | 'write'): void {
  if (isGroup(thread)) {
    const { kind, upgradedTo } = thread.group;
    if (upgradedTo && access !== 'read') throw new UpgradedError(Number(upgradedTo.account));
    const bot = core.groups.membership(thread, undefined);
    if (isPresent(bot) || (kind === 'group' && access === 'read')) return;
    forbidden(`bot ${bot.status === 'kicked' ? 'was kicked from' : 'is not a member of'} the ${kind} chat`);
  }
  if (access !== 'write') return;
  if (thread.isBlocked) forbidden('bot was blocked by the user');
  if (!thread.pinned && !core.threads.isKnown(thread.id) && thread.resets.length === 0) {
    forbidden("bot can't initiate conversation with a user");
  }
}

/** A pinned user stands for someone who already knows the bot, such as the admin whom it greets on start. */
function meetPinnedUser({ core, inbox, params, workspace }: Call, name: string): Thread {
  const account = String(params.integer(name));
  const user = workspace.findPinnedUser('telegram', account);
  return user ? core.threads.mint(inbox, user.key) : badRequest('chat not found');
}

/** A message that is still in the chat. */
export function findMessage({ core: { ledger } }: Call, thread: Thread, id: number): Message | undefined {
  const message = ledger.state.findMessage(id);
  return message && !message.isDeleted && isSameChat(ledger.state.thread(message.threadId), thread)
    ? message
    : undefined;
}

/** The message in `message_id`. `purpose` completes Telegram's "message to … not found". */
export function requireMessage(call: Call, thread: Thread, purpose: string): Message {
  return (
    findMessage(call, thread, call.params.integer('message_id')) ??
    badRequest(`message to ${purpose} not found`)
  );
}

/** Whether the bot is an administrator with a right, named without its "can_". */
export function hasAdminRight({ group }: Thread, right: string): boolean {
  return group !== undefined && isAdmin(group.bot) && (group.bot.rights?.includes(right) ?? true);
}

/** Whether the bot may do what ordinary members can be allowed, such as send_photos or pin_messages. */
export function isPermitted({ core }: Call, thread: Thread, permission: string): boolean {
  if (!isGroup(thread)) return true;
  const bot = core.groups.membership(thread, undefined);
  if (isAdmin(bot) && permission.startsWith('send_')) return true;
  const own = bot.status === 'restricted' ? (bot.rights ?? []) : undefined;
  return [own, thread.group.permissions].every((rights) => rights?.includes(permission) ?? true);
}

export function readMessageIds(params: Params): number[] {
  const ids = params.json('message_ids', "can't parse message_ids JSON object");
  if (ids === undefined) badRequest('message identifiers are not specified');
  if (!Array.isArray(ids)) badRequest('expected an Array of message identifiers');
  if (ids.length === 0) badRequest('message identifiers are not specified');
  if (ids.length > 100) badRequest('too many message identifiers specified');
  return ids.map((id) => {
    if (typeof id !== 'number' && typeof id !== 'string') badRequest('message identifier must be a Number');
    if (exactInteger(id, 32) === undefined) badRequest("can't parse message identifier as a Number");
    return Number(id) > 0 ? Number(id) : badRequest('invalid message identifier specified');
  });
}
