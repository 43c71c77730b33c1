import * as vscode from 'vscode';
import type { Debug } from '../../gateway/bots/status.ts';
import { followCli, forkCli } from '../../gateway/cli/child.ts';
import { describeProblem } from '../../gateway/core/errors.ts';
import { printable } from '../../gateway/core/wording.ts';
import type { Project } from '../project.ts';
import { findUserNode } from '../user-node.ts';

/** One project's share of a test run. It runs the same commands as CI does, and sees that no test goes unjudged. */
export class Job {
  private readonly judged = new Set<vscode.TestItem>();

  constructor(
    private readonly project: Project,
    readonly run: vscode.TestRun,
    private readonly cancel: AbortSignal,
    readonly debug?: Debug,
  ) {}

  /** Answers once the command and its bots are gone. */
  async command<Report extends { type: string }>(
    args: string[],
    tests: vscode.TestItem[],
    onReport: (report: Report) => void,
  ): Promise<void> {
    const execPath = await findUserNode(this.project.folder);
    if (this.cancel.aborted) return;
    const env = { THREADLAB_DEBUG_ENV: this.debug && JSON.stringify(this.debug.env) };
    const child = forkCli({ ...this.project.home, execPath }, args, env);
    const { problem, errors } = await followCli(child, this.cancel, onReport);
    if (this.cancel.aborted) return;
    const reason = problem
      ? describeProblem(problem)
      : `"threadlab ${args[0]}" ended without a result for this test.\n${errors}`;
    for (const test of tests.filter((each) => !this.judged.has(each))) this.errored(test, messageFor(reason));
  }

  passed(test: vscode.TestItem, durationMs: number): void {
    this.run.passed(this.judge(test), durationMs);
  }

  failed(
    test: vscode.TestItem,
    message: vscode.TestMessage | vscode.TestMessage[],
    durationMs: number,
  ): void {
    this.run.failed(this.judge(test), message, durationMs);
  }

  errored(test: vscode.TestItem, message: vscode.TestMessage): void {
    this.run.errored(this.judge(test), message);
  }

  skipped(test: vscode.TestItem): void {
    this.run.skipped(this.judge(test));
  }

  log(text: string, test?: vscode.TestItem): void {
    this.run.appendOutput(`${printable(text)}\n`.replaceAll('\n', '\r\n'), undefined, test);
  }

  private judge(test: vscode.TestItem): vscode.TestItem {
    this.judged.add(test);
    return test;
  }
}

/** A plain string, never Markdown: it quotes what users and bots said. */
export const messageFor = (text: string) => new vscode.TestMessage(printable(text));
