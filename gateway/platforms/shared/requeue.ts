import type { Core } from '../../core/core.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';

/** Queues a message once more, with the time that it had at first. */
export function requeue({ ledger }: Core, thread: Thread, { id, timestamp }: Message): void {
  const inbox = { bot: thread.bot, platform: thread.platform };
  const seq = (ledger.state.queue(inbox)?.lastSeq ?? 0) + 1;
  const event = { kind: 'message', messageId: id } as const;
  ledger.commit({ type: 'enqueue', inbox, delivery: { seq, threadId: thread.id, at: timestamp, event } });
}
