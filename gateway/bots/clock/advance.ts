import prettyMs from 'pretty-ms';
import { refuse } from '../../core/errors.ts';
import { Move, type MoveHost } from './move.ts';

const MAX_TIMERS = 1_000_000;
const MAX_REAL_MS = 120_000;
/** A bot that takes longer stands at a breakpoint or is frozen. Its clock then jumps. */
const FIRST_ANSWER_MS = 3000;
/** How long one piece of work keeps the clock standing. */
const PATIENCE_MS = 10_000;

export interface Advance {
  durationMs: number;
  /** The names of the work that is not waited for. It gains what turns out never to end. */
  endlessWork: Set<string>;
  isDebugging: boolean;
  /** Lets time pass without the bots' clocks. */
  passWithoutBots(durationMs: number): void;
}

/** Fires all the timers of running bots that come due in that time. */
export async function fireTimers(host: MoveHost, advance: Advance): Promise<void> {
  const { durationMs, endlessWork: ignored } = advance;
  const [startedAt, maxRealMs] = [Date.now(), advance.isDebugging ? Infinity : MAX_REAL_MS];
  const move = new Move(host, {
    ignored,
    background: [],
    firstAnswerMs: FIRST_ANSWER_MS,
    answerMs: maxRealMs,
  });
  const settle = () => move.settleOrIgnore(PATIENCE_MS);

  await move.holdingTimers(async () => {
    await move.look();
    for (const { work } of move.states.values())
      for (const { kind, name } of work) if (kind === 'loop') ignored.add(name);
    while ((await settle()) && move.passedMs < durationMs) {
      if (move.fired > MAX_TIMERS || Date.now() - startedAt > maxRealMs) return;
      await move.renewPolls(settle);
      await move.step(durationMs);
    }
  });
  if (move.passedMs >= durationMs) return;

  // The chat already says how much time has passed.
  advance.passWithoutBots(durationMs - move.passedMs);
  const limit =
    move.fired > MAX_TIMERS
      ? `fires at most ${MAX_TIMERS.toLocaleString('en')} timers`
      : `may take ${prettyMs(MAX_REAL_MS, { verbose: true })} of real time`;
  refuse(
    `One advance ${limit}, so the bot’s clock moved by only ${prettyMs(move.passedMs)} of ${prettyMs(durationMs)}. The rest passed without it.`,
    'Advance by less, or stop the bot first, or leave its clock alone with "botClock": false.',
  );
}
