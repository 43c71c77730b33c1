import { setTimeout as delay } from 'node:timers/promises';
import type { Skip, Skipped } from '../status.ts';
import { Move, type MoveHost } from './move.ts';

/** A process that takes longer to answer is computing, so nothing is skipped. */
const FIRST_ANSWER_MS = 200;
/** A timer that a skip has fired may compute for this long. */
const ANSWER_MS = 60_000;
/** Work that lasts longer ends the skip, and is waited for in real time. */
const PATIENCE_MS = 100;
/** An overdue timer fires within this. */
const OVERDUE_MS = 2;
/** Sleeps that follow each other this closely are skipped in one go. */
const NEXT_SLEEP_MS = 500;
/** A server that was asked something may say more for this long after its first answer. */
const QUERY_ECHO_MS = 500;

/**
 * Moves a bot's clock in place of waiting, if it has nothing in flight. It stops at the first call that a timer makes.
 * For a handler the gateway's own timers count as sleeps, since the gateway waits out its 429s.
 */
export async function skipAhead(host: MoveHost, skip: Skip, isHandler: boolean): Promise<Skipped> {
  const { maxMs, isOwed, background } = skip;
  const move = new Move(host, {
    ignored: new Set(),
    background,
    firstAnswerMs: FIRST_ANSWER_MS,
    answerMs: ANSWER_MS,
  });
  const sleepInMs = () =>
    Math.max(1, Math.ceil(Math.min(move.least('sleepInMs'), isHandler ? host.alarmInMs() : Infinity)));
  const firstGoalMs = () => {
    if (sleepInMs() <= maxMs) return sleepInMs();
    return isOwed && move.least('queriedAgoMs') >= QUERY_ECHO_MS ? maxMs : 0;
  };
  const settle = () => move.settle(PATIENCE_MS);
  const unsettled = () => ({ skippedMs: move.passedMs, isCalling: move.unansweredCalls > 0 });

  await move.look();
  // A launcher that runs the bot with execSync has never answered.
  const isSeen = host
    .processes()
    .every(({ clock, isBot }) => move.states.has(clock) || !(isBot || clock.hasAnswered));
  if (!isSeen || move.states.size === 0 || move.work.length > 0 || firstGoalMs() === 0)
    return { skippedMs: 0 };

  const skipped = await move.holdingTimers<Skipped>(async () => {
    if (!(await settle())) return unsettled();
    // What looked like a sleep may turn out to be the time limit of a poll.
    let goalMs = (await move.renewPolls(settle)) ? firstGoalMs() : 0;
    while (move.passedMs < goalMs && host.heldCalls() === 0) {
      await move.step(goalMs);
      // What a timer has sent must be on record before anyone takes the time that has passed for silence.
      if (!(await settle())) return unsettled();
      if (move.hasCalled || !(await move.renewPolls(settle))) break;
      const wakeMs = move.passedMs + sleepInMs();
      if (move.passedMs >= goalMs && sleepInMs() <= NEXT_SLEEP_MS && wakeMs <= maxMs) goalMs = wakeMs;
    }
    return { skippedMs: move.passedMs };
  });
  // A timer that stood still with a poll may be overdue now, and what it sends belongs to this time too.
  if (move.passedMs > 0)
    await move
      .look()
      .then(() => delay(OVERDUE_MS))
      .then(settle);
  return skipped;
}
