import pTimeout from 'p-timeout';
import type { Clock } from '../clock.ts';
import { TurnFailure } from './failures.ts';

interface Limits {
  clock: Clock;
  signal: AbortSignal;
  timeoutMs: number;
  /** Asked when the time is up. If it says yes, the work gets as long again. */
  isExcused?(): boolean;
}

/**
 * Settles with the work, or rejects as soon as the signal aborts or the time is up on the simulated clock: a
 * handler may never notice. The work gets a signal that covers both.
 */
export async function withDeadline<Result>(
  { clock, signal, timeoutMs, isExcused }: Limits,
  work: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  const deadline = new AbortController();
  const onDue = () => {
    if (isExcused?.()) cancel = clock.after(timeoutMs, onDue);
    else deadline.abort(new TurnFailure(`It did not finish within ${timeoutMs / 1000} s.`));
  };
  let cancel = clock.after(timeoutMs, onDue);
  const either = AbortSignal.any([signal, deadline.signal]);
  try {
    either.throwIfAborted();
    return await pTimeout(Promise.resolve(work(either)), { milliseconds: Infinity, signal: either });
  } finally {
    cancel();
  }
}

/** Waits until the time has passed or the signal aborts. */
export async function pause(limits: Limits): Promise<void> {
  await withDeadline(limits, () => new Promise(() => {})).catch(() => {});
}
