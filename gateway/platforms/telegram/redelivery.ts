import { refuse } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Delivery } from '../../core/user-events.ts';
import { requeue } from '../shared/requeue.ts';
import type { Telegram } from './call.ts';

/** The update_id under which each message was first queued. The record does not keep it. */
export class UpdateIds {
  private readonly byMessage = new Map<number, number>();

  note({ seq, event }: Delivery): void {
    if (event.kind === 'message' && !this.byMessage.has(event.messageId))
      this.byMessage.set(event.messageId, seq);
  }

  ofMessage(id: number): number | undefined {
    return this.byMessage.get(id);
  }

  of({ seq, event }: Delivery): number {
    return (event.kind === 'message' && this.ofMessage(event.messageId)) || seq;
  }
}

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
