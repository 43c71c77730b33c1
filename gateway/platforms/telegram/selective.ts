import type { User } from '@grammyjs/types';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Call } from './call.ts';

/**
 * The members whom a selective keyboard or prompt is for: those whom the message mentions, and the sender of the
 * one that it replies to in the same topic. https://core.telegram.org/bots/api#forcereply
 */
export function selectedMembers({ core }: Call, { group }: Thread, message: Message): string[] {
  const original = core.ledger.state.findMessage(message.replyTo ?? 0);
  const addressee = original?.topicId === message.topicId ? original?.user : undefined;
  const mentioned = (message.spans ?? []).flatMap(({ type, user }) =>
    type === 'text_mention' ? [String((user as User).id)] : [],
  );
  return (group?.members ?? [])
    .filter(({ user, account }) => user === addressee || mentioned.includes(account))
    .map(({ user }) => user);
}

export const selectiveCaveat = ({ spans }: Pick<Message, 'spans'>) =>
  spans?.some(({ type }) => type === 'mention')
    ? 'Simulated users have no usernames, so an @name selects nobody. A tg://user link or a reply does.'
    : undefined;
