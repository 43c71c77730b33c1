import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { CorpusBot } from '../fixtures/corpus/index.ts';
import { CLI, runCli, runNode, TEST_ENV } from './processes.ts';
import { PYTHON } from './python.ts';
import { makeFolder, makeProject, writeFiles } from './workspace.ts';

export const isPython = ({ file }: CorpusBot) => file.endsWith('.py');

/** A file and the helpers that it imports. The others would hint at platforms that the bot is not on. */
function readWithImports(corpus: string, file: string): Record<string, string> {
  const source = readFileSync(join(corpus, file), 'utf8');
  const imports = [...source.matchAll(/from '(\.[^']+)'|^from lib\.(\w+) import/gm)].map(
    ([, path, module]) => (path ? join(dirname(file), path) : `lib/${module}.py`),
  );
  return Object.assign({ [file]: source }, ...imports.map((name) => readWithImports(corpus, name)));
}

/** Puts a bot of the corpus in the folder `corpus`, or its twin, into a project that has no config. */
export function setUpBot(corpus: string, bot: CorpusBot, isFixed: boolean) {
  // Python looks for `lib` beside the script, so that goes in the project's root.
  const script = isPython(bot) ? basename(bot.file) : bot.file;
  const { [bot.file]: source, ...helpers } = readWithImports(corpus, bot.file);
  const files = { [script]: source, ...helpers };
  return {
    folder: isPython(bot) ? makeFolder(files) : makeProject(files),
    command: [isPython(bot) ? PYTHON : 'node', script],
    env: { FIXED: isFixed ? '1' : '0' },
  };
}

/** Plays the bot's steps. A failure also gets `stepsLeft`, the number of steps after the one that failed. */
export async function playSteps(corpus: string, bot: CorpusBot, isFixed: boolean) {
  const { folder, command, env } = setUpBot(corpus, bot, isFixed);
  const settings = {
    name: 'corpus',
    platforms: [bot.platform],
    command: `"${command[0]}" ${command[1]}`,
    env,
    startTimeout: '2m',
  };
  // The defective bot waits out its timeout, so it has the shorter one.
  const timeout = isFixed ? '20s' : '5s';
  const scenario = `bot: ${JSON.stringify(settings)}\ntimeout: ${timeout}\nsteps:\n${bot.steps.trimEnd()}`;
  writeFiles(folder, { 'fault.chat.yaml': scenario });
  const { stdout, stderr } = await runCli(folder, 'test', '--json', 'fault.chat.yaml');
  if (!stdout) throw new Error(stderr);
  const [result] = JSON.parse(stdout).scenarios;
  return { ...result, stepsLeft: scenario.split('\n').length - result.line, output: stderr };
}

/** Runs the check with no setting, and gives its failures and warnings. */
export async function checkBot(corpus: string, bot: CorpusBot, isFixed: boolean) {
  const { folder, command, env } = setUpBot(corpus, bot, isFixed);
  const { code, stdout, stderr } = await runNode([CLI, 'check', '--json', '--', ...command], {
    cwd: folder,
    env: { ...TEST_ENV, ...env },
  });
  if (!stdout) throw new Error(stderr);
  const findings = JSON.parse(stdout).drills.filter(({ verdict }) => ['fail', 'warn'].includes(verdict));
  return { code, findings, output: stderr };
}
