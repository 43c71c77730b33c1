import type { DrillId, ProbeDrillId } from '../../config/drill-ids.ts';
import { fail } from '../../core/errors.ts';
import { plainProbe } from './answers.ts';
import { BotFloods, runControl } from './control.ts';
import type { Drill } from './drill.ts';
import { DRILLS } from './drills/index.ts';
import type { Log } from './finding.ts';
import type { Labs } from './lab.ts';
import { excuseMissed } from './missed-hosts.ts';
import { BotDeaf, BotExited, MessageDropped, type Outcome } from './outcome.ts';
import type { CheckEvent } from './report.ts';
import { attemptDrill, clearBot, withoutFault, type Attempt } from './run-drill.ts';
import { Session } from './session.ts';
import type { Verdicts } from './verdicts.ts';

/** One more copy of the bot is started for every so many drills. */
const DRILLS_PER_COPY = 5;

interface Options {
  only: readonly DrillId[];
  probe: string;
  /** How many copies may run. */
  copies: number;
  report(event: CheckEvent): void;
}

/** Runs the drills that send the probe. The first copy shows how the bot answers, and then the copies share the drills. */
export async function runProbeDrills(labs: Labs, verdicts: Verdicts, options: Options): Promise<void> {
  const { only, report } = options;
  // Silence is watched in the other drills, so it needs them all.
  const isWanted = (id: ProbeDrillId) => only.includes(id) || only.includes('silence');
  // Without a written dialogue, these are tried on the dialogues that are found.
  const lacksDialogue = (id: ProbeDrillId) =>
    (id === 'memory' || id === 'identity') && !labs.options.bot.memory;
  const wanted = (Object.keys(DRILLS) as ProbeDrillId[]).filter((id) => isWanted(id) && !lacksDialogue(id));
  if (wanted.length === 0) return;
  const waiting = wanted.filter((id) => id !== 'silence');
  const first = new Session(await labs.open());
  first.probeText = options.probe;
  const laneOf = (session: Session) => new Lane(session, verdicts, options);
  try {
    report({
      type: 'control-passed',
      ...verdicts.subject,
      summary: await runControl(first, () => clearBot(first)),
    });
  } catch (error) {
    if (!(error instanceof BotFloods)) throw error;
    await laneOf(first).onFlood(wanted, error);
    return labs.close(first.driver);
  }
  const others = Math.min(options.copies, Math.ceil(waiting.length / DRILLS_PER_COPY)) - 1;
  async function runOn(session: Session): Promise<void> {
    await laneOf(session).run(waiting, session !== first);
    await labs.close(session.driver);
  }
  const { probeText, statusTrouble, driver } = first;
  const another = async () =>
    runOn(Object.assign(new Session(await labs.open(driver)), { probeText, statusTrouble }));
  await Promise.all([runOn(first), ...Array.from({ length: others }, another)]);
}

/** One copy of the bot, which takes drills until none is left. */
class Lane {
  /** The last drill, if the bot met a refusal in it and may yet die of that. */
  private suspect?: { id: ProbeDrillId; log: Log };

  constructor(
    private readonly session: Session,
    private readonly verdicts: Verdicts,
    private readonly options: Options,
  ) {}

  async run(waiting: ProbeDrillId[], isStopped: boolean): Promise<void> {
    let needsReset = isStopped;
    const last: ProbeDrillId[] = this.options.only.includes('silence') ? ['silence'] : [];
    while (waiting.length + last.length > 0) {
      const obstacle = needsReset ? await this.reset() : undefined;
      if (obstacle) return this.skipAll([...waiting.splice(0), ...last], obstacle);
      const id = waiting.shift() ?? last.shift();
      if (id) needsReset = await this.runDrill(id);
    }
    return undefined;
  }

  async onFlood(ids: ProbeDrillId[], { outcome }: BotFloods): Promise<void> {
    const { session } = this;
    await clearBot(session);
    const { cure } = { ...DRILLS['self-echo'].advice, ...session.platform.advice['self-echo'] };
    if (!this.options.only.includes('self-echo')) fail('bot_failed', outcome.reason, cure);
    await this.conclude('self-echo', outcome, session.log.startedAt);
    this.skipAll(
      ids.filter((id) => id !== 'self-echo'),
      'The bot never stops sending: see self-echo.',
    );
  }

  /** Says whether the bot needs a new start. */
  private async runDrill(id: ProbeDrillId): Promise<boolean> {
    const { session, suspect } = this;
    const { monitor } = session.driver;
    if (this.options.only.includes(id))
      this.options.report({ type: 'drill-started', ...this.verdicts.subject, id });
    const [startedAt, { refusals }] = [Date.now(), monitor];
    let attempt = await attemptDrill(session, DRILLS[id]);
    if (attempt.hasExited && suspect && monitor.refusals === refusals)
      attempt = await this.placeBlame(id, attempt, suspect);
    else if (attempt.mayBeChance && id !== 'silence') attempt = await this.secondOpinion(id, attempt);
    if (attempt.hasExited || attempt.isDeaf) attempt = await this.clearOfSteps(id, attempt);
    // Silence is judged on what all the drills saw.
    attempt = excuseMissed(attempt, monitor.missed, {
      startedAt: id === 'silence' ? 0 : startedAt,
      output: session.log.output,
    });
    // What is only a warning here must not come back as a failure of silence.
    if (attempt.verdict === 'warn' || session.bot.expect[id] === 'accepted') session.excuseAll();
    await this.conclude(id, attempt, startedAt);
    const { needsReset } = attempt;
    if (needsReset || attempt.verdict !== 'skipped')
      this.suspect = !needsReset && monitor.refusals > refusals ? { id, log: session.log } : undefined;
    return needsReset;
  }

  /** Gives nothing if the bot cannot be brought back for another attempt. */
  private async repeat(drill: Drill): Promise<Attempt | undefined> {
    const { session } = this;
    const { log } = session;
    if (!(await this.reset())) return attemptDrill(session, drill);
    session.log = log;
    return undefined;
  }

  /** A probe that is dropped in one attempt, and not in the next, is no finding of that drill's. */
  private async secondOpinion(id: ProbeDrillId, first: Attempt): Promise<Attempt> {
    const { session } = this;
    const { log } = session;
    const second = (await this.repeat(DRILLS[id])) ?? first;
    if (!first.hasDropped || second === first) return second;
    if (second.hasDropped && !(await this.repeat(withoutFault(session, DRILLS[id])))?.hasDropped)
      return second;
    const latest = session.log;
    session.log = log;
    const reason = first.reason.replace(
      /^After .*?, (?=(Tester|Bystander))/,
      'Now and then the bot drops a message: ',
    );
    await this.conclude('silence', { ...first, reason, fingerprint: 'drops', advice: DROPS }, log.startedAt);
    session.log = latest;
    return second.hasDropped
      ? { ...second, verdict: 'skipped', reason: 'The bot drops messages: see silence.' }
      : second;
  }

  /** Before an exit is charged to a drill, its messages are sent without its fault. */
  private async clearOfSteps(id: ProbeDrillId, attempt: Attempt): Promise<Attempt> {
    const { session } = this;
    const { log, probeText } = session;
    // The probe alone has been seen to do no harm.
    if (log.steps.every((step) => step.do !== 'say' || (step.text ?? probeText) === probeText))
      return attempt;
    const drill = withoutFault(session, DRILLS[id]);
    const plain = await this.repeat(drill);
    if (!plain?.hasExited && !plain?.isDeaf) {
      session.log = log;
      return attempt;
    }
    await this.verdicts.find(
      'actions',
      excuseMissed(plain, session.driver.monitor.missed, {
        startedAt: log.startedAt,
        output: session.log.output,
      }),
      session.scene,
      drill.advice,
    );
    return {
      verdict: 'skipped',
      reason: 'Its messages bring the bot down by themselves: see actions.',
      needsReset: true,
    };
  }

  /** Repeats a drill in which the bot exited. If it now survives, the exit was a late effect of the one before. */
  private async placeBlame(id: ProbeDrillId, first: Attempt, suspect: { id: ProbeDrillId; log: Log }) {
    const { session } = this;
    const { output } = session.log;
    const second = (await this.repeat(DRILLS[id])) ?? first;
    if (second.hasExited) return second;
    const { log } = session;
    session.log = suspect.log;
    const verdict = DRILLS[suspect.id].exitIsWarning ? 'warn' : 'fail';
    const reason = 'The bot exited a moment after this drill, so nobody got answers.';
    const late = excuseMissed(
      { ...first, verdict, reason, output },
      session.driver.monitor.missed,
      suspect.log,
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
      session.driver.options.signal?.throwIfAborted();
      const since = 'Since an earlier failure, the bot';
      if (error instanceof MessageDropped) return undefined;
      if (error instanceof BotExited) return `${since} goes down whenever it is started: ${error.message}`;
      if (error instanceof BotDeaf) return `${since} answers nobody, even after a restart.`;
      throw error;
    }
  }

  private skipAll(ids: ProbeDrillId[], reason: string): void {
    for (const id of ids) this.verdicts.tell(id, { verdict: 'skipped', reason });
  }

  private async conclude(id: ProbeDrillId, outcome: Outcome, startedAt: number): Promise<void> {
    const durationMs = Date.now() - startedAt;
    const { advice, reach } = DRILLS[id];
    if (outcome.verdict === 'pass' || outcome.verdict === 'skipped')
      this.verdicts.tell(id, outcome, durationMs);
    else if (this.options.only.includes(id))
      await this.verdicts.find(id, outcome, this.session.scene, { ...advice, reach }, { durationMs });
  }
}

const DROPS = {
  cause: 'The bot loses single messages: to a shared lock or limit, or to an error that is swallowed.',
  cure: 'Queue messages by chat instead of dropping them, and end every turn with an answer or an apology.',
};
