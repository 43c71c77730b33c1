import { nameSecrets, SECRET_MARK } from '../core/secrets.ts';
import { escapePattern } from '../core/wording.ts';
import type { Activity, Exchange } from './exchange.ts';
import { LONG_QUIET_MS } from './pace.ts';

/** Messages that are closer together than this are parts of one answer. */
const LEAST_PERIOD_MS = 400;
/** An answer can have a few parts at an even pace, but hardly this many. */
const BEATS = 5;
const PERIOD_TOLERANCE = 0.15;
const MAX_PATTERNS = 5;
/** In a wording, the first stands for a name or a secret, and the second for a number. */
const [BLANK, NUMBER_BLANK] = ['\0', '\x01'];
const NUMBER = /-?\d[\d.,]*(?:e-?\d+)?/g;

export function wordingOf(text: string, userName: string): string {
  const [firstName = userName] = userName.split(' ');
  // A wording is saved as a pattern, in which a secret could no longer be found.
  return nameSecrets(text)
    .replace(new RegExp(SECRET_MARK, 'g'), BLANK)
    .replaceAll(userName, BLANK)
    .replaceAll(firstName, BLANK)
    .replace(NUMBER, NUMBER_BLANK);
}

const patternOf = (wording: string) =>
  `/^${escapePattern(wording).replaceAll(BLANK, '.+').replaceAll(NUMBER_BLANK, NUMBER.source)}$/`;

/**
 * Tells what a bot sends of its own accord, such as a greeting or a price every five seconds, from its answers.
 * It goes by the wire alone: such a message comes long after the answer, or again and again.
 */
export class UnpromptedMessages {
  /** How often each wording has come unprompted. */
  private readonly wordings = new Map<string, number>();
  /** The wordings with which first answers have begun. */
  private readonly answers = new Set<string>();
  /** By wording: what has come after an answer's first message, and passes for a part of it so far. */
  private readonly laterParts = new Map<string, Activity[]>();
  /** The bot sends on a schedule, and such messages cannot be known by their wording. */
  private isWordingUseless = false;
  /** Whether one has been seen to come again and again in a chat. */
  isOnSchedule = false;

  /** A bot that `hearsItself` may be answering its own messages, as slowly as it answers a user. */
  constructor(private readonly hearsItself: boolean) {}

  /** Patterns for those that keep coming, as a scenario's `ignore` takes them. */
  get patterns(): string[] {
    return [...this.wordings]
      .filter(([wording, count]) => count > 1 && !this.answers.has(wording))
      .toSorted((a, b) => b[1] - a[1])
      .slice(0, MAX_PATTERNS)
      .map(([wording]) => patternOf(wording));
  }

  mark(...activities: Activity[]): void {
    for (const activity of activities) {
      activity.isUnprompted = true;
      this.wordings.set(activity.wording, (this.wordings.get(activity.wording) ?? 0) + 1);
    }
  }

  /** Marks the activity if it is unprompted. `earlier` is what came in its chat since the bot was last given a cause. */
  judge(activity: Activity, exchange: Exchange, earlier: Activity[]): void {
    const { wording, at } = activity;
    const [isKnown, isAnswer] = [this.wordings.has(wording), this.answers.has(wording)];
    if (isKnown && !isAnswer) {
      // Those that were taken for the late part of an answer would make every wait as long as the period.
      this.mark(
        activity,
        ...(this.laterParts.get(wording) ?? []).filter(({ isUnprompted }) => !isUnprompted),
      );
      return void this.laterParts.delete(wording);
    }
    // Only to a new user is the first message sure to be an answer.
    if (!exchange.isAnswered) return void (exchange.isReturning || this.answers.add(wording));
    const last = earlier.at(-1);
    if (last && at - last.at > LONG_QUIET_MS) return this.mark(activity);
    if (!isAnswer && !this.laterParts.get(wording)?.push(activity)) this.laterParts.set(wording, [activity]);

    const leastPeriodMs = this.leastPeriodMs(exchange);
    if (exchange.hasBacklog || (last && !last.isUnprompted && at - last.at < leastPeriodMs)) return undefined;
    if (this.isWordingUseless && (isKnown || !isAnswer)) return this.mark(activity);

    const twin = earlier.slice(1).findLast((other) => other.wording === wording);
    const isRepeat = twin !== undefined && at - twin.at >= leastPeriodMs;
    const series = isRepeat ? [twin, activity] : [...earlier.slice(1).slice(1 - BEATS), activity];
    if (!isRepeat && !isRegular(series)) return undefined;
    this.isOnSchedule ||= activity.isNew;
    this.isWordingUseless ||= !isRepeat || isAnswer;
    return this.mark(...series);
  }

  private leastPeriodMs({ replies: [first], sentAt }: Exchange): number {
    return LEAST_PERIOD_MS + (this.hearsItself && first ? 1.5 * (first.at - sentAt) : 0);
  }
}

/** Edits are left out, since an answer that is streamed comes at an even pace too. */
function isRegular(series: Activity[]): boolean {
  if (series.length < BEATS || !series.every(({ isNew }) => isNew)) return false;
  const gaps = series.slice(1).map(({ at }, index) => at - series[index]!.at);
  return Math.max(...gaps) - Math.min(...gaps) <= PERIOD_TOLERANCE * Math.max(...gaps);
}
