import type { BotCommand } from '@grammyjs/types';
import { accountOf, isAdmin, memberOf } from '../../core/membership.ts';
import type { Thread } from '../../core/model.ts';
import type { Telegram } from './call.ts';
import { languageOf } from './wire/parties.ts';

/** https://core.telegram.org/bots/api#determining-list-of-commands */
export function commandMenu(telegram: Telegram, thread: Thread, user: string): BotCommand[] {
  const chat = thread.account;
  const member = memberOf(thread, user);
  const asAdmin = (scope: string) => (member && isAdmin(member) ? [scope] : []);
  const scopes = thread.group
    ? [
        `chat_member:${chat}:${accountOf(thread, user)}`,
        ...asAdmin(`chat_administrators:${chat}`),
        `chat:${chat}`,
        ...asAdmin('all_chat_administrators'),
        'all_group_chats',
      ]
    : [`chat:${chat}`, 'all_private_chats'];
  const menus = telegram.settings.of(thread.bot).commands;
  const [own] = languageOf(telegram, user)?.split('-') ?? [];
  const candidates = [...scopes, 'default'].flatMap((scope) =>
    [own, ''].map((language) => menus.find((menu) => menu.scope === scope && menu.language === language)),
  );
  return candidates.find(Boolean)?.list ?? [];
}
