import * as vscode from 'vscode';
import { fail } from '../../gateway/core/errors.ts';
import type { DrillResult, Finding } from '../../gateway/runners/check/report.ts';
import type { Recording } from '../../webview/protocol.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import { choose } from '../commands/choices.ts';
import { dotted, forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';

export type Found = DrillResult & { finding: Finding; project: Project };

/** A test's menu gives the test, and the button on its failure gives both that and the message. */
export type FindingArgument = vscode.TestItem | { test?: vscode.TestItem } | undefined;

/** What each drill found when it last ran in this window. */
export class Findings {
  private readonly byTest = new Map<string, Found>();

  record(test: vscode.TestItem, project: Project, result: DrillResult): void {
    const { finding } = result;
    if (finding) this.byTest.set(test.id, { ...result, finding, project });
    else this.byTest.delete(test.id);
    void vscode.commands.executeCommand('setContext', 'threadlab.findings', [...this.byTest.keys()]);
  }

  async choose(argument: FindingArgument): Promise<Found> {
    const test = argument && ('id' in argument ? argument : argument.test);
    const candidates = [...this.byTest].filter(([id]) => id === (test?.id ?? id));
    if (candidates.length === 0)
      fail(
        'invalid_request',
        'No drill has found that since this window opened.',
        'Run the drills in the Test Explorer.',
      );
    const items = candidates.map(([, value]) => ({
      label: titleOf(value),
      description: value.verdict,
      detail: forLabel(value.reason),
      value,
    }));
    return choose('Which finding?', items);
  }
}

const titleOf = ({ id, bot, platform }: Found) => dotted(id, bot, PLATFORM_NAMES[platform]);

export function recordingOf(found: Found): Recording {
  const { reason, platform, finding } = found;
  return {
    title: titleOf(found),
    note: `${reason}\n\nLikely cause: ${finding.cause}\nCure: ${finding.cure}`,
    platform,
    threads: finding.conversations.map(({ thread, messages, markers }) => ({
      label: thread.group?.title ?? messages.find(({ role }) => role === 'user')?.author ?? thread.user,
      messages,
      markers,
    })),
  };
}
