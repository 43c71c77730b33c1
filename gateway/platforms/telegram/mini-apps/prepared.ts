import { z } from 'zod';
import type { Core } from '../../../core/core.ts';
import { refuse } from '../../../core/errors.ts';
import { accountOf } from '../../../core/membership.ts';
import { labelOf } from '../../../core/message-text.ts';
import { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import { shortened } from '../../../core/wording.ts';
import { Records } from '../records.ts';

const MAX_SHOWN_LENGTH = 1000;

export const CHAT_TYPES = ['user', 'bot', 'group', 'channel'] as const;

/** The messages that bots have prepared for users to share. `threadId` is the user's private chat. */
export const PREPARED = new Records(
  'telegram-prepared/',
  z.object({
    id: z.string(),
    threadId: z.string(),
    resultId: z.string(),
    draft: Message.omit({ id: true, threadId: true, role: true, author: true, timestamp: true }),
    allowed: z.array(z.enum(CHAT_TYPES)),
    expiresAt: z.int(),
  }),
);

export function share(core: Core, thread: Thread, user: string, preparedId?: string): Message {
  const { threads, speakers, ledger, deliveries, directory } = core;
  speakers.requirePresent(thread, user);
  const { draft, allowed, expiresAt, resultId } =
    PREPARED.all(core).findLast(({ id, threadId }) => {
      const { bot, account } = threads.get(threadId);
      return id === (preparedId ?? id) && bot === thread.bot && account === accountOf(thread, user);
    }) ??
    refuse(
      `${thread.bot} has prepared no such message for ${user}.`,
      'Have it call savePreparedInlineMessage.',
    );
  if (expiresAt <= core.clock.now())
    refuse('The prepared message has expired.', 'Have the bot prepare another.');

  const type = thread.group ? (thread.group.kind === 'channel' ? 'channel' : 'group') : 'bot';
  if (allowed.includes(type)) {
    const message = speakers.say(thread, user, { ...draft, isViaBot: true });
    const choice = { kind: 'inline-choice', messageId: message.id, user, resultId, query: '' } as const;
    ledger.commitAll(deliveries.enqueue(thread, [choice], message));
    return message;
  }
  if (thread.group || !allowed.includes('user'))
    refuse(`The message may be shared only in ${allowed.join(' and ')} chats.`, 'Share it in one of those.');
  // A chat between two people is not simulated, so this one shows what was sent there.
  const shown = [draft.media && labelOf(draft.media), draft.text].filter(Boolean).join(' ');
  const text = `${directory.nameOf(user)} shared with a friend: ${shortened(shown, MAX_SHOWN_LENGTH)}`;
  return threads.recordService(
    thread,
    { text, service: { kind: 'other' }, native: { isUntold: true } },
    user,
  );
}
