import prettyMs from 'pretty-ms';
import { PROBE_DRILL_IDS, type DrillId } from '../../config/drill-ids.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import { fail, ThreadlabError, type Problem } from '../../core/errors.ts';
import { hasMetAnotherRun } from '../../driver/side-by-side.ts';
import { Explorer } from '../explore/explorer.ts';
import type { BotReference } from './finding.ts';
import { Labs, type LabOptions } from './lab.ts';
import { describeRefused, withMissed } from './missed-hosts.ts';
import { BotExited } from './outcome.ts';
import { runProbeDrills } from './probe-drills.ts';
import type { CheckEvent } from './report.ts';
import { Verdicts } from './verdicts.ts';

/** As a multiple of the time that a first answer may take, within bounds. */
const LONGEST_CHECK = { timeouts: 60, leastMs: 10 * 60_000, mostMs: 24 * 3_600_000 };
const DEFAULT_BUDGET_MS = 45_000;
/** The drills mostly wait, so there are more copies than processors. A bot that is slow to start gets fewer. */
const COPIES = { usual: 3, whenHeavy: 2, heavyStartMs: 2500 };

export interface CheckOptions extends LabOptions {
  reference: BotReference;
  only: readonly DrillId[];
  /** How long it may go on exploring. */
  budgetMs?: number;
  /** How long the whole check may take. By default it follows from the timeout and the budget. */
  limitMs?: number;
  report(event: CheckEvent): void;
}

/** Explores one bot on one platform, and takes it through the drills. */
export async function checkBot(options: CheckOptions): Promise<void> {
  const { signal, report, budgetMs = DEFAULT_BUDGET_MS } = options;
  const subject = { bot: options.bot.name, platform: options.platform };
  const { timeouts, leastMs, mostMs } = LONGEST_CHECK;
  const { limitMs = Math.min(Math.max(timeouts * options.timeoutMs, leastMs) + 2 * budgetMs, mostMs) } =
    options;
  const ending = new AbortController();
  const labs = new Labs({ ...options, signal: AbortSignal.any([signal, ending.signal]) });
  const verdicts = new Verdicts(subject, options);
  const timer = setTimeout(() => ending.abort(tookTooLong(subject.bot, limitMs)), limitMs);
  report({ type: 'control-started', ...subject });
  const failure = await runAll(labs, verdicts, { ...options, budgetMs }).then(
    () => undefined,
    (error: unknown) => (error instanceof BotExited ? new ThreadlabError(error.problem) : error),
  );
  clearTimeout(timer);
  ending.abort();
  await labs.closeAll();
  if (signal.aborted) return;
  if (failure !== undefined && !(failure instanceof ThreadlabError)) throw failure;

  if (failure && labs.canRunSideBySide && labs.mostAtOnce > 1 && hasMetAnotherRun(failure.problem))
    return checkBot({ ...options, isAlone: true });
  verdicts.conclude();
  if (failure)
    report({
      type: 'not-judged',
      ...subject,
      problem: fitted(withMissed(failure.problem, labs.missed), options.reference),
    });
  for (const [reason, method] of labs.notSimulated)
    report({ type: 'not-simulated', ...subject, method, reason });
  if (labs.refusedHosts.size > 0)
    report({ type: 'not-allowed', ...subject, ...describeRefused([...labs.refusedHosts]) });
}

async function runAll(
  labs: Labs,
  verdicts: Verdicts,
  options: CheckOptions & { budgetMs: number },
): Promise<void> {
  const { bot, only, report } = options;
  if (labs.people === 0)
    fail(
      'config_invalid',
      `"${bot.checkAs ? 'checkAs' : 'allow'}" names none of the config’s users, so nobody can talk to ${bot.name}.`,
      'Add one’s key to it.',
    );
  const explorer = new Explorer(labs, verdicts, options);
  const probe = explorer.isWanted || bot.probe === undefined ? await explorer.enter() : bot.probe;
  const copies = !labs.canRunSideBySide
    ? 1
    : explorer.startMs > COPIES.heavyStartMs
      ? COPIES.whenHeavy
      : COPIES.usual;
  if (probe === undefined) {
    await explorer.explore(copies);
    for (const id of PROBE_DRILL_IDS)
      verdicts.tell(id, { verdict: 'skipped', reason: 'The bot answers no message in full.' });
  } else {
    const drill = () => runProbeDrills(labs, verdicts, { only, probe, copies, report });
    if (copies > 1) await Promise.all([explorer.explore(copies), drill()]);
    else await explorer.explore(1).then(drill);
  }
  if (explorer.excusedExit && !verdicts.hasFailure)
    fail('bot_failed', explorer.excusedExit, 'Give the bot what it lacks, and check it again.');
  const { barrier } = explorer;
  if (barrier && !verdicts.hasFailure) fail('bot_failed', barrier.message, barrier.fix);
  if (verdicts.hasJudgedTooLittle)
    fail(
      'bot_failed',
      'Almost every drill was skipped, so this run shows little.',
      'Read why each was skipped, and give the bot what it lacks.',
    );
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
