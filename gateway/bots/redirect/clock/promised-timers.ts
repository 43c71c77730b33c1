import timers, { type TimerOptions } from 'node:timers';
import timerPromises from 'node:timers/promises';

/** Node builds these on timers of its own, which are out of reach. Here they are built on the tracked ones. */
export function trackPromisedTimers(): void {
  const { setTimeout, setInterval } = timers;
  const { setTimeout: nodeSleep, scheduler } = timerPromises;
  /** Rejects with Node's own error, if the signal has aborted or an option is wrong. */
  const rejectLikeNode = (options: TimerOptions) => nodeSleep(0, undefined, options);
  const isUsable = (options: TimerOptions) =>
    Object(options) === options && (options.signal === undefined || options.signal?.aborted === false);

  function sleep(delayMs?: number, value?: unknown, options: TimerOptions = {}): Promise<unknown> {
    if (!isUsable(options)) return rejectLikeNode(options);
    const { signal, ref } = options;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        signal?.removeEventListener('abort', onAbort);
        resolve(value);
      }, delayMs);
      function onAbort(): void {
        clearTimeout(timer);
        resolve(rejectLikeNode(options));
      }
      if (ref === false) timer.unref();
      signal?.addEventListener('abort', onAbort, { once: true });
    });
  }

  async function* ticks(delayMs?: number, value?: unknown, options: TimerOptions = {}) {
    if (!isUsable(options)) await rejectLikeNode(options);
    const { signal, ref } = options;
    let owed = 0;
    let wake: (() => void) | undefined;
    const timer = setInterval(() => (owed++, wake?.()), delayMs);
    const onAbort = () => (clearInterval(timer), wake?.());
    if (ref === false) timer.unref();
    signal?.addEventListener('abort', onAbort, { once: true });
    try {
      for (;;) {
        if (signal?.aborted) await rejectLikeNode(options);
        if (owed === 0) await new Promise<void>((resolve) => (wake = resolve));
        for (; owed > 0; owed--) yield value;
      }
    } finally {
      clearInterval(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  Object.assign(timerPromises, { setTimeout: sleep, setInterval: ticks });
  if (scheduler)
    Object.assign(scheduler, { wait: (ms: number, options?: TimerOptions) => sleep(ms, undefined, options) });
}
