import { createInterface } from 'node:readline';
import { Command, CommanderError } from 'commander';
import PQueue from 'p-queue';
import { z } from 'zod';
import { where } from '../../actions/fields.ts';
import { StepOptions, type StepAnswer, type StepRequest } from '../../api/step-schemas.ts';
import { describeProblem, problemOf, refuse } from '../../core/errors.ts';
import { printable } from '../../core/wording.ts';
import { checked } from '../../runners/live/steps.ts';
import { exit, EXIT } from '../exit.ts';
import { Connection } from './connection.ts';
import { addFields } from './flags.ts';
import { SHELL_ACTIONS, workspaceFolder, type ShellAction } from './requests.ts';
import { describeAnswer, describeTrouble } from './wording.ts';

const HELP = `Type a message, or an action after a colon:
  :press LABEL   :restart   :advance 2h   :say --photo cat.png   :say hi --as lin
Any action of "threadlab --help" will do. Type "::" for a message that starts with a colon, and :quit to leave.`;

const Settings = z.strictObject({ ...where, ...StepOptions.omit({ wait: true }).shape });
type Settings = z.input<typeof Settings>;

const SAY = SHELL_ACTIONS.find(({ name }) => name === 'say')!;
/** The events after which the bot may have something to show. */
const NEWS = new Set(['message', 'message-changed', 'toast', 'output', 'call', 'bot']);

export function registerChat(program: Command): void {
  const command = program.command('chat').description('chat with the bot in this terminal');
  const read = addFields(command, Settings.shape);
  command.action(() => chat(checked('chat', Settings, read())));
}

/** A value reaches up to the next option, so it needs no quotes, and may hold an apostrophe or a backslash. */
function wordsOf(text: string): string[] {
  const [main = '', ...options] = ` ${text}`.split(/\s+(?=--[a-z])/);
  const valueOf = (typed: string) => (typed.trim() ? [typed.trim().replace(/^(["'])(.*)\1$/s, '$2')] : []);
  const flagged = options.flatMap((option) => {
    const [flag = ''] = option.split(/\s/, 1);
    return [flag, ...valueOf(option.slice(flag.length))];
  });
  return [...flagged, '--', ...valueOf(main)];
}

function readAction(line: string, print: (text: string) => void): [ShellAction, Record<string, unknown>] {
  if (!/^:[a-z]/.test(line)) return [SAY, { text: line.replace(/^::/, ':') }];
  const [, name = '', rest = ''] = /^:(\S+)\s*(.*)$/s.exec(line.trimEnd()) ?? [];
  const action =
    SHELL_ACTIONS.find((each) => each.name === name) ??
    refuse(`There is no action "${name}".`, 'Type :help.');
  const command = new Command(`:${name}`).description(action.description).exitOverride();
  const write = (text: string) => print(printable(text.trimEnd()));
  command.configureOutput({ writeOut: write, writeErr: write });
  const read = addFields(command, action.fields, action.main);
  command.parse(wordsOf(rest), { from: 'user' });
  return [action, read()];
}

/** A person sees each reply as it comes. Lines that are piped in each wait until the bot has finished. */
async function chat({ as, in: title, ...options }: Settings): Promise<void> {
  const isLive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const turns = new PQueue({ concurrency: 1 });
  const connection = new Connection(workspaceFolder(), ({ type }) => {
    if (isLive && NEWS.has(type) && turns.size === 0) void take(() => send({ ...options, wait: false }));
  });
  let code: number = EXIT.fine;
  let prompt: (() => void) | undefined;

  function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
    if (!text) return;
    if (isLive) process.stdout.write('\r\u001B[K');
    stream.write(`${text}\n`);
    prompt?.();
  }

  function show({ earlier = [], ...answer }: StepAnswer): void {
    const replies = [...earlier, ...answer.replies].map((reply) =>
      reply.to === here ? { ...reply, to: undefined } : reply,
    );
    print(describeAnswer({ ...answer, replies }));
    print(describeTrouble(answer), process.stderr);
    if (answer.problem) code ||= EXIT.failed;
  }

  async function send(request: StepRequest): Promise<void> {
    const client = await connection.client();
    show(await client('performStep', request));
  }

  const take = (work: () => Promise<void>) =>
    turns.add(work).catch((error: unknown) => {
      // Commander has printed its mistake, or the help that was asked for.
      if (!(error instanceof CommanderError))
        print(printable(describeProblem(problemOf(error))), process.stderr);
      code = EXIT.couldNotRun;
    });

  async function enter(line: string): Promise<void> {
    if (line.trim() === ':help') return print(HELP);
    const [action, input] = readAction(line, print);
    const usual = Object.entries({ as, in: title }).filter(([name, value]) => value && name in action.fields);
    await send(
      action.requestOf({
        ...options,
        ...Object.fromEntries(usual),
        ...(isLive && { wait: false }),
        ...input,
      }),
    );
  }

  const { users } = await (await connection.client())('listUsers', {});
  const here = title ?? as ?? users[0]?.key;
  const lines = createInterface({
    input: process.stdin,
    output: isLive ? process.stdout : undefined,
    prompt: `${here}> `,
  });
  if (isLive) {
    prompt = () => lines.prompt(true);
    print(HELP);
  }
  lines.on('SIGINT', () => lines.close()).on('close', () => (prompt = undefined));
  for await (const line of lines) {
    if (line.trim() === ':quit') break;
    if (line.trim()) void take(() => enter(line));
    prompt?.();
  }
  if (!isLive) await turns.onIdle();
  await connection.close();
  await exit(isLive ? EXIT.fine : code);
}
