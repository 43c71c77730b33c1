import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { closest } from 'fastest-levenshtein';
import { DRILL_IDS, type DrillId } from '../config/drill-ids.ts';
import { withAllowed } from '../config/edit-network.ts';
import { CONFIG_FILE } from '../config/file.ts';
import { placeholder } from '../config/placeholders.ts';
import { AllowedHost, HOST_HINT } from '../config/schema.ts';
import { DURATION_HINT, parseDuration } from '../core/duration.ts';
import { refuse } from '../core/errors.ts';
import { countOf } from '../core/wording.ts';
import { Platform } from '../core/model.ts';
import { requireRoomFor } from '../driver/throwaway.ts';
import { Accepted, ACCEPTED_FILE } from '../runners/check/accepted.ts';
import { checkBot, fitted } from '../runners/check/check.ts';
import { DEFAULT_MODEL_CALLS } from '../runners/check/lab.ts';
import { mayReachRealModel } from '../services/model/variables.ts';
import type { CheckEvent } from '../runners/check/report.ts';
import { allowing, askToAllow } from './allow.ts';
import { CheckOutput } from './check-output.ts';
import { maskEvent } from './check-secrets.ts';
import {
  commandSubjects,
  configuredSubjects,
  EXAMPLE_COMMAND,
  type CheckSubject,
  type SubjectOptions,
} from './check-subjects.ts';
import { exit, EXIT, stopSignal } from './exit.ts';
import { findPlatforms } from './no-config.ts';
import { debugOfParent, tellParent } from './parent.ts';
import { askInTerminal, tellOnce } from './terminal.ts';

const DAY_MS = 24 * 3_600_000;
const DEFAULT_TIMEOUT_MS = 30_000;

interface Options extends SubjectOptions {
  only?: DrillId[];
  json?: boolean;
  allow?: string[];
  junit?: string;
  report?: string;
  save?: string;
  savePaths?: string;
  budget?: number;
  modelCalls?: number;
  accept?: boolean;
}

function parseDrills(text: string, earlier: DrillId[] = []): DrillId[] {
  const ids = text.split(',').map((id) => id.trim()) as DrillId[];
  const unknown = ids.find((id) => !DRILL_IDS.includes(id));
  if (unknown === undefined) return [...earlier, ...ids];
  throw new InvalidArgumentError(
    `There is no drill "${unknown}". Did you mean "${closest(unknown, DRILL_IDS)}"? The drills are ${DRILL_IDS.join(', ')}.`,
  );
}

function parseTimeout(text: string): number {
  const duration = parseDuration(text);
  if (duration === undefined || duration > DAY_MS)
    throw new InvalidArgumentError(`${DURATION_HINT} At most a day.`);
  return duration;
}

function parseCount(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

/** In "--report bot.js", the name was hardly meant as a file to overwrite. */
function parseReportPath(text: string): string {
  if (!/\.html?$/i.test(text)) throw new InvalidArgumentError('Give a name that ends in .html.');
  return text;
}

function parseHosts(text: string, earlier: string[] = []): string[] {
  const hosts = AllowedHost.array().safeParse(text.split(',')).data;
  if (!hosts) throw new InvalidArgumentError(HOST_HINT);
  return [...earlier, ...hosts];
}

function parseVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=value.');
  return { ...earlier, [name]: value };
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description(
      'explore a bot, take it through restarts, outages and failures, and say what its users would suffer',
    )
    .usage('[options] [bot]\n       threadlab check [options] -- <command>')
    .argument(
      '[bot...]',
      'a bot in threadlab.json (default: all, or the one in this folder), or after "--" the command that runs one',
    )
    .addOption(new Option('--platform <name>', 'check this platform only').choices(Platform.options))
    .option('--only <ids>', 'run these drills only, such as restart,blocked', parseDrills)
    .option('--probe <text>', 'a message that the bot answers (by default it is found)')
    .option(
      '--timeout <duration>',
      'how long a start, and then a first answer, may take (default: 30s)',
      parseTimeout,
    )
    .option('--budget <duration>', 'how long to explore the bot’s screens (default: 45s)', parseTimeout)
    .option(
      '--model-calls <count>',
      `how many calls may go to a real model that is allowed (default: ${DEFAULT_MODEL_CALLS})`,
      parseCount,
    )
    .option('--input <line>', 'the answer to the bot’s next prompt', (line, earlier: string[] = []) => [
      ...earlier,
      line,
    ])
    .option('--allow <host[:port]>', 'let the bot connect there, as "network.allow" does', parseHosts)
    .option('--json', 'print the results as JSON, and the progress on stderr')
    .option('--report <file.html>', 'write one page with the map and the findings', parseReportPath)
    .option('--junit <file>', 'write a JUnit report')
    .option('--save <folder>', 'save each finding as a scenario that reproduces it')
    .option('--save-paths <folder>', 'save the paths that went well as scenarios')
    .option('--accept', `write the findings to ${ACCEPTED_FILE}, so that only new ones fail`)
    .option(
      '--env <NAME=value>',
      `with no config: a variable, which may hold ${placeholder('token')}`,
      parseVariable,
    )
    .option('--webhook <url>', 'with no config: where the bot listens on this machine')
    .option('--verify-token <text>', 'with no config: the token of Meta’s verification handshake')
    .option('--app-secret <text>', 'with no config: what Meta’s webhooks are signed with')
    .action(check);
}

async function subjectsFor(
  words: string[],
  options: Options,
  find: Parameters<typeof commandSubjects>[2],
): Promise<CheckSubject[]> {
  const dashes = process.argv.indexOf('--');
  const command = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  if (command.length === words.length && (command.length > 0 || !existsSync(CONFIG_FILE)))
    return commandSubjects(command, options, find);
  if (words.length > 1)
    refuse('Name one bot, or give a command.', `A command goes after "--": ${EXAMPLE_COMMAND}`);
  return configuredSubjects(words[0], options);
}

async function check(words: string[], options: Options): Promise<void> {
  const startedAt = performance.now();
  const signal = stopSignal();
  const debug = debugOfParent();
  const accepted = new Accepted(process.cwd());
  const output = new CheckOutput(options.json ? process.stderr : process.stdout);
  // A reader that goes away must not leave the bot's tree to its watchdog.
  for (const out of [process.stdout, process.stderr]) out.on('error', () => {});

  const place = {
    workspaceFolder: process.cwd(),
    assetFolder: __dirname,
    signal,
    log: console.error,
    onNote: tellOnce,
    ask: askInTerminal,
  };
  function report(unmasked: CheckEvent): void {
    const event = maskEvent(unmasked);
    if (event.type === 'drill-ended') event.result = accepted.apply(event.result);
    output.onEvent(event);
    void tellParent<CheckEvent>(event);
  }
  const { modelCalls: mostCalls = DEFAULT_MODEL_CALLS } = options;
  const modelCalls = { left: mostCalls };
  const requireRoom = ({ bot, reference }: CheckSubject) =>
    requireRoomFor(bot, { ...place, name: typeof reference === 'string' ? reference : undefined, debug });
  async function checkAndAsk(subject: CheckSubject): Promise<void> {
    if (mayReachRealModel(subject.bot, place.workspaceFolder))
      tellOnce(
        `${subject.bot.name} may reach a real model. The check will make about ${countOf(mostCalls, 'real call')} in all and no more, and the stand-in will answer the rest. --model-calls changes that.`,
      );
    await checkBot({
      modelCalls,
      ...subject,
      ...place,
      only: options.only ?? DRILL_IDS,
      timeoutMs: debug ? DAY_MS : (options.timeout ?? DEFAULT_TIMEOUT_MS),
      budgetMs: debug ? DAY_MS : options.budget,
      debug,
      report,
    });
    const checked = { bot: subject.bot.name, platform: subject.platform };
    const wanted = signal.aborted ? [] : output.hostsThatHeldBack(checked);
    const hosts = await askToAllow(checked.bot, wanted, 'and check it again', signal);
    if (hosts.length === 0) return;
    await requireRoom(allowing(subject, hosts));
    output.forget(checked);
    await checkAndAsk(allowing(subject, hosts));
  }
  const subjects = await subjectsFor(words, options, (config) =>
    findPlatforms({ ...config, bots: config.bots.map((bot) => withAllowed(bot, options.allow)) }, place),
  );
  for (const subject of subjects) await requireRoom(allowing(subject, options.allow));
  for (const { problem, ...subject } of subjects) {
    if (signal.aborted) break;
    const { bot, platform, reference } = subject;
    if (problem) report({ type: 'not-judged', bot: bot.name, platform, problem: fitted(problem, reference) });
    else await checkAndAsk(allowing(subject, options.allow));
  }
  if (signal.aborted) {
    console.error('\nThe check was stopped.');
    await exit(EXIT.couldNotRun);
  }

  if (options.json) console.log(JSON.stringify(output));
  else output.printFindings();
  output.printTally((performance.now() - startedAt) / 1000);
  if (options.save) output.saveScenarios(options.save, subjects[0]?.variables);
  if (options.savePaths) output.savePaths(options.savePaths, subjects[0]?.variables);
  if (options.accept)
    console.error(
      `${ACCEPTED_FILE} now holds ${countOf(accepted.save(output.results), 'finding')}. Commit it.`,
    );
  if (options.junit) output.writeJUnit(options.junit);
  if (options.report) {
    const { writeReport } = await import('../runners/report/file.ts');
    writeReport(options.report, output);
    console.error(`The report is in ${options.report}.`);
  }
  // Sent after every report, so its callback means that they have all left.
  await tellParent<{ type: 'finished' }>({ type: 'finished' });
  const hasFailed = !options.accept && output.results.some(({ verdict }) => verdict === 'fail');
  await exit(output.unjudged.length > 0 ? EXIT.couldNotRun : hasFailed ? EXIT.failed : EXIT.fine);
}
