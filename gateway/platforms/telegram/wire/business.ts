import type { BusinessConnection, Checklist as WireChecklist } from '@grammyjs/types';
import type { Connection } from '../../../core/business.ts';
import type { Checklist, Native } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import { connectionIdOf } from '../business.ts';
import type { Telegram } from '../call.ts';
import { botUser, wireDate, wireUser } from './parties.ts';

export function wireConnection(
  telegram: Telegram,
  owner: Thread,
  connection: Connection,
): BusinessConnection {
  const { since, isEnabled, rights } = connection;
  const formerName = { can_reply: isEnabled && rights.includes('reply') };
  return {
    id: connectionIdOf(owner.id),
    user: wireUser(telegram, owner, owner.user),
    user_chat_id: Number(owner.account),
    date: wireDate(telegram, since, owner.bot),
    is_enabled: isEnabled,
    ...(isEnabled && { rights: Object.fromEntries(rights.map((name) => [`can_${name}`, true])) }),
    ...formerName,
  };
}

/** What a message has for being in a business account's chat. There the bot writes in the owner's name. */
export function businessFields(telegram: Telegram, thread: Thread, { role }: Message): Native {
  const business = thread.group?.business;
  if (!business) return {};
  const owner = telegram.core.threads.get(business.ownerThreadId);
  return {
    business_connection_id: connectionIdOf(owner.id),
    ...(role === 'assistant' && {
      from: wireUser(telegram, owner, owner.user),
      sender_business_bot: botUser(telegram, thread.bot),
    }),
  };
}

export function wireChecklist(telegram: Telegram, thread: Thread, checklist: Checklist): WireChecklist {
  return {
    title: checklist.title,
    tasks: checklist.tasks.map(({ id, text, done: [done] }) => ({
      id,
      text,
      ...(done && {
        completed_by_user: wireUser(telegram, thread, done.user),
        completion_date: wireDate(telegram, done.at, thread.bot),
      }),
    })),
    others_can_add_tasks: checklist.othersCanAdd || undefined,
    others_can_mark_tasks_as_done: checklist.othersCanTick || undefined,
  };
}
