import { CONFIG_FILE } from '../../config/file.ts';
import { isGroup } from '../../core/groups.ts';
import { hasRight, isAdmin, isPresent, requestOf } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { isSameChat } from '../../core/threads.ts';
import { openListedChats } from '../shared/listed-chats.ts';
import { requireBusinessChat } from './business.ts';
import type { Call } from './call.ts';
import { telegram } from './definition.ts';
import { AdvisedError, badRequest, forbidden, UpgradedError } from './errors.ts';
import { exactInteger } from './fields.ts';
import type { Params } from './params.ts';

/** What a call is to do in a chat. `members` is reading who is in it. */
type Access = 'read' | 'members' | 'edit' | 'write';

/** How long a bot may write to someone who has asked to join one of its chats. */
const REQUEST_OPENS_CHAT_MS = 5 * 60_000;

/** The thread that a chat id or a @username names, among this bot's own. */
export function findThread({ core, inbox, params }: Call, name = 'chat_id'): Thread | undefined {
  const given = params.text(name);
  if (given.startsWith('@')) return core.groups.withUsername(inbox, given.slice(1));
  return core.ledger.state.currentThread(inbox, String(params.integer(name)));
}

/** The chat in a parameter, if the bot may read it, change what is in it, or send to it. */
export function requireChat(call: Call, access: Access, name = 'chat_id'): Thread {
  if (call.params.text(name) === '') badRequest('chat_id is empty');
  const thread = findThread(call, name) ?? findInConfig(call, name);
  checkAccess(call, thread, access);
  return thread;
}

/** The same for a method that can also act in a business account's chat. */
export const requireTarget = (call: Call, access: Access): Thread =>
  call.params.text('business_connection_id') ? requireBusinessChat(call, 'reply') : requireChat(call, access);

function checkAccess({ core }: Call, thread: Thread, access: Access): void {
  if (isGroup(thread)) {
    const { kind, upgradedTo, username } = thread.group;
    if (upgradedTo && access !== 'read') throw new UpgradedError(Number(upgradedTo.account));
    const bot = core.groups.membership(thread, undefined);
    if (isPresent(bot) || (kind === 'group' && access === 'read')) return;
    if (username && bot.status !== 'kicked' && (access === 'read' || access === 'members')) return;
    forbidden(`bot ${bot.status === 'kicked' ? 'was kicked from' : 'is not a member of'} the ${kind} chat`);
  }
  if (access !== 'write') return;
  if (thread.isBlocked) forbidden('bot was blocked by the user');
  if (thread.pinned || thread.resets.length > 0) return;
  if (core.ledger.state.history(thread.id).some(({ role, acts }) => role === 'user' || acts)) return;
  const askedAt = (chat: Thread) => requestOf(chat, thread.user)?.at ?? -Infinity;
  if (!core.groups.all(thread).some((chat) => core.clock.now() - askedAt(chat) <= REQUEST_OPENS_CHAT_MS))
    forbidden("bot can't initiate conversation with a user");
}

/** A pinned user stands for someone who already knows the bot, such as the admin whom it greets on start. */
function findInConfig(call: Call, name: string): Thread {
  const { core, inbox, params, workspace } = call;
  const user = workspace.findPinnedUser('telegram', String(params.integer(name)));
  if (user) return core.threads.mint(inbox, user.key);
  // A listed chat is gone once its only member has been erased.
  openListedChats(core, workspace, inbox.bot, telegram);
  const thread = findThread(call, name);
  if (thread) return thread;
  throw new AdvisedError(400, 'Bad Request: chat not found', howToAdd(params.text(name)));
}

function howToAdd(id: string): string {
  const entry = (list: string, fields: string) =>
    `To add it, put { ${fields} } in "${list}" of ${CONFIG_FILE}.`;
  if (/^[1-9]\d{0,14}$/.test(id)) return entry('users', `"key": "admin", "telegramId": ${id}`);
  if (telegram.groupAddressOf(id))
    return `${entry('chats', `"key": "staff", "id": ${id}`)} For a channel, add "kind": "channel".`;
  if (/^@[a-z]\w{0,31}$/i.test(id))
    return `${entry('chats', `"key": "news", "kind": "channel", "username": "${id.slice(1)}"`)} A user has no such address.`;
  return `${JSON.stringify(id.slice(0, 64))} is neither an id nor a @username. Check the bot’s setting for it.`;
}

/** A message that is still in the chat. An ephemeral one has no id there. */
export function findMessage({ core: { ledger } }: Call, thread: Thread, id: number): Message | undefined {
  const message = ledger.state.findMessage(id);
  return message &&
    !message.isDeleted &&
    !message.visibleTo &&
    isSameChat(ledger.state.thread(message.threadId), thread)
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
  return group !== undefined && hasRight(group.bot, right);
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
