import { existsSync } from 'node:fs';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import * as vscode from 'vscode';
import { CONFIG_FILE, readText } from '../../gateway/config/file.ts';
import { fail } from '../../gateway/core/errors.ts';
import { Emitter } from '../../gateway/core/events.ts';
import { printable } from '../../gateway/core/wording.ts';
import type { BotMap, DrillResult, Finding, Subject } from '../../gateway/runners/check/report.ts';
import type { Report } from '../../gateway/runners/report/page.tsx';
import { titleOfResult } from '../../gateway/runners/report/recording.ts';
import { choose } from '../commands/choices.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';

export type Found = DrillResult & { finding: Finding; project: Project };

/** What is known of one bot on one platform. Each drill's results are those of its last run. */
export interface Checked extends Subject {
  project: Project;
  report: Report;
}

/** A test's menu gives the test, and the button on its failure gives both that and the message. */
export type FindingArgument =
  vscode.TestItem | { test?: vscode.TestItem; message?: vscode.TestMessage } | undefined;

export const testIdOf = ({ folder }: Project, { bot, platform, id }: Subject & Pick<DrillResult, 'id'>) =>
  `${folder} ${bot}/${platform} ${id}`;

/** What the drills have found in this window. */
export class Findings {
  readonly changes = new Emitter<Checked>();
  checked: Checked[] = [];
  private readonly problems = vscode.languages.createDiagnosticCollection('Threadlab drills');

  /** A run that was of some drills only leaves what the others found. */
  record(project: Project, subject: Subject, run: Report): Checked {
    let checked = this.checked.find(
      (each) => each.project === project && each.bot === subject.bot && each.platform === subject.platform,
    );
    if (checked) {
      const { results, maps } = checked.report;
      const kept = results
        .filter(({ id }) => !run.results.some((result) => result.id === id))
        .map((result) => (run.maps[0] ? movedTo(run.maps[0], maps[0], result) : result));
      checked.report = { ...run, results: [...run.results, ...kept], maps: run.maps[0] ? run.maps : maps };
    } else this.checked.push((checked = { ...subject, project, report: run }));
    this.publish();
    this.changes.emit(checked);
    return checked;
  }

  forget(project: Project): void {
    this.checked = this.checked.filter((each) => each.project !== project);
    this.publish();
  }

  dispose(): void {
    this.problems.dispose();
  }

  async choose(argument: FindingArgument): Promise<Found> {
    const { test, message } =
      argument && 'id' in argument ? { test: argument, message: undefined } : (argument ?? {});
    const candidates = this.all.filter((found) => !test || test.id === testIdOf(found.project, found));
    if (candidates.length === 0)
      fail(
        'invalid_request',
        'No drill has found that since this window opened.',
        'Run the drills in the Test Explorer.',
      );
    const told = candidates.filter(({ reason }) =>
      String(message?.message).startsWith(`${printable(reason)}\n`),
    );
    const items = (told.length > 0 ? told : candidates).map((value) => ({
      label: forLabel(titleOfResult(value)),
      description: value.verdict,
      detail: forLabel(value.reason),
      value,
    }));
    return choose('Which finding?', items);
  }

  private get all(): Found[] {
    return this.checked.flatMap(({ project, report }) =>
      report.results.flatMap(({ finding, ...result }) => (finding ? { ...result, finding, project } : [])),
    );
  }

  private publish(): void {
    const { all } = this;
    const { Error, Warning } = vscode.DiagnosticSeverity;
    this.problems.clear();
    this.problems.set(
      all.map(({ project, finding, ...result }) => {
        const { uri, range } = placeOf(project, result.bot, finding);
        const text = printable(`${result.reason}\nCure: ${finding.cure}`);
        const problem = new vscode.Diagnostic(range, text, result.verdict === 'fail' ? Error : Warning);
        return [uri, [Object.assign(problem, { source: 'Threadlab', code: titleOfResult(result) })]] as const;
      }),
    );
    const testIds = all.map((found) => testIdOf(found.project, found));
    void vscode.commands.executeCommand('setContext', 'threadlab.findings', testIds);
  }
}

/** Each run numbers its screens afresh, so an earlier finding finds its own again by its words. */
function movedTo(map: BotMap, earlier: BotMap | undefined, result: DrillResult): DrillResult {
  const { finding } = result;
  const old = earlier?.screens.find(({ id }) => id === finding?.screen);
  const screen = map.screens.find(({ text }) => text === old?.text)?.id;
  return finding ? { ...result, finding: { ...finding, screen } } : result;
}

function lineInConfig(project: Project, bot: string): number {
  const path = project.uriOf(CONFIG_FILE).fsPath;
  const text = existsSync(path) ? readText(path) : '';
  const tree = parseTree(text);
  const bots = (tree && findNodeAtLocation(tree, ['bots'])?.children) ?? [];
  const name = bots.map((each) => findNodeAtLocation(each, ['name'])).find((node) => node?.value === bot);
  return text.slice(0, name?.offset ?? 0).split('\n').length;
}

/** The line that the bot's stack names, or else the bot's entry in the config. */
export function placeOf(project: Project, bot: string, { location }: Finding): vscode.Location {
  const { file, line } = location ?? { file: CONFIG_FILE, line: lineInConfig(project, bot) };
  return new vscode.Location(project.uriOf(file), new vscode.Range(line - 1, 0, line - 1, 1000));
}
