import { refuse } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { requeue } from '../shared/requeue.ts';
import type { Telegram } from './call.ts';

export function redeliver(telegram: Telegram, thread: Thread, message: Message): void {
  const { core, updateIds, webhooks, polling, polls } = telegram;
  const seq =
    updateIds.ofMessage(message.id) ??
    refuse(
      `Message ${message.id} was delivered before the gateway restarted, so its update_id is not known.`,
      'Send a new message, and redeliver that.',
    );
  if (webhooks.of(thread.bot)) return requeue(core, thread, message);
  const event = { kind: 'message', messageId: message.id } as const;
  polling.repeat(thread.bot, { seq, threadId: thread.id, at: message.timestamp, event });
  return polls.wake(thread.bot);
}
