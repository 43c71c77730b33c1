import type { Exchange } from '../../driver/exchange.ts';
import { LEAST_PAUSE_MS } from '../../driver/pace.ts';

const MAX_SAMPLES = 200;
/** A longer silence is not waited out among other users. Whoever meets one goes again alone. */
const LONGEST_MS = { answer: 5000, gap: 3000 };

/** How long a bot that cannot be seen into pauses. The samples stay live, so an answer that came late still counts. */
export class Tempo {
  /** How long a user waits before acting again. It is 0 until the bot turns out to throttle them. */
  thinkMs = 0;
  /** Absent until a silence has been tried again after a pause. */
  mayThrottle?: boolean;
  hasSeenAnswer = false;
  private readonly samples: { exchange: Exchange; closedAt: number }[] = [];

  learn(exchange: Exchange): void {
    this.hasSeenAnswer ||= exchange.isAnswered;
    if (this.samples.push({ exchange, closedAt: Date.now() }) > MAX_SAMPLES) this.samples.shift();
  }

  /** After this much quiet, an answer that has begun is over. */
  get pauseMs(): number {
    const gaps = this.samples.flatMap(({ exchange: { activity }, closedAt }) =>
      activity.slice(1).map(({ at, pauseMs }, index) => (at > closedAt ? at - activity[index]!.at : pauseMs)),
    );
    return LEAST_PAUSE_MS + 1.5 * Math.max(0, ...gaps.filter((ms) => ms <= LONGEST_MS.gap));
  }

  /** After this much, no answer is likely to begin. */
  get lullMs(): number {
    const waits = this.samples.flatMap(({ exchange: { activity, sentAt }, closedAt }) =>
      activity.slice(0, 1).map(({ at, pauseMs }) => (at > closedAt ? at - sentAt : pauseMs)),
    );
    return Math.max(this.pauseMs, 250 + 1.5 * Math.min(Math.max(0, ...waits), LONGEST_MS.answer));
  }

  /** After this much, an answer is overdue. */
  get patienceMs(): number {
    return 1500 + 2 * this.lullMs;
  }
}
