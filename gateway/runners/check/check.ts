import type { DrillId } from '../../config/drill-ids.ts';
import type { BotConfig, Config } from '../../config/schema.ts';
import { fail, ThreadlabError, type Problem } from '../../core/errors.ts';
import type { Platform } from '../../core/model.ts';
import { openThrowaway, type ThrowawayOptions } from '../../driver/throwaway.ts';
import { plainProbe } from './answers.ts';
import { Cast } from './cast.ts';
import { BotFloods, runControl } from './control.ts';
import { DRILLS } from './drills/index.ts';
import { findingOf, type BotReference } from './finding.ts';
import { Habits } from './habits.ts';
import { BotDeaf, BotExited, type Outcome } from './outcome.ts';
import type { CheckEvent, DrillResult, Subject } from './report.ts';
import { attemptDrill, clearStage, type Attempt } from './run-drill.ts';
import { Stage } from './stage.ts';

export interface CheckOptions extends Omit<ThrowawayOptions, 'config'> {
  config: Config;
  bot: BotConfig;
  reference: BotReference;
  platform: Platform;
  only: readonly DrillId[];
  /** How long a first answer may take. */
  timeoutMs: number;
  debug?: { env: Record<string, string> };
  signal: AbortSignal;
  report(event: CheckEvent): void;
}

/** Takes one bot through the drills on one platform. A drill's later result replaces its earlier one. */
export async function checkBot(options: CheckOptions): Promise<void> {
  const { bot, platform, signal, debug, report } = options;
  const cast = new Cast(options.config, bot, platform);
  const gateway = await openThrowaway({
    ...options,
    config: { ...options.config, users: cast.users, bots: [bot] },
  });
  // A start or a graceful stop that is under way would make Ctrl-C wait.
  const kill = () => gateway.client('stopBot', { name: bot.name, signal: 'SIGKILL' }).catch(() => {});
  signal.addEventListener('abort', kill);
  const habits = new Habits(options.timeoutMs, debug !== undefined);
  const stage = new Stage({ gateway, bot, platform, cast, habits, signal, debug });
  try {
    await new Check(stage, options).run();
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof ThreadlabError)) throw error;
    report({
      type: 'not-judged',
      bot: bot.name,
      platform,
      problem: fitted(error.problem, options.reference),
    });
  } finally {
    signal.removeEventListener('abort', kill);
    await gateway.close();
  }
}

/** A bot that is given by its command has no config to set anything in. */
function fitted(problem: Problem, reference: BotReference): Problem {
  const [, name, value] = /"env": \{ "(\w+)": "([^"]+)"/.exec(problem.fix ?? '') ?? [];
  if (typeof reference === 'string' || !name) return problem;
  return { ...problem, fix: `${problem.fix} With no config: --env '${name}=${value}'.` };
}

class Check {
  private readonly subject: Subject;

  constructor(
    private readonly stage: Stage,
    private readonly options: CheckOptions,
  ) {
    this.subject = { bot: stage.bot.name, platform: stage.platform };
  }

  async run(): Promise<void> {
    const { stage, subject } = this;
    const { only, report } = this.options;
    // Silence is watched in the other drills, so it needs them all.
    const ids = (Object.keys(DRILLS) as DrillId[]).filter(
      (id) => only.includes(id) || only.includes('silence'),
    );
    report({ type: 'control-started', ...subject });
    if (stage.cast.size === 0)
      fail(
        'config_invalid',
        `"allow" lets none of the config’s users talk to ${subject.bot}.`,
        'Add one’s key to it.',
      );
    try {
      report({
        type: 'control-passed',
        ...subject,
        summary: await runControl(stage, () => clearStage(stage)),
      });
    } catch (error) {
      if (!(error instanceof BotFloods)) throw error;
      return this.onFlood(ids, error);
    }
    return this.runDrills(ids);
  }

  private async runDrills(ids: DrillId[]): Promise<void> {
    const { stage } = this;
    /** The last drill, if the bot met a refusal in it and may yet die of that. */
    let suspect: { id: DrillId; scene: Stage['scene'] } | undefined;
    let needsReset = false;
    for (const [index, id] of ids.entries()) {
      const obstacle = needsReset ? await this.reset() : undefined;
      if (obstacle) return this.skipAll(ids.slice(index), obstacle);
      if (this.options.only.includes(id)) this.options.report({ type: 'drill-started', ...this.subject, id });
      const [startedAt, { refusals }] = [Date.now(), stage.watch];
      let attempt = await attemptDrill(stage, DRILLS[id]);
      if (attempt.hasExited && suspect && stage.watch.refusals === refusals)
        attempt = await this.placeBlame(id, attempt, suspect);
      else if (attempt.mayBeChance && id !== 'silence') attempt = await this.repeat(id, attempt);
      // What is only a warning here must not come back as a failure of silence.
      if (attempt.verdict === 'warn' || stage.bot.expect[id] === 'accepted') stage.excuseScene();
      await this.conclude(id, attempt, startedAt);
      ({ needsReset } = attempt);
      if (needsReset || attempt.verdict !== 'skipped')
        suspect = !needsReset && stage.watch.refusals > refusals ? { id, scene: stage.scene } : undefined;
    }
    return undefined;
  }

  /** The second attempt stands, unless the bot cannot be brought back for one. */
  private async repeat(id: DrillId, first: Attempt): Promise<Attempt> {
    const { stage } = this;
    const { scene } = stage;
    if (!(await this.reset())) return attemptDrill(stage, DRILLS[id]);
    stage.scene = scene;
    return first;
  }

  /** Repeats a drill in which the bot exited. If it now survives, the exit was a late effect of the one before. */
  private async placeBlame(id: DrillId, first: Attempt, suspect: { id: DrillId; scene: Stage['scene'] }) {
    const { stage } = this;
    const second = await this.repeat(id, first);
    if (second.hasExited) return second;
    const { scene } = stage;
    stage.scene = suspect.scene;
    const verdict = DRILLS[suspect.id].exitIsWarning ? 'warn' : 'fail';
    const reason = 'The bot exited a moment after this drill, so nobody got answers.';
    await this.conclude(suspect.id, { ...first, verdict, reason }, Date.now());
    stage.scene = scene;
    return second;
  }

  /** Gives the reason if the bot cannot be brought back. */
  private async reset(): Promise<string | undefined> {
    const { stage } = this;
    await clearStage(stage);
    await stage.newScene();
    try {
      await stage.start();
      // What brought it down may be waiting in a queue of its own.
      await plainProbe(stage);
      return undefined;
    } catch (error) {
      this.options.signal.throwIfAborted();
      const since = 'Since an earlier failure, the bot';
      if (error instanceof BotExited) return `${since} goes down whenever it is started: ${error.message}`;
      if (error instanceof BotDeaf) return `${since} answers nobody, even after a restart.`;
      throw error;
    }
  }

  private async onFlood(ids: DrillId[], { outcome }: BotFloods): Promise<void> {
    const { stage } = this;
    await stage.client('stopBot', { name: stage.bot.name, signal: 'SIGKILL' });
    if (!this.options.only.includes('self-echo'))
      fail('bot_failed', outcome.reason, DRILLS['self-echo'].advice(stage).cure);
    await this.conclude('self-echo', outcome, stage.scene.startedAt);
    await this.skipAll(
      ids.filter((id) => id !== 'self-echo'),
      'The bot never stops sending: see self-echo.',
    );
  }

  private async skipAll(ids: DrillId[], reason: string): Promise<void> {
    for (const id of ids) await this.conclude(id, { verdict: 'skipped', reason }, Date.now());
  }

  private async conclude(id: DrillId, outcome: Outcome, startedAt: number): Promise<void> {
    const { stage, options } = this;
    options.signal.throwIfAborted();
    if (!options.only.includes(id)) return;
    const result: DrillResult = {
      id,
      ...this.subject,
      verdict: outcome.verdict,
      reason: outcome.reason,
      durationMs: Date.now() - startedAt,
    };
    if (outcome.verdict === 'fail' || outcome.verdict === 'warn') {
      const expected = stage.bot.expect[id];
      if (expected) result.verdict = expected === 'required' ? 'fail' : 'warn';
      result.finding = await findingOf(stage, id, outcome, options.reference);
    }
    options.report({ type: 'drill-ended', result });
  }
}
