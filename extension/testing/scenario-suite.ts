import { basename, dirname, relative } from 'node:path';
import * as vscode from 'vscode';
import { describeProblem, problemOf } from '../../gateway/core/errors.ts';
import type { Platform } from '../../gateway/core/model.ts';
import {
  findScenarios,
  readScenario,
  SCENARIO_GLOB,
  workspaceAbove,
} from '../../gateway/runners/scenarios/files.ts';
import type { ParsedScenario } from '../../gateway/runners/scenarios/parse.ts';
import type { ScenarioMessage, ScenarioResult } from '../../gateway/runners/scenarios/report.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import { showError } from '../notifications.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';
import { messageFor, type Job } from './job.ts';
import { childrenOf, groupBy, type Suite } from './suite.ts';

const RESCAN_GAP_MS = 100;
const atLine = (line: number) => new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);

/** A project's scenario files. One that runs on several platforms has a test for each. */
export class ScenarioSuite implements Suite {
  readonly root: vscode.TestItem;
  private files = new Map<string, ParsedScenario>();
  private readonly mistakes = vscode.languages.createDiagnosticCollection('threadlab');
  private readonly watcher: vscode.FileSystemWatcher;
  private readonly unsubscribe: () => void;
  private timer?: NodeJS.Timeout;
  private shown?: string;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly project: Project,
  ) {
    this.root = controller.createTestItem(`scenarios ${project.folder}`, 'Scenarios');
    this.watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(project.folder, SCENARIO_GLOB),
    );
    for (const event of [this.watcher.onDidCreate, this.watcher.onDidChange, this.watcher.onDidDelete])
      event(() => this.scanSoon());
    this.unsubscribe = project.overview.changes.subscribe(() => this.show());
    this.scanSoon();
  }

  async scan(): Promise<void> {
    const paths = await scenariosOf(this.project.folder);
    this.files = new Map(paths.map((path) => [vscode.Uri.file(path).fsPath, readScenario(path)]));
    this.mistakes.clear();
    for (const [path, { mistakes }] of this.files) {
      const diagnostics = mistakes.map(({ line, column, message, fix }) => {
        const range = atLine(line).with({ start: new vscode.Position(line - 1, column - 1) });
        return Object.assign(new vscode.Diagnostic(range, `${message} ${fix}`), { source: 'Threadlab' });
      });
      this.mistakes.set(vscode.Uri.file(path), diagnostics);
    }
    this.show();
  }

  botsOf(tests: vscode.TestItem[]): string[] {
    return tests.flatMap((test) => this.configuredBotOf(this.files.get(fileOf(test)))?.name ?? []);
  }

  async run(tests: vscode.TestItem[], job: Job): Promise<void> {
    const wanted = new Set(tests);
    const isWholeFile = (test: vscode.TestItem) =>
      !this.platformOf(test) || childrenOf(test.parent!).every((sibling) => wanted.has(sibling));
    for (const [only, batch] of groupBy(tests, (test) =>
      isWholeFile(test) ? undefined : this.platformOf(test),
    )) {
      const byFile = groupBy(batch, fileOf);
      const args = ['test', ...byFile.keys(), ...(only ? ['--platform', only] : [])];
      await job.command<ScenarioMessage>(args, batch, (report) => {
        const isMeant = (test: vscode.TestItem) =>
          !report.platform || (this.platformOf(test) ?? report.platform) === report.platform;
        for (const test of byFile.get(vscode.Uri.file(report.file).fsPath)?.filter(isMeant) ?? []) {
          if (report.type === 'scenario-started') job.run.started(test);
          if (report.type === 'scenario-output') job.log(report.text, test);
          if (report.type === 'scenario-ended') judge(test, report, job);
        }
      });
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.unsubscribe();
    this.watcher.dispose();
    this.mistakes.dispose();
  }

  private scanSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.scan().catch(showError), RESCAN_GAP_MS);
  }

  private platformOf(test: vscode.TestItem): Platform | undefined {
    return test.parent === this.root ? undefined : (test.id as Platform);
  }

  private configuredBotOf(parsed?: ParsedScenario) {
    const { bots } = this.project.overview;
    const bot = parsed?.scenario?.bot ?? (bots.length === 1 ? bots[0]?.name : undefined);
    return bots.find(({ name }) => name === bot);
  }

  private show(): void {
    const rows = Array.from(this.files, ([path, parsed]) => {
      const { platforms, bot } = parsed.scenario ?? {};
      const own = typeof bot === 'object' ? bot : this.configuredBotOf(parsed);
      return { path, title: parsed.title, platforms: platforms ?? own?.platforms ?? [] };
    });
    // The overview changes with every message, and the tests seldom with it.
    if (this.shown === (this.shown = JSON.stringify(rows))) return;
    const create = (id: string, label: string, path: string) =>
      Object.assign(this.controller.createTestItem(id, forLabel(label), vscode.Uri.file(path)), {
        range: atLine(1),
      });
    this.root.children.replace(
      rows.map(({ path, title, platforms }) => {
        const file = create(path, title ?? basename(path).replace(/\.chat\.ya?ml$/, ''), path);
        file.description = relative(this.project.folder, path);
        if (platforms.length > 1)
          file.children.replace(
            [...new Set(platforms)].map((each) => create(each, PLATFORM_NAMES[each], path)),
          );
        return file;
      }),
    );
  }
}

/** Without those that belong to another config, further down. */
async function scenariosOf(folder: string): Promise<string[]> {
  const paths = await findScenarios([], folder).catch((error: unknown) => {
    if (problemOf(error).code === 'scenario_invalid') return [];
    throw error;
  });
  return paths.filter((path) => workspaceAbove(dirname(path)) === folder);
}

const fileOf = ({ uri }: vscode.TestItem) => uri!.fsPath;

function judge(test: vscode.TestItem, result: ScenarioResult, job: Job): void {
  if (result.outcome === 'passed') {
    for (const { line, message } of result.notes)
      job.log(`${basename(result.file)}:${line ?? 1}: ${message}`, test);
    return job.passed(test, result.durationMs);
  }
  const location = new vscode.Location(test.uri!, atLine(result.line ?? 1));
  if (result.outcome === 'error')
    return job.errored(test, Object.assign(messageFor(describeProblem(result.problem)), { location }));
  const { message, expected, actual } = result.failure;
  // The editor shows a diff in place of the message, so the whole story goes to the output too.
  job.log(message, test);
  const diff = Object.assign(messageFor(message), {
    location,
    expectedOutput: expected,
    actualOutput: actual,
  });
  job.failed(test, diff, result.durationMs);
}
