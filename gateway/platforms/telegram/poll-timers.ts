import type { Core } from '../../core/core.ts';
import type { Message } from '../../core/message.ts';

/**
 * Closes each poll when its time is up, and returns what stops that. The bot is told nothing, as TDLib sends
 * bots no update for it (`PollManager::on_close_poll_timeout`).
 */
export function closePollsOnTime(
  { ledger, clock, threads }: Core,
  onCrash: (error: unknown) => void,
): () => void {
  /** What cancels each open poll's timer, by its message's id. */
  const timers = new Map<number, () => void>();

  function watch({ id, poll }: Message): void {
    if (poll?.closesAt !== undefined && !poll.isClosed)
      timers.set(
        id,
        clock.after(poll.closesAt - clock.now(), () => closeIfDue(id)),
      );
  }

  function closeIfDue(id: number): void {
    const message = ledger.state.findMessage(id);
    if ((message?.poll?.closesAt ?? 0) > clock.now()) return;
    try {
      if (message?.poll?.isClosed === false)
        threads.amend(message, { poll: { ...message.poll, isClosed: true } });
      timers.get(id)?.();
      timers.delete(id);
    } catch (error) {
      // On a full disk the poll still refuses votes, and the next advance or start closes it.
      onCrash(error);
    }
  }

  for (const message of ledger.state.allMessages()) watch(message);
  for (const id of timers.keys()) closeIfDue(id);
  const unsubscribe = ledger.events.subscribe((event) => {
    if (event.type === 'message') watch(event.message);
    // A timer rings only after the advance has been answered, and its caller may read the poll at once.
    if (event.type === 'clock') for (const id of timers.keys()) closeIfDue(id);
  });
  return () => {
    unsubscribe();
    for (const cancel of timers.values()) cancel();
  };
}
