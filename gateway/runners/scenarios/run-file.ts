import { basename, dirname } from 'node:path';
import type { Step } from '../../actions/index.ts';
import { fillStepVariables } from '../../config/variables.ts';
import { problemOf, type Problem } from '../../core/errors.ts';
import type { Platform } from '../../core/model.ts';
import { canRunSideBySide } from '../../driver/side-by-side.ts';
import { NOT_RECORDED } from '../../services/model/recording.ts';
import { openRecording, saveRecording } from './recordings.ts';
import { setupFor, requirePlatform, type Setup } from './setting.ts';
import { readScenario, stdinFileIn, workspaceAbove } from './files.ts';
import type { InlineBot } from './lab-types.ts';
import type { ParsedScenario } from './parse.ts';
import type { Outcome, ScenarioId, ScenarioMessage } from './report.ts';
import { Run, StepError, type RunOptions } from './run.ts';
import type { Scenario } from './scenario.ts';

export interface FileOptions extends Pick<RunOptions, 'assetFolder' | 'debug' | 'signal' | 'ask' | 'onNote'> {
  /** The workspace of a file that has no config above it. */
  cwd: string;
  /** Leaves out other bots' scenarios, and is the bot of those that name none. */
  bot?: string;
  platform?: Platform;
  /** Keeps a real model's answers beside each scenario that passes. */
  record?: boolean;
  /** Finds the bot of a scenario that names none, where there is no config. */
  guessBot?(): Promise<InlineBot>;
  /** The scenario that was read from stdin. */
  piped?: ParsedScenario;
  tell(message: ScenarioMessage): void;
}

interface Plan {
  scenario: Scenario;
  lines: number[];
  setup: Setup;
}

/** One file on one platform. */
export interface Job {
  subject: ScenarioId & { title: string };
  canRunSideBySide: boolean;
  run(): Promise<Outcome>;
}

/** A job for each of the file's platforms. A file that cannot be run gives one, which says why. */
export async function planFile(file: string, options: FileOptions): Promise<Job[]> {
  let title = basename(file).replace(/(\.chat)?\.ya?ml$/, '');
  const reject = (problem: Problem, line?: number): Job[] => [
    {
      subject: { file, title },
      canRunSideBySide: true,
      run: async () => ({ outcome: 'error', line, problem }),
    },
  ];

  try {
    const {
      scenario,
      lines,
      mistakes: [mistake],
      ...parsed
    } = options.piped && file === stdinFileIn(options.cwd)
      ? structuredClone(options.piped)
      : readScenario(file);
    title = parsed.title ?? title;
    if (mistake)
      return reject({ code: 'scenario_invalid', message: mistake.message, fix: mistake.fix }, mistake.line);
    if (!scenario) return [];
    const { bot = options.bot } = scenario;
    if (options.bot !== undefined && options.bot !== (typeof bot === 'object' ? bot.name : bot)) return [];
    const workspace = workspaceAbove(dirname(file)) ?? workspaceAbove(options.cwd);
    const guessed = bot === undefined && !workspace ? await options.guessBot?.() : undefined;
    const setup = setupFor({ ...scenario, bot: bot ?? guessed }, workspace ?? options.cwd);
    scenario.steps = fillStepVariables(scenario.steps, setup.bot, setup.workspaceFolder);
    const platforms = (scenario.platforms ?? setup.bot.platforms).map((each) =>
      requirePlatform(setup.bot, each),
    );
    return [...new Set(platforms)]
      .filter((platform) => platform === (options.platform ?? platform))
      .map((platform) => ({
        subject: { file, platform, title },
        canRunSideBySide: canRunSideBySide(setup.bot, setup.workspaceFolder, options.debug),
        run: () => runOn({ file, platform }, { scenario, lines, setup }, options),
      }));
  } catch (error) {
    return reject(problemOf(error));
  }
}

async function runOn(
  id: Required<ScenarioId>,
  { scenario, lines, setup }: Plan,
  options: FileOptions,
): Promise<Outcome> {
  const { assetFolder, debug, signal, tell, ask, onNote } = options;
  const { timeout, quiet, ignore, steps } = scenario;
  const lineOf = (step?: Step) => step && lines[steps.indexOf(step)];
  const onOutput = (text: string) => tell({ type: 'scenario-output', ...id, text });
  let run: Run | undefined;
  let line: number | undefined;
  try {
    const recording = openRecording(id, setup, options.record);
    const place = { setup, recording, platform: id.platform, folder: dirname(id.file) };
    run = await Run.open({
      ...place,
      timeout,
      quiet,
      ignore,
      assetFolder,
      debug,
      signal,
      ask,
      onNote,
      onOutput,
      deletesLater: true,
    });
    for (const [index, step] of steps.entries()) {
      tell({ type: 'scenario-step', ...id, line: (line = lines[index]!) });
      await run.perform(step);
    }
    await run.finish();
    const notes = run.notes.map(({ step, message }) => ({ line: lineOf(step), message }));
    // A bot may well survive the error, but it has then not had the answer that the scenario is about.
    if (recording?.hasMissed) {
      const failure = { message: NOT_RECORDED, expected: 'a recorded prompt', actual: 'another' };
      return {
        outcome: 'failed',
        line: notes.find(({ message }) => message.includes(NOT_RECORDED))?.line ?? line!,
        failure,
      };
    }
    const saved = recording && !recording.isReplaying && saveRecording(id, recording);
    return { outcome: 'passed', notes: saved ? [...notes, { message: saved }] : notes };
  } catch (error) {
    if (error instanceof StepError)
      return { outcome: 'failed', line: lineOf(error.step) ?? line!, failure: error.failure };
    return { outcome: 'error', line, problem: problemOf(error) };
  } finally {
    await run?.close();
  }
}
