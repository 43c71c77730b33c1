import type { Command } from 'commander';
import { createClient } from '../../api/client.ts';
import { StepOptions, type StepAnswer } from '../../api/step-schemas.ts';
import { problemOf } from '../../core/errors.ts';
import { checked } from '../../runners/live/steps.ts';
import { exit, EXIT } from '../exit.ts';
import { reachGateway, stopBackground } from './background.ts';
import { registerChat } from './chat.ts';
import { addFields } from './flags.ts';
import { registerMcp } from './mcp.ts';
import { clientOfRunning, READINGS } from './readings.ts';
import { SHELL_ACTIONS, workspaceFolder, type ShellAction } from './requests.ts';
import { describeAnswer, describeTrouble, printableJson } from './wording.ts';

/** The other actions would bury the other commands in the help. */
const LISTED = ['say', 'press'];

/** A schema's sentence, as the help words a command. */
const asPhrase = (sentence = '') => sentence.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, '');

export function registerShell(program: Command): void {
  // A reader that goes away, as `head -1` does, must not change the exit code.
  process.stdout.on('error', () => {});
  for (const action of SHELL_ACTIONS) {
    const command = program
      .command(action.name, { hidden: !LISTED.includes(action.name) })
      .description(asPhrase(action.description));
    const read = addFields(
      command,
      { ...action.fields, ...StepOptions.shape, ...action.fields },
      action.main,
    );
    command
      .option('--json', 'print {replies, refused, output}')
      .action(() => perform(action, read(), command.getOptionValue('json')));
  }
  registerChat(program);
  for (const { name, main, fields, read } of READINGS) {
    const command = program.command(name).description(asPhrase(fields.description));
    const readFields = addFields(command, fields.shape, main);
    command.option('--json', 'print it as JSON').action(async () => {
      const input = checked(name, fields, readFields());
      const { data, text } = await read(input, await clientOfRunning(workspaceFolder()));
      console.log(command.getOptionValue('json') ? printableJson(data) : text);
      await exit(EXIT.fine);
    });
  }
  program.command('stop').description('end the gateway that "say" started, and its bots').action(stop);
  registerMcp(program);

  const others = SHELL_ACTIONS.flatMap(({ name }) => (LISTED.includes(name) ? [] : name)).toSorted();
  const list = program.createHelp().boxWrap(others.join(', '), 78).replace(/^/gm, '  ');
  program.addHelpText('after', `\nMore actions, each with its own --help:\n${list}`);
}

async function perform(action: ShellAction, input: Record<string, unknown>, json?: boolean): Promise<void> {
  let answer: StepAnswer;
  try {
    const request = action.requestOf(input);
    const { address } = await reachGateway(workspaceFolder(), 'idle');
    answer = await createClient(address)('performStep', request);
  } catch (error) {
    const problem = problemOf(error);
    if (json) console.log(printableJson({ replies: [], refused: [], output: problem.output ?? [], problem }));
    throw error;
  }
  const text = json ? printableJson(answer) : describeAnswer(answer);
  if (text) console.log(text);
  if (answer.problem) console.error(describeTrouble(answer));
  else if (!json && action.isInChat && input.wait !== false && answer.replies.length === 0)
    console.error('(No reply.)');
  await exit(answer.problem ? EXIT.failed : EXIT.fine);
}

async function stop(): Promise<void> {
  const found = await stopBackground(workspaceFolder());
  if (!found) console.log('No gateway is running in this folder.');
  else if (found.background) console.log(`The gateway (process ${found.pid}) and its bots have stopped.`);
  else
    console.log(
      `The gateway (process ${found.pid}) was left running, since "serve" or the editor started it.`,
    );
  await exit(EXIT.fine);
}
