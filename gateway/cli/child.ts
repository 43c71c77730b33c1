import { fork, type ChildProcess } from 'node:child_process';
import { addAbortListener, once } from 'node:events';
import type { Address } from '../api/client.ts';
import { ThreadlabError, type Problem } from '../core/errors.ts';
import type { ParentMessage } from './parent.ts';

const KEPT_ERROR_LENGTH = 4000;

export interface CliHome {
  folder: string;
  cliPath: string;
  /** The Node to run it on. Without it, this process's own. */
  execPath?: string;
}

/** A `threadlab` command stops when its channel to this process closes. */
export function forkCli(
  { folder, cliPath, execPath }: CliHome,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  input?: string,
): ChildProcess {
  const child = fork(cliPath, args, {
    cwd: folder,
    // So that it outlives its parent just long enough to stop its bots gracefully.
    detached: true,
    env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: '1' },
    execPath,
    execArgv: [],
    stdio: [input === undefined ? 'ignore' : 'pipe', 'ignore', 'pipe', 'ipc'],
  });
  // A command that stops reading says why in its reports.
  child.stdin?.on('error', () => {}).end(input);
  return child;
}

/** The address of the gateway that a forked `serve` runs. `describeEnd` words the error if it ends first. */
export function untilListening(child: ChildProcess, describeEnd: () => string): Promise<Address> {
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('message', (message: ParentMessage) =>
      message.type === 'listening' ? resolve(message.address) : reject(new ThreadlabError(message.problem)),
    );
    child.on('close', () => reject(new Error(describeEnd())));
  });
}

/** Passes a command's reports on. Answers once it and its bots are gone, with any refusal and the end of its stderr. */
export async function followCli<Report extends { type: string }>(
  child: ChildProcess,
  cancel: AbortSignal,
  onReport: (report: Report) => void,
): Promise<{ problem?: Problem; errors: string }> {
  let problem: Problem | undefined;
  let errors = '';
  child.stderr
    ?.setEncoding('utf8')
    .on('data', (text) => (errors = (errors + text).slice(-KEPT_ERROR_LENGTH)));
  child.on('message', (report: Report | ParentMessage) => {
    if (report.type === 'failed' && 'problem' in report) problem = report.problem;
    else if (!cancel.aborted) onReport(report as Report);
  });
  const cancelling = addAbortListener(cancel, () => child.connected && child.disconnect());
  // A child that its parent has disconnected never reports `close`.
  await Promise.all([once(child, 'exit'), once(child, 'disconnect')]).finally(cancelling[Symbol.dispose]);
  return { problem, errors };
}
