import { isPresent } from '../../core/membership.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Telegram } from './call.ts';
import { commandMenu } from './command-menu.ts';
import { botUser } from './wire/parties.ts';

type Said = Pick<Message, 'text' | 'replyTo' | 'native'>;

/** What a user's app and the server make of a message in a group: a private word with the bot, or a call for it as a guest. */
export function audienceOf(telegram: Telegram, thread: Thread, user: string, said: Said): Partial<Message> {
  const { group, bot } = thread;
  if (!group || group.business) return {};
  const original = telegram.core.ledger.state.findMessage(said.replyTo ?? 0);
  const own = botUser(telegram, bot).username.toLowerCase();
  if (isPresent(group.bot)) {
    const [, name, addressee = own] = /^\/(\w+)(?:@(\w+))?/.exec(said.text.toLowerCase()) ?? [];
    const isEphemeral =
      addressee === own &&
      commandMenu(telegram, thread, user).some((each) => each.command === name && each.is_ephemeral);
    return isEphemeral || original?.visibleTo !== undefined ? { visibleTo: user } : {};
  }
  const isCalled =
    said.text.toLowerCase().match(/@\w+/g)?.includes(`@${own}`) || original?.role === 'assistant';
  return isCalled && telegram.workspace.findBot(bot)?.telegram.guestMode
    ? { native: { ...said.native, guestQuery: 'open' } }
    : {};
}
