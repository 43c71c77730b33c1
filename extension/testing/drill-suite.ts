import * as vscode from 'vscode';
import { DRILL_IDS, SCREEN_DRILL_IDS } from '../../gateway/config/drill-ids.ts';
import { describeProblem } from '../../gateway/core/errors.ts';
import { describeNotSimulated } from '../../gateway/driver/wording.ts';
import type { CheckEvent, DrillResult, Subject } from '../../gateway/runners/check/report.ts';
import { describeFinding, describeProgress } from '../../gateway/runners/check/wording.ts';
import { collect, emptyReport } from '../../gateway/runners/report/collect.ts';
import { dotted, preview } from '../../webview/plain-text.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import type { Project } from '../project.ts';
import { placeOf, testIdOf, type Findings } from './findings.ts';
import { messageFor, type Job } from './job.ts';
import type { MapPanels } from './map-panels.ts';
import { groupBy, type Suite } from './suite.ts';

/** The Test Explorer goes on showing a description that is set to `undefined`. */
const NO_DESCRIPTION = '';

/** The continuity check: every drill, for each bot that Threadlab can start and each of its platforms. */
export class DrillSuite implements Suite {
  readonly root: vscode.TestItem;
  readonly dispose: () => void;
  private readonly subjects = new WeakMap<vscode.TestItem, Subject>();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly project: Project,
    private readonly findings: Findings,
    private readonly maps: MapPanels,
  ) {
    this.root = controller.createTestItem(`drills ${project.folder}`, 'Drills');
    this.dispose = project.overview.changes.subscribe(() => this.show());
  }

  botsOf(tests: vscode.TestItem[]): string[] {
    return tests.map((test) => this.subjectOf(test).bot);
  }

  async run(tests: vscode.TestItem[], job: Job): Promise<void> {
    for (const [group, drills] of groupBy(tests, ({ parent }) => parent!))
      await this.check(group, drills, job).finally(() => (group.description = NO_DESCRIPTION));
  }

  /** A finding can overturn a drill's earlier pass, so no drill is judged before the check has finished. */
  private check(group: vscode.TestItem, drills: vscode.TestItem[], job: Job): Promise<void> {
    const subject = this.subjects.get(group)!;
    const { bot, platform } = subject;
    const byId = new Map(drills.map((drill) => [drill.label, drill]));
    const walksScreens = SCREEN_DRILL_IDS.some((id) => byId.has(id));
    const report = emptyReport();
    const args = ['check', bot, '--platform', platform, '--only', [...byId.keys()].join()];
    return job.command<CheckEvent | { type: 'finished' }>(args, drills, (event) => {
      if (event.type !== 'finished' && (event.type !== 'explored' || walksScreens)) collect(report, event);
      switch (event.type) {
        case 'control-started':
          group.description = 'starting…';
          break;
        case 'control-passed':
          group.description = NO_DESCRIPTION;
          job.log(`${bot} on ${PLATFORM_NAMES[platform]}: ${event.summary}`);
          break;
        case 'progress':
          group.description = describeProgress(event.progress);
          break;
        case 'not-simulated':
          job.log(describeNotSimulated(event));
          break;
        case 'not-judged':
          for (const drill of drills) job.errored(drill, messageFor(describeProblem(event.problem)));
          break;
        case 'drill-started':
          if (byId.has(event.id)) job.run.started(byId.get(event.id)!);
          break;
        case 'finished': {
          for (const [id, results] of groupBy(report.results, (result) => result.id))
            if (byId.has(id)) this.judge(byId.get(id)!, results, job);
          const checked = this.findings.record(this.project, subject, report);
          if (report.maps.length > 0) this.maps.show(checked, true);
        }
      }
    });
  }

  private subjectOf({ parent }: vscode.TestItem): Subject {
    return this.subjects.get(parent!)!;
  }

  /** The results are one pass or skip, or the drill's findings, worst first. */
  private judge(drill: vscode.TestItem, results: DrillResult[], job: Job): void {
    const failures: vscode.TestMessage[] = [];
    for (const { id, bot, verdict, reason, finding } of results) {
      const story = finding ? `${reason}\n\n${describeFinding(finding)}` : reason;
      job.log(`${id}: ${verdict}. ${story}`, drill);
      const location = finding?.location && placeOf(this.project, bot, finding);
      if (verdict === 'fail')
        failures.push(Object.assign(messageFor(story), { contextValue: 'threadlab.finding', location }));
    }
    const { verdict, reason, durationMs } = results.find((each) => each.verdict === 'fail') ?? results[0]!;
    const count = results.length > 1 && `${results.length} findings`;
    // The editor has no state for a warning. It passes, as in CI, and says so beside its name.
    drill.description =
      verdict === 'pass'
        ? NO_DESCRIPTION
        : dotted(count, verdict === 'warn' && 'warning', preview(reason, 120));
    if (verdict === 'fail') job.failed(drill, failures, durationMs);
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
          Object.assign(controller.createTestItem(testIdOf(this.project, { ...subject, id: drill }), drill), {
            sortText: String(index).padStart(2, '0'),
          }),
        ),
      );
      this.subjects.set(group, subject);
      root.children.add(group);
    }
  }
}
