import { relative } from 'node:path';
import { styleText } from 'node:util';
import { Option, type Command } from 'commander';
import prettyMs from 'pretty-ms';
import { describeProblem, fail } from '../core/errors.ts';
import { Platform } from '../core/model.ts';
import { maskAll } from '../core/secrets.ts';
import { printable } from '../core/wording.ts';
import { writeJUnit, type JUnitCase } from '../runners/junit.ts';
import { findScenarios } from '../runners/scenarios/files.ts';
import type { InlineBot } from '../runners/scenarios/lab-types.ts';
import type { ScenarioMessage, ScenarioResult } from '../runners/scenarios/report.ts';
import { runFile } from '../runners/scenarios/run-file.ts';
import { exit, EXIT, stopSignal } from './exit.ts';
import { findBot } from './no-config.ts';
import { debugOfParent, tellParent } from './parent.ts';
import { askInTerminal, tellOnce } from './terminal.ts';

interface TestOptions {
  junit?: string;
  bot?: string;
  platform?: Platform;
}

const MARKS = { passed: ['green', '✓'], failed: ['red', '✗'], error: ['yellow', '!'] } as const;
const TALLIES = { passed: 'passed', failed: 'failed', error: 'could not run' };

export function registerTest(program: Command): void {
  program
    .command('test')
    .description('run scenarios')
    .argument('[files...]', 'files, folders or globs (default: every *.chat.yaml under this folder)')
    .option('--junit <file>', 'also write a JUnit report')
    .option('--bot <name>', 'only this bot’s scenarios, and those that name none')
    .addOption(new Option('--platform <name>', 'only on this platform').choices(Platform.options))
    .action(test);
}

async function test(given: string[], { junit, bot, platform }: TestOptions): Promise<void> {
  // A reader that goes away must not cut the clean-up short.
  process.stdout.on('error', () => {});
  const [cwd, signal] = [process.cwd(), stopSignal()];
  let told: Promise<unknown> | undefined;
  // Steps judge what the bot really said. Its secrets are masked here, on the way to every report.
  function tell(unmasked: ScenarioMessage): void {
    const message = maskAll(unmasked);
    told = tellParent<ScenarioMessage>(message);
    if (message.type === 'scenario-ended') console.log(describeResult(message));
  }

  const results: ScenarioResult[] = [];
  const place = { assetFolder: __dirname, signal, ask: askInTerminal, onNote: tellOnce };
  let guess: Promise<InlineBot> | undefined;
  const guessBot = () => (guess ??= findBot({ ...place, workspaceFolder: cwd, log: console.error }));
  const options = { ...place, cwd, bot, platform, tell, guessBot, debug: debugOfParent() };
  for (const file of await findScenarios(given, cwd)) {
    if (!signal.aborted) results.push(...maskAll(await runFile(file, options)));
  }
  if (signal.aborted) return exit(EXIT.couldNotRun);
  if (results.length === 0) {
    const wanted = [bot && `for ${bot}`, platform && `on ${platform}`].filter(Boolean).join(' ');
    fail('scenario_invalid', `No scenario is ${wanted}.`, 'Check --bot and --platform.');
  }

  const howMany = (wanted: string) => results.filter(({ outcome }) => outcome === wanted).length;
  const tallies = Object.entries(TALLIES).filter(([outcome]) => howMany(outcome) > 0);
  console.log(`\n${tallies.map(([outcome, words]) => `${howMany(outcome)} ${words}`).join(', ')}`);
  if (junit) writeJUnit(junit, results.map(junitCaseOf));
  await told;
  await exit(howMany('error') > 0 ? EXIT.couldNotRun : howMany('failed') > 0 ? EXIT.failed : EXIT.fine);
}

const nameOf = ({ title, platform }: ScenarioResult) => (platform ? `${title} (${platform})` : title);

function detailsOf(result: ScenarioResult): string | undefined {
  const at = (line: number | undefined, text: string) =>
    `${relative('.', result.file)}${line ? `:${line}` : ''}: ${text}`;
  if (result.outcome === 'failed') return at(result.line, result.failure.message);
  if (result.outcome === 'error') return at(result.line, describeProblem(result.problem));
  return result.notes.map(({ line, message }) => at(line, message)).join('\n') || undefined;
}

function describeResult(result: ScenarioResult): string {
  const [colour, mark] = MARKS[result.outcome];
  const duration = result.platform ? `  ${prettyMs(result.durationMs)}` : '';
  const details = detailsOf(result)?.replace(/^/gm, '    ');
  const text = printable(`${nameOf(result)}${duration}${details ? `\n${details}\n` : ''}`);
  return `${styleText(colour, mark, { stream: process.stdout })} ${text}`;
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
