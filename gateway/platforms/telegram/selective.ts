import { isMapping } from '../../core/json.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Call } from './call.ts';

/**
 * The members whom a selective keyboard or prompt is for: those whom the message mentions, and the sender of the
 * one that it replies to in the same topic. https://core.telegram.org/bots/api#forcereply
 */
export function selectedMembers({ core, workspace }: Call, { group }: Thread, message: Message): string[] {
  const original = core.ledger.state.findMessage(message.replyTo ?? 0);
  const addressee = original?.topicId === message.topicId ? original?.user : undefined;
  const mentioned = (message.spans ?? []).flatMap(({ type, user }) =>
    type === 'text_mention' && isMapping(user) ? [String(user.id)] : [],
  );
  const usernames = (message.spans ?? []).flatMap(({ type, offset, length }) =>
    type === 'mention' ? [message.text.slice(offset + 1, offset + length).toLowerCase()] : [],
  );
  const isNamed = (user: string) =>
    usernames.includes(workspace.findUser(user)?.username?.toLowerCase() ?? '');
  return (group?.members ?? [])
    .filter(({ user, account }) => user === addressee || mentioned.includes(account) || isNamed(user))
    .map(({ user }) => user);
}
