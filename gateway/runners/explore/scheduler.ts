import { DRILL_IDS } from '../../config/drill-ids.ts';
import { Emitter } from '../../core/events.ts';
import { hasEffect } from '../../driver/symptoms.ts';
import { ADVICE } from '../check/advice.ts';
import { identityOf } from '../check/finding.ts';
import type { Labs } from '../check/lab.ts';
import { BotDeaf, BotExited, exitOutcome, Judged, type Outcome } from '../check/outcome.ts';
import type { Move } from './move.ts';
import { fatalLackIn, lackIn } from './lacks.ts';
import { Stage, type Charge, type Mode } from './stage.ts';
import { Tempo } from './tempo.ts';
import type { Trial } from './trial.ts';
import { Lost, Throttled, Walker } from './walker.ts';

/** How many users walk at once. It follows the bot's speed, since one that takes them in turn gains nothing by more. */
const WIDTH = { first: 8, least: 2, most: 32, waveMs: 1200 };
const MAX_KNOWN_IN_FAMILY = 2;

/** What a trial came to, and whom that is charged to. */
export type Result = Outcome & Charge;
type Ending = Result | 'clean' | 'lost' | 'again';

export interface Listener {
  /** Whether it would be reported, and so is worth a proof. */
  wants(result: Result): boolean;
  /** The stage's log holds the proof. */
  onFinding(result: Result, stage: Stage): Promise<void>;
  /** An exit that no single trial brings about. The stage's log holds all since its start. */
  onUnexplained(result: Result, stage: Stage, identity: string): Promise<void>;
  onTrial(trial: Trial, ending: Result | 'clean' | 'lost' | 'dropped', identity?: string): void;
}

interface Job {
  trial: Trial;
  /** Something went wrong with it among others, so it goes alone, and before all else. */
  isSuspect?: boolean;
  rank: number;
}

/**
 * Runs trials on copies of the bot. Many run at once on each copy. One that meets trouble there is run again alone,
 * and if the cause is new, once more on a new copy. Only that last run makes a finding.
 */
export class Scheduler {
  readonly tempo = new Tempo();
  /** A first message that the bot answers, by which a deaf one is known. */
  canary?: Move;
  /** How many copies may run. */
  copies = 1;
  /** How long the first copy took to start. */
  startMs = 0;
  private jobs: Job[] = [];
  private width = WIDTH.first;
  private busy = 0;
  private readonly idle: Stage[] = [];
  private readonly changes = new Emitter<void>();
  /** By cause: how telling its proof is. Lower is better. */
  private readonly proven = new Map<string, number>();
  private readonly knownInFamily = new Map<string, number>();

  constructor(
    private readonly labs: Labs,
    private readonly listener: Listener,
    /** When even a suspect is no longer looked into. */
    private readonly endsAt: () => number,
  ) {}

  get waiting(): Trial[] {
    return this.jobs.map(({ trial }) => trial);
  }

  add(...trials: Trial[]): void {
    this.jobs.push(...trials.map((trial) => ({ trial, rank: trial.rank })));
    this.changes.emit();
  }

  /** Runs until no trial is left, or until the time is up and no suspect is left. */
  async run(untilMs: number): Promise<void> {
    const failures: unknown[] = [];
    for (;;) {
      const batch = failures.length === 0 && this.busy < this.copies ? this.take(untilMs) : [];
      if (batch.length === 0 && this.busy === 0) break;
      if (batch.length === 0) {
        await this.changes.next();
        continue;
      }
      this.busy++;
      void this.runBatch(batch)
        .catch((error: unknown) => failures.push(error))
        .finally(() => (this.busy--, this.changes.emit()));
    }
    if (failures.length > 0) throw failures[0];
  }

  /** Stops the copies that are not in use. */
  async release(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((stage) => this.close(stage)));
  }

  private take(untilMs: number): Job[] {
    const now = Date.now();
    const isDropped = ({ trial }: Job) =>
      (this.knownInFamily.get(trial.family ?? '') ?? 0) >= MAX_KNOWN_IN_FAMILY;
    for (const job of this.jobs.filter(isDropped)) this.listener.onTrial(job.trial, 'dropped');
    this.jobs = this.jobs.filter((job) => !isDropped(job)).toSorted((a, b) => a.rank - b.rank);
    const due = this.jobs.filter(({ isSuspect }) => now < (isSuspect ? this.endsAt() : untilMs));
    const goesAlone = ({ isSuspect, trial }: Job) => isSuspect || trial.isExclusive || this.labs.isListed;
    const batch =
      due[0] && goesAlone(due[0]) ? [due[0]] : due.filter((job) => !goesAlone(job)).slice(0, this.width);
    this.jobs = this.jobs.filter((job) => !batch.includes(job));
    return batch;
  }

  private async runBatch(jobs: Job[]): Promise<void> {
    const [{ trial, isSuspect }] = jobs as [Job];
    const mode = isSuspect || trial.isExclusive || this.labs.isListed ? 'alone' : 'crowd';
    const stage = this.idle.pop() ?? (await this.open(mode));
    stage.mode = mode;
    await (mode === 'crowd' ? this.runCrowd(jobs, stage) : this.runAlone(trial, stage));
  }

  private async runCrowd(jobs: Job[], stage: Stage): Promise<void> {
    const endings = await Promise.all(jobs.map(({ trial }) => this.attempt(trial, stage)));
    const trouble = await this.vouch(stage);
    const isExit = (ending: Ending) => typeof ending === 'object' && ending.hasExited === true;
    const exit = [...endings, trouble ?? ('clean' as const)].find(isExit) as Result | undefined;
    if (exit) await this.listener.onUnexplained(exit, stage, this.identify(exit, stage));
    for (const [index, { trial }] of jobs.entries()) {
      const ending = endings[index]!;
      // What ended well before an exit is clear of it, unless the exit came after them all.
      if (ending === 'clean' && (!trouble || endings.some(isExit))) this.listener.onTrial(trial, ending);
      else if (ending === 'again') this.add(trial);
      else {
        const isKnown =
          typeof ending === 'object' && !ending.hasExited && this.proven.has(this.identify(ending, stage));
        this.jobs.push({ trial, isSuspect: !isKnown, rank: trial.rank - (isKnown ? 0 : 1000) });
        if (isKnown) this.jobs.at(-1)!.trial = { ...trial, isExclusive: true };
      }
    }
    if (jobs.length >= this.width || stage.waveMs > WIDTH.waveMs) {
      const fitting = Math.round((jobs.length * WIDTH.waveMs) / Math.max(stage.waveMs, 1));
      this.width = Math.min(Math.max(fitting, WIDTH.least), WIDTH.most);
    }
    await this.putAway(stage, trouble !== undefined);
  }

  private async runAlone(trial: Trial, stage: Stage): Promise<void> {
    const ending = await this.attemptAlone(trial, stage);
    if (ending === 'again') this.add(trial);
    const isFinding = typeof ending === 'object' && ending.verdict !== 'skipped';
    const identity = isFinding ? this.identify(ending, stage) : '';
    if (isFinding && ending.hasExited) await this.listener.onUnexplained(ending, stage, identity);
    await this.putAway(stage, trial.spoils || (typeof ending === 'object' && ending.reach === 'everyone'));
    if (ending === 'again') return;

    let result = ending;
    if (isFinding) {
      const score = scoreOf(ending, trial);
      const known = this.proven.get(identity);
      if (known !== undefined && trial.family)
        this.knownInFamily.set(trial.family, (this.knownInFamily.get(trial.family) ?? 0) + 1);
      if (score < (known ?? Infinity) && this.listener.wants(ending)) {
        this.proven.set(identity, score);
        const proof = await this.prove(trial);
        if (proof?.identity !== identity && known === undefined) this.proven.delete(identity);
        result = proof ?? 'lost';
      }
    }
    this.listener.onTrial(trial, result, identity);
    if (result !== 'clean') trial.onEnd?.(result === 'lost' ? result : (result.verdict as 'fail'));
  }

  /** Gives what a new copy showed. Then it looks for a part of the trial that shows the same. */
  private async prove(trial: Trial, wanted?: string): Promise<(Result & { identity: string }) | undefined> {
    if (!this.labs.canRunSideBySide) await this.release();
    const stage = await this.open('proof');
    let [result, identity]: [Result | undefined, string] = [undefined, ''];
    try {
      const ending = await this.attemptAlone(trial, stage);
      if (typeof ending !== 'object' || ending.verdict === 'skipped') return undefined;
      [result, identity] = [ending, this.identify(ending, stage)];
      if (identity !== (wanted ?? identity)) return undefined;
      await this.listener.onFinding(result, stage);
    } finally {
      await this.close(stage);
    }
    for (const part of trial.parts?.() ?? [])
      if (Date.now() > this.endsAt() || (await this.prove(part, identity))) break;
    return { ...result, identity };
  }

  private async attemptAlone(trial: Trial, stage: Stage): Promise<Ending> {
    const ending = await this.attempt(trial, stage);
    if (typeof ending === 'object' && ending.reach === 'everyone') return ending;
    // A webhook's error holds up what comes after it, which is that finding's own doing.
    if (typeof ending === 'object' && ending.reach === 'user' && stage.driver.monitor.queued > 0)
      return ending;
    const cut = stage.driver.log.bookmark();
    const trouble = await this.vouch(stage);
    if (!trouble || trouble.hasExited) cut();
    return trouble ?? ending;
  }

  private async attempt(trial: Trial, stage: Stage): Promise<Ending> {
    stage.charge = { drill: trial.drill === 'start' ? 'start' : 'actions', after: 'an ordinary message' };
    // What a used copy printed for earlier trials is no cause of this one.
    const output: string[] = [];
    const stop = stage.driver.events.subscribe((event) => event.type === 'output' && output.push(event.line));
    try {
      await trial.run(stage);
      return 'clean';
    } catch (error) {
      if (error instanceof Throttled) return 'again';
      if (error instanceof Lost || error instanceof BotDeaf) return 'lost';
      const outcome = error instanceof Judged ? error.outcome : this.exitOf(error, stage);
      return { ...(stage.mode !== 'proof' && { output }), ...outcome, ...stage.charge };
    } finally {
      stop();
    }
  }

  private exitOf(error: unknown, stage: Stage): Outcome {
    if (!(error instanceof BotExited)) throw error;
    const { wave, charge } = stage;
    const [exchange] = wave.exchanges.slice(-1);
    const lack = (exchange && lackIn(stage, { wave, exchange })) ?? fatalLackIn(error.problem.output);
    if (lack)
      return {
        verdict: 'skipped',
        reason: `After ${charge.after}, the bot exited. ${lack}`,
        isExcused: true,
        reach: 'everyone',
      };
    return { ...exitOutcome(charge.after, error), output: wave.output, advice: ADVICE.exit };
  }

  /** Has a new user write. Gives what is wrong if the bot has exited, or answers nobody. */
  private async vouch(stage: Stage): Promise<Result | undefined> {
    const { canary } = this;
    const charge = { ...stage.charge };
    const { output } = stage.wave;
    let as: string | undefined;
    try {
      if (stage.driver.monitor.faults.some(({ kind }) => kind !== 'withhold'))
        await stage.perform({ do: 'clear faults', kind: 'hold' });
      // A bot may drop one message and be sound otherwise.
      for (const seat of canary && !this.labs.isListed ? [1, 2] : []) {
        const walker = await Walker.open(stage, seat, { name: 'Bystander' });
        const { exchange } = await walker.do(canary!, { isOwed: true });
        if (hasEffect(exchange)) return undefined;
        as = walker.user.key;
      }
      if (as === undefined) return void (await stage.pause(0));
    } catch (error) {
      stage.charge = charge;
      if (error instanceof Lost) return undefined;
      return { ...this.exitOf(error, stage), output: [...output, ...stage.wave.output], ...charge };
    } finally {
      stage.charge = charge;
    }
    return {
      verdict: 'fail',
      reason: `After ${charge.after}, the bot was alive but deaf: the next two users got nothing.`,
      expectation: { do: 'expect', as, atLeast: 1 },
      fingerprint: 'deaf',
      reach: 'everyone',
      advice: ADVICE.deaf,
      output,
      ...charge,
    };
  }

  private identify(result: Result, { driver }: Stage): string {
    return identityOf(result.drill, result, driver.log, driver.options.workspaceFolder).identity;
  }

  private async open(mode: Mode): Promise<Stage> {
    const stage = new Stage(await this.labs.open(), this.tempo, mode);
    const startedAt = Date.now();
    await stage.start();
    this.startMs ||= Date.now() - startedAt;
    return stage;
  }

  private async putAway(stage: Stage, isSpoilt = false): Promise<void> {
    if (isSpoilt || stage.isWorn) await this.close(stage);
    else this.idle.push(stage);
  }

  private close({ driver }: Stage): Promise<void> {
    return this.labs.close(driver);
  }
}

/** A failure goes before a warning, an ordinary action before an odd one, and a short path before a long one. */
const scoreOf = ({ verdict, drill }: Result, { rank }: Trial) =>
  (verdict === 'fail' ? 0 : 1e6) +
  DRILL_IDS.indexOf(drill) * 1000 +
  (drill === 'actions' ? Math.floor(rank) : 0);
