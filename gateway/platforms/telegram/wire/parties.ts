import type { AcceptedGiftTypes, Chat, User } from '@grammyjs/types';
import type { Group } from '../../../core/group.ts';
import { accountOf } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import { botName } from '../bot-profile.ts';
import type { Call, Telegram } from '../call.ts';
import { PERMISSIONS } from '../rights.ts';
import { homeOf, userProfileOf } from '../user-profile.ts';

export function languageOf({ workspace }: Telegram, user: string): string | undefined {
  const { language = 'en' } = workspace.findUser(user) ?? {};
  return language === 'none' ? undefined : language;
}

function wireNames({ core, workspace }: Telegram, thread: Thread, user: string) {
  const { lastName, username } = workspace.findUser(user) ?? {};
  const { names } = userProfileOf(homeOf(core, thread, accountOf(thread, user)));
  const all = { first_name: workspace.userName(user), last_name: lastName, username, ...names };
  return {
    first_name: all.first_name,
    last_name: all.last_name || undefined,
    username: all.username || undefined,
  };
}

/** Whether requests to join come to a bot as queries. */
export const isGuard = ({ workspace }: Telegram, bot: string) =>
  workspace.findBot(bot)?.telegram.joinRequestQueries === true;

/** A username has 5 to 32 Latin letters, digits or underscores, starts with a letter and ends in "bot". */
export function botUsername({ workspace }: Telegram, bot: string): string {
  const stem = bot.replace(/[^a-z\d]+/gi, '_').replace(/^[^a-z]+|_?bot$|_$/gi, '') || 'threadlab';
  return workspace.findBot(bot)?.telegram.username ?? `${stem.slice(0, 28)}_bot`;
}

export function botUser(telegram: Telegram, bot: string): User & { username: string } {
  const username = botUsername(telegram, bot);
  return { id: telegram.settings.of(bot).id, is_bot: true, first_name: botName(telegram, bot), username };
}

/** When the Premium that a bot has given the user of a private thread runs out. */
export const premiumUntilOf = (thread: Thread | undefined) => Number(thread?.native?.premiumUntil ?? 0);

function hasPremium({ core, workspace }: Telegram, thread: Thread, user: string): boolean {
  const own = thread.group ? core.ledger.state.currentThread(thread, accountOf(thread, user) ?? '') : thread;
  return workspace.findUser(user)?.premium === true || premiumUntilOf(own) > core.clock.now();
}

/** A user as they appear in a thread, or without one the bot. */
export function wireUser(telegram: Telegram, thread: Thread, user: string | undefined): User {
  if (user === undefined) return botUser(telegram, thread.bot);
  return {
    id: Number(accountOf(thread, user)),
    is_bot: false,
    ...wireNames(telegram, thread, user),
    language_code: languageOf(telegram, user),
    is_premium: hasPremium(telegram, thread, user) || undefined,
  };
}

export function wireChat(telegram: Telegram, thread: Thread): Chat {
  const { account, user, group } = thread;
  if (!group || group.business)
    return { id: Number(accountOf(thread, user)), ...wireNames(telegram, thread, user), type: 'private' };
  const id = Number(account);
  if (group.kind === 'group') return { id, title: group.title, type: 'group', ...basicGroupFields(group) };
  const { title, username } = group;
  if (group.kind === 'channel') return { id, title, username, type: 'channel' };
  return { id, title, username, ...(group.topics && { is_forum: true }), type: 'supergroup' };
}

/** The reference no longer lists these, but the server still sends them. */
const basicGroupFields = ({ permissions = PERMISSIONS }: Group) => ({
  all_members_are_administrators: PERMISSIONS.every(
    (name) => name === 'manage_topics' || permissions.includes(name),
  ),
  accepted_gift_types: wireGiftTypes(false),
});

export const wireGiftTypes = (areAccepted: boolean): AcceptedGiftTypes => ({
  unlimited_gifts: areAccepted,
  limited_gifts: areAccepted,
  unique_gifts: areAccepted,
  premium_subscription: areAccepted,
  gifts_from_channels: areAccepted,
});

/** Unix seconds, on that bot's clock. */
export const wireDate = ({ core }: Telegram, timestamp: number, bot: string) =>
  core.clock.toWireSeconds(timestamp, bot);

/** The reverse, for a date that a bot gives. */
export const fromWireDate = ({ core, inbox }: Call, seconds: number) =>
  seconds * 1000 - core.clock.toWireTime(0, inbox.bot);
