import type { Exchange, Reply } from './exchange.ts';

const WARM_UP_MS = 300;
export const LEAST_PAUSE_MS = 60;
export const LEAST_QUIET_MS = 500;
/** For a bot that has not answered yet, and may be one that asks a model. */
const FIRST_QUIET_MS = 3000;
/** After this much silence, a bot that cannot be seen into has finished. */
export const LONG_QUIET_MS = 10_000;
const MAX_SAMPLES = 100;

export type Times = 'once' | 'twice' | 'unclear';

/** What a later run sends is no part of an undisturbed answer. */
const partsOf = ({ replies, run }: Exchange) => replies.filter((reply) => reply.run === run);
const timesOf = ({ activity, run }: Exchange) =>
  activity.filter((act) => act.run === run).map(({ at }) => at);

/**
 * How fast the bot answers when nothing is done to it, and in how many messages. Every wait comes from here. The
 * samples stay live, so a part that comes late still counts.
 */
export class Pace {
  readonly samples: Exchange[] = [];
  /** Other texts than the probe. Many bots answer a command at once, and the rest through a model. */
  readonly chatter: Exchange[] = [];
  /** Some such text had all the time that a model needs, and got no answer. */
  ignoresChatter = false;

  /** `timeoutMs` is how long a first answer may take. A bot at a breakpoint teaches nothing about its speed. */
  constructor(
    readonly timeoutMs: number,
    private readonly isDebugged: boolean,
  ) {}

  learn(...exchanges: Exchange[]): void {
    this.samples.push(...exchanges);
    this.samples.splice(0, this.samples.length - MAX_SAMPLES);
  }

  /** A silence that is longer than any pause which it has made, before an answer or within one. */
  get quietMs(): number {
    if (!this.samples.some(({ isAnswered }) => isAnswered)) return FIRST_QUIET_MS;
    const longestMs = this.longest(({ activity }) => activity.map(({ pauseMs }) => pauseMs));
    return Math.min(Math.max(LEAST_QUIET_MS, 1.5 * longestMs), LONG_QUIET_MS);
  }

  /** From a probe to the last sign of its answer. The very first is forgiven a little, since its code was cold. */
  get slowestMs(): number {
    const warmUpOf = (sample: Exchange) => (sample === this.samples[0] && this.samples[1] ? WARM_UP_MS : 0);
    return this.longest((sample) => [(timesOf(sample).at(-1) ?? 0) - sample.sentAt - warmUpOf(sample)]);
  }

  /** Like `slowestMs`, for any text. */
  get chatterMs(): number {
    const tookMs = (exchange: Exchange) => [(timesOf(exchange).at(-1) ?? 0) - exchange.sentAt];
    return Math.max(this.slowestMs, this.longest(tookMs, this.chatter));
  }

  /** The longest pause inside an answer. */
  get gapMs(): number {
    return this.longest((sample) => timesOf(sample).map((at, index, all) => at - (all[index - 1] ?? at)));
  }

  /** After this much quiet, an answer is over. */
  get pauseMs(): number {
    return LEAST_PAUSE_MS + 1.5 * this.gapMs;
  }

  /** It has as many sends and edits as every answer to that text has had, so no pause needs waiting out. */
  isWhole({ text, activity }: Exchange): boolean {
    const isAlike = (sample: Exchange) => sample.text === text && timesOf(sample).length === activity.length;
    return this.samples.length >= 3 && this.samples.every(isAlike);
  }

  /** Within this, any other answer that the bot is working on has shown. */
  get lullMs(): number {
    return 300 + 1.2 * this.slowestMs;
  }

  /** After this, an answer is overdue. */
  get patienceMs(): number {
    return 1500 + 3 * this.slowestMs;
  }

  /** After this, the bot is deaf. It leaves room for a backlog that is answered one by one. */
  get deadlineMs(): number {
    return Math.max(this.timeoutMs / 3, 10 * this.chatterMs);
  }

  get answersAgain(): boolean {
    return this.samples.some((sample) => sample.isReturning && sample.isAnswered);
  }

  /** The fewest and the most messages in an answer, to a new or to a returning user. */
  parts(isReturning: boolean): { least: number; most: number } {
    const answered = this.samples.filter((sample) => partsOf(sample).length > 0);
    const alike = answered.filter((sample) => sample.isReturning === isReturning);
    const counts = (alike.length > 0 ? alike : answered).map((sample) => partsOf(sample).length);
    return counts.length > 0
      ? { least: Math.min(...counts), most: Math.max(...counts) }
      : { least: 1, most: 1 };
  }

  /** How often an exchange that has an answer was answered. */
  timesAnswered({ replies, isReturning }: Exchange): Times {
    const { least, most } = this.parts(isReturning);
    const count = this.withoutAsides(replies).length;
    if (count < least + this.parts(true).least) return 'once';
    // A restart may have made it greet a known user like a new one.
    if (count <= this.parts(false).most) return 'unclear';
    // A bot whose answers vary in length may simply have given its longest yet.
    return count > (least === most ? most : 1.5 * most) ? 'twice' : 'unclear';
  }

  /** If the bot always says the same, then anything else, such as "Sorry, I was away", is no answer. */
  private withoutAsides(replies: Reply[]): Reply[] {
    const wordings = (sample: Exchange) => partsOf(sample).map(({ wording }) => wording);
    const isSteady = [true, false].every((isReturning) => {
      const alike = this.samples.filter((sample) => sample.isReturning === isReturning);
      return new Set(alike.map((sample) => wordings(sample).join('\n'))).size <= 1;
    });
    const known = new Set(this.samples.flatMap(wordings));
    const familiar = replies.filter(({ wording }) => known.has(wording));
    return isSteady && familiar.length > 0 ? familiar : replies;
  }

  private longest(durationsOf: (sample: Exchange) => number[], among = this.samples): number {
    const longest = among.flatMap(durationsOf).reduce((a, b) => Math.max(a, b), 0);
    return Math.min(longest, this.isDebugged ? 1000 : this.timeoutMs);
  }
}
