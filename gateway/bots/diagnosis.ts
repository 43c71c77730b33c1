import prettyMs from 'pretty-ms';
import { CONFIG_FILE } from '../config/file.ts';
import type { BotConfig } from '../config/schema.ts';
import type { Problem } from '../core/errors.ts';
import type { NextStep } from '../platforms/definition.ts';
import { ALL_PLATFORMS, PLATFORMS } from '../platforms/registry.ts';
import { MISSING_FOLDER } from './copy/missing-files.ts';
import type { Exit } from './watchdog-protocol.ts';

const SHOWN_LINES = 20;
/** Node follows an uncaught error with all of its fields, which can run to hundreds of lines. */
const DUMP_LINE = /^(\s|}$|Node\.js v)/;
/** An error that no platform or network causes. `fetch` reports a failed connection as a TypeError. */
const PROGRAMMING_ERROR = /\b(TypeError|ReferenceError|NameError|AttributeError)(?=: (?!fetch failed))/;

export const PORT_IN_USE = /EADDRINUSE|address already in use|only one usage of each socket address/i;

/** What a bot prints when Threadlab itself has ended it. */
const TURNED_AWAY: NextStep[] = [
  ...ALL_PLATFORMS.flatMap(({ startUp: { refusal } }) => (refusal ? [refusal] : [])),
  [/Threadlab cannot run .+: it /, 'Use a client library for an API that is simulated.'],
];

export const wasTurnedAway = (lines: string[]) =>
  TURNED_AWAY.some(([pattern]) => lines.some((line) => pattern.test(line)));

const CREATE_FILE = 'Create the missing file, or correct the import.';

/** The next step for failures that can be told from a bot's output. The first match wins. */
const NEXT_STEPS: NextStep[] = [
  ...TURNED_AWAY,
  [
    /Threadlab blocked a connection/,
    'List the platform in the bot’s "platforms", and call it with node:https or the global fetch.',
  ],
  [/does not simulate/, 'The bot called a method that is not simulated. Catch that error in the bot.'],
  [
    new RegExp(`${MISSING_FOLDER.source}|Cannot open database because the directory does not exist`),
    'The folder of its SQLite file does not exist. Have the bot create that folder before it opens the database.',
  ],
  [
    /SQLITE_CANTOPEN|unable to open database file/i,
    'SQLite cannot open its file. Check that the file’s folder exists, since SQLite creates none.',
  ],
  [/Cannot find module '\./, CREATE_FILE],
  [/Cannot find module '[^']*[/\\](dist|build|out)\b/, 'Build the bot first, or run its source instead.'],
  [/Cannot find module '(?![^']*node_modules)[^']*' imported from/, CREATE_FILE],
  [/Cannot find module '([/\\]|\w:)[^]*requireStack: \[\]/, `Correct "command" in ${CONFIG_FILE}.`],
  [
    /No module named '(config|settings|secrets?|credentials|creds|keys|local_settings)'/,
    'It imports a file of settings that is not in the project. Create that file, as its README or a sample shows.',
  ],
  [
    /MODULE_NOT_FOUND|Cannot find (module|package)|ModuleNotFoundError|No module named/,
    'Install the bot’s dependencies, and build it if it needs that.',
  ],
  [
    /\.env\S*: (not found|no such file)|Error loading \.env/i,
    'Create the .env file that it loads. It may be empty.',
  ],
  [/Missing script|can't open file/, `Correct "command" in ${CONFIG_FILE}.`],
  [
    /: (command )?not found$|is not recognized as/m,
    `Correct "command" in ${CONFIG_FILE}. If it is right, install the program that was not found, or the bot’s dependencies.`,
  ],
  [/listen EACCES/, 'It may not listen on that port. Have it read the port from the variable PORT.'],
  [PORT_IN_USE, 'Stop the other program that holds the bot’s port.'],
];

/** What is known of a run that went wrong. */
export interface Evidence {
  lines: string[];
  ports: number[];
  /** The variables that it reads, lacks and names in its output. */
  lacked: string[];
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

export function diagnoseExit(bot: BotConfig, exit: Exit, wasConnected: boolean, evidence: Evidence): Problem {
  const message = `${bot.name} ${describeExit(exit)}${wasConnected ? '' : ' before it connected'}.`;
  const fix = bot.handler
    ? 'Read its output, and fix the cause. It starts again when you save.'
    : exit.code === 0
      ? `Check that "command" in ${CONFIG_FILE} runs the bot and keeps it in the foreground.`
      : 'Read its output, fix the cause, and start it again.';
  return diagnose(bot, message, (!wasConnected && giveLacked(evidence)) || fix, evidence);
}

const giveLacked = ({ lacked }: Evidence) =>
  lacked.length > 0 &&
  `Its output names ${lacked.join(' and ')}, which it reads and lacks. Set ${lacked.length > 1 ? 'them' : 'it'} in .env, or in "env" in ${CONFIG_FILE}.`;

/** What a bot does to count as connected, and what to check if it does not. */
function awaitedOf(
  { handler, platforms, webhook, heardOn }: BotConfig,
  ports: number[],
): [awaited: string, check: string] {
  if (handler) return ['loaded its handler', 'Check what the module awaits at its top level'];
  // The advice of a platform that was only guessed may be that of the wrong one.
  if (heardOn) {
    const listens =
      ports.length > 0 ? `It listens on port ${ports.join(' and ')}, where no webhook was found. ` : '';
    return [
      'connected to any platform',
      `${listens}Read its output for what it waits for, and check that the command runs the bot`,
    ];
  }
  const { startUp } = ALL_PLATFORMS.findLast(({ id }) => platforms.includes(id))!;
  return [startUp.awaited, startUp.check(webhook?.url, ports)];
}

export function diagnoseSilence(bot: BotConfig, evidence: Evidence): Problem {
  const [awaited, usualCheck] = awaitedOf(bot, evidence.ports);
  const [error] = evidence.lines.join('\n').match(PROGRAMMING_ERROR) ?? [];
  const check = error ? `Fix the ${error} in its output` : usualCheck;
  return diagnose(
    bot,
    `${bot.name} is running, but has not ${awaited} in ${prettyMs(bot.startTimeout, { verbose: true })}.`,
    `${check}. If it is only slow, raise "startTimeout" in ${CONFIG_FILE}.`,
    evidence,
  );
}

export function diagnosePrompt({ name }: BotConfig, prompt: string, lines: string[]): Problem {
  return {
    code: 'bot_failed',
    message: `${name} is waiting at a prompt${prompt && `: "${prompt}"`}.`,
    fix: `Answer it in the terminal or the editor, or list its answers under "input" in ${CONFIG_FILE}.`,
    output: withoutFrames(lines).slice(-SHOWN_LINES),
  };
}

export function diagnoseLostPoller(bot: BotConfig, evidence: Evidence): Problem {
  const fix = 'Read its output and fix the cause. Then start it again, unless its file watcher does.';
  return diagnose(bot, `${bot.name} exited, though its command is still running.`, fix, evidence);
}

export function notStopped(name: string, reason: string): Problem {
  const fix = 'End it by hand before you start the bot again.';
  return { code: 'bot_failed', message: `${name} could not be stopped: ${reason}.`, fix };
}

export function stoppedEarly(name: string): Problem {
  return { code: 'bot_failed', message: `${name} was stopped before it connected.`, fix: 'Start it again.' };
}

function diagnose(bot: BotConfig, message: string, usualFix: string, { lines }: Evidence): Problem {
  const recent = lines.slice(-100).join('\n');
  const steps = [...NEXT_STEPS, ...bot.platforms.flatMap((id) => PLATFORMS[id].startUp.nextSteps ?? [])];
  const fix = steps.find(([pattern]) => pattern.test(recent))?.[1] ?? usualFix;
  const output = withoutFrames(lines);
  const lastStatement = output.findLastIndex((line) => !DUMP_LINE.test(line));
  const start = Math.max(0, Math.min(output.length - SHOWN_LINES, lastStatement));
  return { code: 'bot_failed', message, fix, output: output.slice(start, start + SHOWN_LINES) };
}

/** Libraries' stack frames would crowd out the line that says what happened. */
export const withoutFrames = (lines: string[]) =>
  lines.filter((line) => line.trim() !== '' && !/^\s+at .*(node:|node_modules)/.test(line));
