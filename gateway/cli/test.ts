import { setMaxListeners } from 'node:events';
import { relative } from 'node:path';
import { styleText } from 'node:util';
import { InvalidArgumentError, Option, type Command } from 'commander';
import prettyMs from 'pretty-ms';
import { describeProblem, fail, refuse } from '../core/errors.ts';
import { Platform } from '../core/model.ts';
import { maskAll } from '../core/secrets.ts';
import { printable } from '../core/wording.ts';
import { writeJUnit, type JUnitCase } from '../runners/junit.ts';
import { findScenarios, readScenarioFrom, STDIN } from '../runners/scenarios/files.ts';
import type { InlineBot } from '../runners/scenarios/lab-types.ts';
import type { ScenarioMessage, ScenarioResult } from '../runners/scenarios/report.ts';
import { filesOfShard, hasJobs, runAll, type Shard } from '../runners/scenarios/run-all.ts';
import { exit, EXIT, stopSignal } from './exit.ts';
import { findBot } from './no-config.ts';
import { debugOfParent, tellParent } from './parent.ts';
import { askInTerminal, tellOnce } from './terminal.ts';

interface TestOptions {
  junit?: string;
  bot?: string;
  platform?: Platform;
  workers: number;
  shard?: Shard;
  json?: boolean;
  record?: boolean;
}

/** Each is a gateway and a bot, and no machine gains from more. */
const MAX_WORKERS = 64;

const MARKS = { passed: ['green', '✓'], failed: ['red', '✗'], error: ['yellow', '!'] } as const;
const TALLIES = { passed: 'passed', failed: 'failed', error: 'could not run' };

export function registerTest(program: Command): void {
  program
    .command('test')
    .description('run scenarios')
    .argument(
      '[files...]',
      'files, folders or globs, or - for stdin (default: every *.chat.yaml under this folder)',
    )
    .option('--junit <file>', 'also write a JUnit report')
    .option('--bot <name>', 'only this bot’s scenarios, and those that name none')
    .addOption(new Option('--platform <name>', 'only on this platform').choices(Platform.options))
    .option('--workers <n>', 'run this many scenarios at once', parseWorkers, 1)
    .option('--shard <i/n>', 'only one part of the files, such as 1/3', parseShard)
    .option('--json', 'print the results as JSON, and the progress on stderr')
    .option('--record', 'call the real model, and keep its answers beside each scenario')
    .action(test);
}

function parseWorkers(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_WORKERS) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_WORKERS}.`);
}

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give the part, counted from 1, and the number of parts, such as 1/3.');
}

async function test(
  given: string[],
  { junit, bot, platform, workers, shard, json, record }: TestOptions,
): Promise<void> {
  // A reader that goes away must not cut the clean-up short.
  process.stdout.on('error', () => {});
  if (record && given.includes(STDIN))
    refuse(
      'A recording is kept beside its scenario, and stdin has no place.',
      'Save the scenario as a file.',
    );
  const piped = given.includes(STDIN) ? await readScenarioFrom(process.stdin) : undefined;
  const [cwd, signal] = [process.cwd(), stopSignal()];
  const progress = json ? process.stderr : process.stdout;
  // Each worker listens for the signal, more than once.
  setMaxListeners(0, signal);
  let told: Promise<unknown> | undefined;
  // Steps judge what the bot really said. Its secrets are masked here, on the way to every report.
  function tell(unmasked: ScenarioMessage): void {
    const message = maskAll(unmasked);
    told = tellParent<ScenarioMessage>(message);
    if (message.type === 'scenario-ended') progress.write(`${describeResult(message, progress)}\n`);
  }

  const place = { assetFolder: __dirname, signal, ask: askInTerminal, onNote: tellOnce };
  let guess: Promise<InlineBot> | undefined;
  const guessBot = () => (guess ??= findBot({ ...place, workspaceFolder: cwd, log: console.error }));
  const options = { ...place, cwd, bot, platform, record, piped, tell, guessBot, debug: debugOfParent() };
  const files = await findScenarios(given, cwd);
  const results = maskAll(await runAll(shard ? filesOfShard(files, shard) : files, workers, options));
  if (signal.aborted) return exit(EXIT.couldNotRun);
  // One shard may well be left with nothing, but not if no shard has anything.
  if (results.length === 0 && !(shard && (await hasJobs(files, options)))) {
    const wanted = [bot && `for ${bot}`, platform && `on ${platform}`].filter(Boolean).join(' ');
    fail('scenario_invalid', `No scenario is ${wanted}.`, 'Check --bot and --platform.');
  }

  const howMany = (outcome: string) => countWith(outcome, results);
  progress.write(`\n${summaryOf(results) || 'This shard has no scenario.'}\n`);
  if (json) {
    const counts = { passed: howMany('passed'), failed: howMany('failed'), errors: howMany('error') };
    const scenarios = results.map((result) => ({
      ...result,
      file: relative('.', result.file),
      durationMs: Math.round(result.durationMs),
    }));
    console.log(JSON.stringify({ ok: counts.passed === results.length, ...counts, scenarios }));
  }
  if (junit) writeJUnit(junit, results.map(junitCaseOf));
  await told;
  await exit(howMany('error') > 0 ? EXIT.couldNotRun : howMany('failed') > 0 ? EXIT.failed : EXIT.fine);
}

const countWith = (wanted: string, results: ScenarioResult[]) =>
  results.filter(({ outcome }) => outcome === wanted).length;

export const summaryOf = (results: ScenarioResult[]) =>
  Object.entries(TALLIES)
    .filter(([outcome]) => countWith(outcome, results) > 0)
    .map(([outcome, words]) => `${countWith(outcome, results)} ${words}`)
    .join(', ');

export const nameOf = ({ title, platform }: ScenarioResult) => (platform ? `${title} (${platform})` : title);

export function detailsOf(result: ScenarioResult): string | undefined {
  const at = (line: number | undefined, text: string) =>
    `${relative('.', result.file)}${line ? `:${line}` : ''}: ${text}`;
  if (result.outcome === 'failed') return at(result.line, result.failure.message);
  if (result.outcome === 'error') return at(result.line, describeProblem(result.problem));
  return result.notes.map(({ line, message }) => at(line, message)).join('\n') || undefined;
}

function describeResult(result: ScenarioResult, stream: NodeJS.WriteStream): string {
  const [colour, mark] = MARKS[result.outcome];
  const duration = result.platform ? `  ${prettyMs(result.durationMs)}` : '';
  const details = detailsOf(result)?.replace(/^/gm, '    ');
  const text = printable(`${nameOf(result)}${duration}${details ? `\n${details}\n` : ''}`);
  return `${styleText(colour, mark, { stream })} ${text}`;
}

function junitCaseOf(result: ScenarioResult): JUnitCase {
  const { outcome, durationMs } = result;
  const [file, details] = [relative('.', result.file), detailsOf(result)];
  return {
    suite: file,
    name: nameOf(result),
    file,
    outcome,
    durationMs,
    message: details?.split('\n')[0],
    details,
  };
}
