import type { Ledger } from '../ledger.ts';
import { TurnFailure } from './failures.ts';

interface Limits {
  ledger: Ledger;
  signal: AbortSignal;
  timeoutMs: number;
  /** Asked when the time is up. If it says yes, the work gets as long again. */
  isExcused?(): boolean;
}

/** Settles with the work, or rejects as soon as the signal aborts: a handler may never notice. */
function unlessAborted<Result>(signal: AbortSignal, work: () => Result | Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const onAbort = () => reject(signal.reason);
    signal.addEventListener('abort', onAbort);
    (async () => work())()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', onAbort));
  });
}

/** The same, with a deadline on the simulated clock. The work gets a signal that covers both. */
export async function withDeadline<Result>(
  { ledger, signal, timeoutMs, isExcused }: Limits,
  work: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  const deadline = new AbortController();
  const ring = () => {
    if (isExcused?.()) cancel = ledger.after(timeoutMs, ring);
    else deadline.abort(new TurnFailure(`It did not finish within ${timeoutMs / 1000} s.`));
  };
  let cancel = ledger.after(timeoutMs, ring);
  const either = AbortSignal.any([signal, deadline.signal]);
  try {
    return await unlessAborted(either, () => work(either));
  } finally {
    cancel();
  }
}

/** Waits until the time has passed or the signal aborts. */
export async function pause(limits: Limits): Promise<void> {
  await withDeadline(limits, () => new Promise(() => {})).catch(() => {});
}
