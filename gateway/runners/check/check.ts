import prettyMs from 'pretty-ms';
import type { DrillId } from '../../config/drill-ids.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import type { BotConfig, Config } from '../../config/schema.ts';
import { fail, ThreadlabError, type Problem } from '../../core/errors.ts';
import type { Platform } from '../../core/model.ts';
import { Driver } from '../../driver/driver.ts';
import type { ThrowawayOptions } from '../../driver/throwaway.ts';
import { plainProbe } from './answers.ts';
import { Testers } from './testers.ts';
import { BotFloods, runControl } from './control.ts';
import { SHOWN_LENGTH } from './drill.ts';
import { DRILLS } from './drills/index.ts';
import { adviceFor, findingOf, type BotReference } from './finding.ts';
import { describeRefused, excuseMissed, withMissed } from './missed-hosts.ts';
import { BotDeaf, BotExited, type Outcome } from './outcome.ts';
import type { CheckEvent, DrillResult, Subject } from './report.ts';
import { attemptDrill, clearBot, type Attempt } from './run-drill.ts';
import { Session, type Log } from './session.ts';

/** As a multiple of the time that a first answer may take, within bounds. */
const LONGEST_CHECK = { timeouts: 60, leastMs: 10 * 60_000, mostMs: 24 * 3_600_000 };

export interface CheckOptions extends Omit<ThrowawayOptions, 'config'> {
  config: Config;
  bot: BotConfig;
  reference: BotReference;
  platform: Platform;
  only: readonly DrillId[];
  /** How long a first answer may take. */
  timeoutMs: number;
  /** How long the whole check may take. By default it follows from the timeout. */
  limitMs?: number;
  debug?: { env: Record<string, string> };
  signal: AbortSignal;
  report(event: CheckEvent): void;
}

/** Takes one bot through the drills on one platform. A drill's later result replaces its earlier one. */
export async function checkBot(options: CheckOptions): Promise<void> {
  const { bot, platform, signal, report } = options;
  const testers = new Testers(options.config, bot, platform);
  const { timeouts, leastMs, mostMs } = LONGEST_CHECK;
  const { limitMs = Math.min(Math.max(timeouts * options.timeoutMs, leastMs), mostMs) } = options;
  const overtime = new AbortController();
  const driver = await Driver.open({
    ...options,
    config: { ...options.config, users: testers.users, bots: [bot] },
    folder: options.workspaceFolder,
    longestAnswerMs: options.timeoutMs,
    timeline: { by: 'userName', maxTextLength: SHOWN_LENGTH },
    signal: AbortSignal.any([signal, overtime.signal]),
  });
  const refused = new Set<string>();
  driver.events.subscribe((event) => event.type === 'connection-refused' && refused.add(event.host));
  const timer = setTimeout(() => overtime.abort(tookTooLong(bot.name, limitMs)), limitMs);
  // A start or a graceful stop that is under way would make Ctrl-C wait.
  const kill = () => driver.client('stopBot', { name: bot.name, signal: 'SIGKILL' }).catch(() => {});
  signal.addEventListener('abort', kill);
  try {
    await new Check(new Session(driver, testers), options).run();
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof ThreadlabError)) throw error;
    report({
      type: 'not-judged',
      bot: bot.name,
      platform,
      problem: fitted(withMissed(error.problem, driver.monitor.missed), options.reference),
    });
  } finally {
    signal.removeEventListener('abort', kill);
    clearTimeout(timer);
    for (const [reason, { method }] of driver.notSimulated)
      report({ type: 'not-simulated', bot: bot.name, platform, method, reason });
    if (refused.size > 0)
      report({ type: 'not-allowed', bot: bot.name, platform, ...describeRefused([...refused]) });
    await driver.close();
  }
}

const tookTooLong = (bot: string, limitMs: number) =>
  new ThreadlabError({
    code: 'bot_failed',
    message: `The check of ${bot} was stopped after ${prettyMs(limitMs, { verbose: true })}, with drills left to run.`,
    fix: 'Run fewer with --only, or raise --timeout.',
  });

/** The options that do for a bot with no config what each setting does. */
const AS_OPTIONS: [setting: string, option: string][] = [
  [`raise "startTimeout" in ${CONFIG_FILE}`, 'raise --timeout'],
  [`"command" in ${CONFIG_FILE}.`, 'the command, as in "threadlab check -- node bot.js".'],
  [`"command" in ${CONFIG_FILE} runs`, 'the command runs'],
  [`in "env" in ${CONFIG_FILE}`, 'with --env NAME=value'],
  [
    `in the terminal or the editor, or list its answers under "input" in ${CONFIG_FILE}`,
    `in a terminal, or give its answers with --input LINE, or under "input" in a ${CONFIG_FILE}`,
  ],
  [`"probe" in ${CONFIG_FILE} (or --probe)`, '--probe'],
];

/** Advice to edit a config is of no use to someone who has none. */
export function fitted(problem: Problem, reference: BotReference): Problem {
  const options = typeof reference === 'string' ? AS_OPTIONS.slice(0, 1) : AS_OPTIONS;
  const fix = options.reduce((text, [setting, option]) => text.replace(setting, option), problem.fix);
  return { ...problem, fix };
}

class Check {
  private readonly subject: Subject;

  constructor(
    private readonly session: Session,
    private readonly options: CheckOptions,
  ) {
    this.subject = { bot: session.bot.name, platform: session.platform.id };
  }

  async run(): Promise<void> {
    const { session, subject } = this;
    const { only, report } = this.options;
    // Silence is watched in the other drills, so it needs them all.
    const ids = (Object.keys(DRILLS) as DrillId[]).filter(
      (id) => only.includes(id) || only.includes('silence'),
    );
    report({ type: 'control-started', ...subject });
    if (session.testers.size === 0)
      fail(
        'config_invalid',
        `"allow" lets none of the config’s users talk to ${subject.bot}.`,
        'Add one’s key to it.',
      );
    try {
      report({
        type: 'control-passed',
        ...subject,
        summary: await runControl(session, () => clearBot(session)),
      });
    } catch (error) {
      if (!(error instanceof BotFloods)) throw error;
      return this.onFlood(ids, error);
    }
    return this.runDrills(ids);
  }

  private async runDrills(ids: DrillId[]): Promise<void> {
    const { session } = this;
    const { monitor } = session.driver;
    /** The last drill, if the bot met a refusal in it and may yet die of that. */
    let suspect: { id: DrillId; log: Log } | undefined;
    let needsReset = false;
    for (const [index, id] of ids.entries()) {
      const obstacle = needsReset ? await this.reset() : undefined;
      if (obstacle) return this.skipAll(ids.slice(index), obstacle);
      if (this.options.only.includes(id)) this.options.report({ type: 'drill-started', ...this.subject, id });
      const [startedAt, { refusals }] = [Date.now(), monitor];
      let attempt = await attemptDrill(session, DRILLS[id]);
      if (attempt.hasExited && suspect && monitor.refusals === refusals)
        attempt = await this.placeBlame(id, attempt, suspect);
      else if (attempt.mayBeChance && id !== 'silence') attempt = await this.repeat(id, attempt);
      // Silence is judged on what all the drills saw.
      attempt = excuseMissed(attempt, monitor.missed, id === 'silence' ? 0 : startedAt);
      // What is only a warning here must not come back as a failure of silence.
      if (attempt.verdict === 'warn' || session.bot.expect[id] === 'accepted') session.excuseAll();
      await this.conclude(id, attempt, startedAt);
      ({ needsReset } = attempt);
      if (needsReset || attempt.verdict !== 'skipped')
        suspect = !needsReset && monitor.refusals > refusals ? { id, log: session.log } : undefined;
    }
    return undefined;
  }

  /** The second attempt stands, unless the bot cannot be brought back for one. */
  private async repeat(id: DrillId, first: Attempt): Promise<Attempt> {
    const { session } = this;
    const { log } = session;
    if (!(await this.reset())) return attemptDrill(session, DRILLS[id]);
    session.log = log;
    return first;
  }

  /** Repeats a drill in which the bot exited. If it now survives, the exit was a late effect of the one before. */
  private async placeBlame(id: DrillId, first: Attempt, suspect: { id: DrillId; log: Log }) {
    const { session } = this;
    const second = await this.repeat(id, first);
    if (second.hasExited) return second;
    const { log } = session;
    session.log = suspect.log;
    const verdict = DRILLS[suspect.id].exitIsWarning ? 'warn' : 'fail';
    const reason = 'The bot exited a moment after this drill, so nobody got answers.';
    const late = excuseMissed(
      { ...first, verdict, reason },
      session.driver.monitor.missed,
      suspect.log.startedAt,
    );
    await this.conclude(suspect.id, late, Date.now());
    session.log = log;
    return second;
  }

  /** Gives the reason if the bot cannot be brought back. */
  private async reset(): Promise<string | undefined> {
    const { session } = this;
    await clearBot(session);
    await session.newLog();
    try {
      await session.perform({ do: 'start' });
      // What brought it down may be waiting in a queue of its own.
      await plainProbe(session);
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
    const { session } = this;
    await clearBot(session);
    if (!this.options.only.includes('self-echo'))
      fail('bot_failed', outcome.reason, adviceFor(session, 'self-echo').cure);
    await this.conclude('self-echo', outcome, session.log.startedAt);
    await this.skipAll(
      ids.filter((id) => id !== 'self-echo'),
      'The bot never stops sending: see self-echo.',
    );
  }

  private async skipAll(ids: DrillId[], reason: string): Promise<void> {
    for (const id of ids) await this.conclude(id, { verdict: 'skipped', reason }, Date.now());
  }

  private async conclude(id: DrillId, outcome: Outcome, startedAt: number): Promise<void> {
    const { session, options } = this;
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
      const expected = session.bot.expect[id];
      if (expected && !outcome.isExcused) result.verdict = expected === 'required' ? 'fail' : 'warn';
      result.finding = await findingOf(session, id, outcome, options.reference);
    }
    options.report({ type: 'drill-ended', result });
  }
}
