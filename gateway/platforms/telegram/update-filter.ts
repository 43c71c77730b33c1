import type { Update } from '@grammyjs/types';
import { hasRight, isAdmin, isChannel, isPresent } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { UserEvent } from '../../core/user-events.ts';
import type { Call, Telegram } from './call.ts';
import { findEntities } from './formatting/index.ts';
import { rawTypeOf } from './raw-updates.ts';
import { botUser } from './wire/parties.ts';

const OPT_IN = ['chat_member', 'message_reaction', 'message_reaction_count'];
export const UPDATE_TYPES =
  `message edited_message channel_post edited_channel_post inline_query chosen_inline_result callback_query
  custom_event custom_query shipping_query pre_checkout_query poll poll_answer my_chat_member chat_member chat_join_request
  chat_boost removed_chat_boost message_reaction message_reaction_count business_connection business_message
  edited_business_message deleted_business_messages purchased_paid_media subscription managed_bot guest_message
  stopped_message_generation`.split(/\s+/);

/** All that a bot hears of in a business account's chats. */
const BUSINESS_TYPES = [
  'business_message',
  'edited_business_message',
  'deleted_business_messages',
  'callback_query',
];

const TYPE_OF = {
  message: 'message',
  edit: 'edited_message',
  deletion: 'deleted_business_messages',
  press: 'callback_query',
  reaction: 'message_reaction',
  vote: 'poll_answer',
  tally: 'poll',
  // Telegram reports no statuses, and queues none.
  status: 'none',
  'shipping-query': 'shipping_query',
  'checkout-query': 'pre_checkout_query',
  'media-purchase': 'purchased_paid_media',
  subscription: 'subscription',
  'join-request': 'chat_join_request',
  connection: 'business_connection',
  boost: 'chat_boost',
  unboost: 'removed_chat_boost',
  'draft-stop': 'stopped_message_generation',
  'inline-query': 'inline_query',
  'inline-choice': 'chosen_inline_result',
} as const;

export const isUpdateType = (name: string): name is Exclude<keyof Update, 'update_id'> =>
  UPDATE_TYPES.includes(name);

/** A channel's reactions are anonymous, so a bot gets only their count. */
const CHANNEL_TYPE_OF = {
  message: 'channel_post',
  edit: 'edited_channel_post',
  reaction: 'message_reaction_count',
} as const;

export function updateTypeOf(thread: Thread, event: UserEvent, message?: Message) {
  const { kind } = event;
  if (thread.group?.business && kind === 'message') return 'business_message';
  if (thread.group?.business && kind === 'edit') return 'edited_business_message';
  if (kind === 'message' && message?.native?.guestQuery) return 'guest_message';
  if (isChannel(thread) && (kind === 'message' || kind === 'edit' || kind === 'reaction'))
    return CHANNEL_TYPE_OF[kind];
  if (event.kind !== 'membership') return TYPE_OF[event.kind];
  return event.user === undefined ? 'my_chat_member' : 'chat_member';
}

/** One setting for polling and webhooks. Left out or malformed, it stays; with no known name, it is reset. */
export function applyAllowedUpdates({ inbox, params, settings }: Call): void {
  const given = params.json('allowed_updates');
  if (!Array.isArray(given) || given.some((name) => typeof name !== 'string')) return;
  const names = new Set(given.map((name: string) => name.toLowerCase()));
  const listed = UPDATE_TYPES.filter((type) => names.has(type));
  const isDefault =
    listed.length === 0 || String(listed) === String(UPDATE_TYPES.filter((type) => !OPT_IN.includes(type)));
  const allowedUpdates = isDefault ? undefined : listed;
  if (String(allowedUpdates) !== String(settings.of(inbox.bot).allowedUpdates))
    settings.update(inbox.bot, { allowedUpdates });
}

/** Decided on arrival: what is filtered out takes no update id, and what is queued stays. */
export function isDelivered(
  telegram: Telegram,
  thread: Thread,
  event: UserEvent,
  message?: Message,
): boolean {
  const { allowedUpdates } = telegram.settings.of(thread.bot);
  const isAllowed = (name: string) => allowedUpdates?.includes(name) ?? !OPT_IN.includes(name);
  if (event.kind === 'message' && message?.raw) {
    const name = rawTypeOf(message.raw);
    return isAllowed(name) || !UPDATE_TYPES.includes(name);
  }
  const type = updateTypeOf(thread, event, message);
  if (!isAllowed(type) || message?.service?.kind === 'created') return false;

  const { privacyMode = true, inlineMode = true } = telegram.workspace.findBot(thread.bot)?.telegram ?? {};
  const { group } = thread;
  if (event.kind === 'message' && message?.native?.isUntold) return false;
  if (group?.business)
    return (
      telegram.core.threads.get(group.business.ownerThreadId).connection?.isEnabled === true &&
      BUSINESS_TYPES.includes(type)
    );
  switch (type) {
    case 'deleted_business_messages':
      return false;
    case 'message':
    case 'edited_message':
      if (!group || !message) return true;
      // The last that a bot hears from a group is the line about its own leaving.
      if (!isPresent(group.bot))
        return message.service?.kind === 'left' && message.service.user === undefined;
      return !privacyMode || isAdmin(group.bot) || isMeantForBot(telegram, thread, message);
    case 'chat_join_request':
      return group !== undefined && hasRight(group.bot, 'invite_users');
    case 'channel_post':
    case 'edited_channel_post':
    case 'message_reaction_count':
    case 'chat_boost':
    case 'removed_chat_boost':
    case 'message_reaction':
    case 'chat_member':
      return !group || isAdmin(group.bot);
    // A bot follows only its own polls.
    case 'poll':
      return message?.role === 'assistant';
    case 'poll_answer':
      return message?.role === 'assistant' && message.poll?.isAnonymous === false;
    case 'inline_query':
      return inlineMode;
    default:
      return true;
  }
}

/** https://core.telegram.org/bots/features#privacy-mode. A general command counts: no other bot is in the group. */
function isMeantForBot(
  telegram: Telegram,
  { bot }: Thread,
  { text, service, isViaBot, visibleTo, replyTo, topicId }: Message,
): boolean {
  // In a topic, a message that replies to nothing is a reply to the line that opened it.
  const original = telegram.core.ledger.state.findMessage(replyTo ?? topicId ?? 0);
  if (service || isViaBot || visibleTo || (original && involvesBot(original))) return true;
  const own = botUser(telegram, bot).username.toLowerCase();
  return findEntities(text).some(({ type, offset, length }) => {
    const [, addressee] = text
      .slice(offset, offset + length)
      .toLowerCase()
      .split('@');
    return type === 'bot_command' && (addressee === undefined ? offset === 0 : addressee === own);
  });
}

/** Whether the bot sent a message or was meant by it. A service message reaches it, but is not for it. */
function involvesBot({ role, service, delivery }: Message): boolean {
  return role === 'assistant' || (!service && delivery !== 'withheld');
}
