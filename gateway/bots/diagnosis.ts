import prettyMs from 'pretty-ms';
import { CONFIG_FILE } from '../config/file.ts';
import type { BotConfig } from '../config/schema.ts';
import type { Problem } from '../core/errors.ts';
import type { Exit } from './watchdog-protocol.ts';

const SHOWN_LINES = 20;
/** Node follows an uncaught error with all of its fields, which can run to hundreds of lines. */
const DUMP_LINE = /^(\s|}$|Node\.js v)/;

/** The next step for failures that can be told from a bot's output. The first match wins. */
const NEXT_STEPS: [RegExp, string][] = [
  [/refused WhatsApp credentials/, 'Give the bot a separate auth folder for Threadlab, as its output shows.'],
  [
    /Threadlab blocked a connection/,
    'List the platform in the bot’s "platforms", and call it with node:https or the global fetch.',
  ],
  [/does not simulate/, 'The bot called a method that is not simulated. Catch that error in the bot.'],
  [/Cannot find module '\./, 'Create the missing file, or correct the import.'],
  [
    /MODULE_NOT_FOUND|Cannot find (module|package)/,
    'Install the bot’s dependencies, and build it if it needs that.',
  ],
  [/Missing script|: (command )?not found|is not recognized as/, `Correct "command" in ${CONFIG_FILE}.`],
  [/EADDRINUSE/, 'Stop the other program that holds the bot’s port.'],
  [/terminated by other getUpdates/, 'Stop the other copy of the bot.'],
  [/while webhook is active/, 'Have the bot call deleteWebhook before it polls.'],
  [
    /(empty|missing|no) (bot.)?token|token.{0,30}(required|missing|not (set|provided|defined))/i,
    `Give it a token in ${CONFIG_FILE}, under the name that it reads: "env": { "BOT_TOKEN": "\${telegram.token}" }.`,
  ],
];

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

export function diagnoseExit(bot: BotConfig, exit: Exit, wasConnected: boolean, lines: string[]): Problem {
  const message = `${bot.name} ${describeExit(exit)}${wasConnected ? '' : ' before it connected'}.`;
  const fix = bot.handler
    ? 'Read its output, and fix the cause. It starts again when you save.'
    : exit.code === 0
      ? `Check that "command" in ${CONFIG_FILE} runs the bot and keeps it in the foreground.`
      : 'Read its output, fix the cause, and start it again.';
  return diagnose(message, fix, lines);
}

/** What a bot does to count as connected, and what to check if it does not. */
function awaitedOf({ handler, platforms, webhook }: BotConfig): [awaited: string, check: string] {
  if (handler) return ['loaded its handler', 'Check what the module awaits at its top level'];
  if (platforms.includes('whatsapp-cloud'))
    return [
      'answered at its webhook',
      `Check that it listens at ${webhook?.url}, and knows the "verifyToken"`,
    ];
  if (platforms.includes('whatsapp'))
    return [
      'logged in to WhatsApp',
      'Check that it makes a new socket when one closes, as happens after pairing',
    ];
  return [
    'asked for updates',
    'Check that it starts long polling or calls setWebhook. If its webhook is set from outside, ' +
      'give it "webhook": { "url": …, "secretToken": … }',
  ];
}

export function diagnoseSilence(bot: BotConfig, lines: string[]): Problem {
  const [awaited, check] = awaitedOf(bot);
  return diagnose(
    `${bot.name} is running, but has not ${awaited} in ${prettyMs(bot.startTimeout, { verbose: true })}.`,
    `${check}. If it is only slow, raise "startTimeout" in ${CONFIG_FILE}.`,
    lines,
  );
}

export function diagnoseLostPoller({ name }: BotConfig, lines: string[]): Problem {
  const fix = 'Read its output and fix the cause. Then start it again, unless its file watcher does.';
  return diagnose(`${name} exited, though its command is still running.`, fix, lines);
}

export function stoppedEarly(name: string): Problem {
  return { code: 'bot_failed', message: `${name} was stopped before it connected.`, fix: 'Start it again.' };
}

function diagnose(message: string, usualFix: string, lines: string[]): Problem {
  const recent = lines.slice(-100).join('\n');
  const fix = NEXT_STEPS.find(([pattern]) => pattern.test(recent))?.[1] ?? usualFix;
  const output = withoutFrames(lines);
  const lastStatement = output.findLastIndex((line) => !DUMP_LINE.test(line));
  const start = Math.max(0, Math.min(output.length - SHOWN_LINES, lastStatement));
  return { code: 'bot_failed', message, fix, output: output.slice(start, start + SHOWN_LINES) };
}

/** Libraries' stack frames would crowd out the line that says what happened. */
export const withoutFrames = (lines: string[]) =>
  lines.filter((line) => line.trim() !== '' && !/^\s+at .*(node:|node_modules)/.test(line));
