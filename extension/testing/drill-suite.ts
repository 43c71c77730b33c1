import * as vscode from 'vscode';
import { DRILL_IDS } from '../../gateway/config/drill-ids.ts';
import { describeProblem } from '../../gateway/core/errors.ts';
import { describeNotSimulated } from '../../gateway/driver/wording.ts';
import type { CheckEvent, DrillResult, Subject } from '../../gateway/runners/check/report.ts';
import { describeFinding } from '../../gateway/runners/check/wording.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import { dotted, preview } from '../plain-text.ts';
import type { Project } from '../project.ts';
import type { Findings } from './findings.ts';
import { messageFor, type Job } from './job.ts';
import { groupBy, type Suite } from './suite.ts';

/** The continuity check: every drill, for each bot that Threadlab can start and each of its platforms. */
export class DrillSuite implements Suite {
  readonly root: vscode.TestItem;
  readonly dispose: () => void;
  private readonly subjects = new WeakMap<vscode.TestItem, Subject>();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly project: Project,
    private readonly findings: Findings,
  ) {
    this.root = controller.createTestItem(`drills ${project.folder}`, 'Drills');
    this.dispose = project.overview.changes.subscribe(() => this.show());
  }

  botsOf(tests: vscode.TestItem[]): string[] {
    return tests.map((test) => this.subjectOf(test).bot);
  }

  async run(tests: vscode.TestItem[], job: Job): Promise<void> {
    for (const [{ bot, platform }, drills] of groupBy(tests, (test) => this.subjectOf(test))) {
      const byId = new Map(drills.map((drill) => [drill.label, drill]));
      const args = ['check', bot, '--platform', platform, '--only', [...byId.keys()].join()];
      await job.command<CheckEvent>(args, drills, (event) => {
        if (event.type === 'control-passed')
          job.log(`${bot} on ${PLATFORM_NAMES[platform]}: ${event.summary}`);
        if (event.type === 'not-simulated') job.log(describeNotSimulated(event));
        if (event.type === 'not-judged')
          for (const drill of drills) job.errored(drill, messageFor(describeProblem(event.problem)));
        if (event.type === 'drill-started' && byId.has(event.id)) job.run.started(byId.get(event.id)!);
        if (event.type === 'drill-ended' && byId.has(event.result.id))
          this.judge(byId.get(event.result.id)!, event.result, job);
      });
    }
  }

  private subjectOf({ parent }: vscode.TestItem): Subject {
    return this.subjects.get(parent!)!;
  }

  private judge(drill: vscode.TestItem, result: DrillResult, job: Job): void {
    const { id, verdict, reason, finding, durationMs } = result;
    const story = finding ? `${reason}\n\n${describeFinding(finding)}` : reason;
    job.log(`${id}: ${verdict}. ${story}`, drill);
    // The editor has no state for a warning. It passes, as in CI, and says so beside its name.
    drill.description =
      verdict === 'pass' ? undefined : dotted(verdict === 'warn' && 'warning', preview(reason, 120));
    this.findings.record(drill, this.project, result);
    if (verdict === 'fail')
      job.failed(drill, Object.assign(messageFor(story), { contextValue: 'threadlab.finding' }), durationMs);
    else if (verdict === 'skipped') job.skipped(drill);
    else job.passed(drill, durationMs);
  }

  private show(): void {
    const { controller, root } = this;
    const wanted = new Map<string, Subject>(
      this.project.overview.bots
        .filter(({ managed }) => managed)
        .flatMap(({ name: bot, platforms }) =>
          platforms.map((platform) => [`${bot}/${platform}`, { bot, platform }] as const),
        ),
    );
    for (const [id] of root.children) if (!wanted.has(id)) root.children.delete(id);
    for (const [id, subject] of wanted) {
      if (root.children.get(id)) continue;
      const group = controller.createTestItem(id, `${subject.bot} on ${PLATFORM_NAMES[subject.platform]}`);
      group.children.replace(
        DRILL_IDS.map((drill, index) =>
          Object.assign(controller.createTestItem(`${this.project.folder} ${id} ${drill}`, drill), {
            sortText: String(index).padStart(2, '0'),
          }),
        ),
      );
      this.subjects.set(group, subject);
      root.children.add(group);
    }
  }
}
