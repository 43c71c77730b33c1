import type { Driver } from '../../driver/driver.ts';
import type { Ending } from '../../driver/monitor.ts';
import { LEAST_QUIET_MS } from '../../driver/pace.ts';
import type { Waiter } from '../../driver/waiter.ts';
import type { News } from './news.ts';

/** How many messages show a schedule. An answer can have a few alike, so fewer are believed only at the timeout. */
const TICKS = { early: 5, atTimeout: 3 };

/**
 * Waits until the bot has finished. One that sends on a schedule, or is handed one message over and over, never falls
 * quiet. It is left at a moment when it has no call in flight, and a note says so.
 */
export async function untilFinished(
  { exchanges, monitor }: Driver,
  waiter: Waiter,
  news: News,
): Promise<Ending> {
  const lateAt = monitor.botTime + waiter.timeoutMs();
  const isEndless = (ticks: number) =>
    !monitor.isCalling &&
    !monitor.isIdle &&
    (exchanges.isRedelivering || news.countTicks(exchanges.unprompted.isOnSchedule) >= ticks);
  function leave(): Ending {
    const habit = exchanges.isRedelivering ? 'is handed one message over and over' : 'keeps sending';
    news.note(`The bot ${habit}, so it was not waited for to the end. Use "wait" for what follows.`);
    return 'finished';
  }

  for (;;) {
    const timeout = `${Math.max(1, Math.ceil(lateAt - monitor.botTime))}ms`;
    const ending = await waiter.forEnd(() => isEndless(TICKS.early), { timeout });
    if (ending === 'timed-out' && isEndless(TICKS.atTimeout)) return leave();
    // Once the time is up, the monitor itself passes over what it takes for a schedule.
    const isPassedOver = exchanges.unprompted.isOnSchedule && monitor.botTime >= lateAt && !monitor.isIdle;
    if (ending === 'finished' && isPassedOver) return leave();
    if (ending !== 'met') return ending;

    // This shorter wait gives up on a call in flight, so the bot is judged again after it.
    const pause = await monitor.wait({
      finishing: { quietMs: () => waiter.quietMs() ?? LEAST_QUIET_MS },
      timeoutMs: waiter.timeoutMs(),
    });
    if (pause !== 'finished') return pause;
    if (isEndless(TICKS.early)) return leave();
  }
}
