import * as vscode from 'vscode';
import type { Debug } from '../../gateway/bots/status.ts';
import type { ChatPanels } from '../chat-panels.ts';
import { mappingOfTests } from '../debug/path-mapping.ts';
import { startSession, type Session } from '../debug/session.ts';
import { showError } from '../notifications.ts';
import type { Project } from '../project.ts';
import type { Projects } from '../projects.ts';
import { requireTrust } from '../trust.ts';
import { DrillSuite } from './drill-suite.ts';
import { Findings } from './findings.ts';
import { Job } from './job.ts';
import { MapPanels } from './map-panels.ts';
import { ScenarioSuite } from './scenario-suite.ts';
import { childrenOf, type Suite } from './suite.ts';

const { Run, Debug: Debugging } = vscode.TestRunProfileKind;

type Share = [suite: Suite, tests: vscode.TestItem[]];

/** Scenarios and drills in the Test Explorer. It appears with the first project. */
export class TestExplorer {
  readonly findings = new Findings();
  readonly maps: MapPanels;
  private controller?: vscode.TestController;
  private readonly suites = new Map<Project, [ScenarioSuite, DrillSuite]>();
  /** Runs take turns, because two copies of a bot would share its files and its port. */
  private lastRun = Promise.resolve();

  constructor(
    projects: Projects,
    chats: ChatPanels,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.maps = new MapPanels(this.findings, chats, () => this.lastRun);
    projects.additions.subscribe((project) => {
      const controller = (this.controller ??= this.createController());
      this.suites.set(project, [
        new ScenarioSuite(controller, project),
        new DrillSuite(controller, project, this.findings, this.maps),
      ]);
      this.showRoots();
    });
    projects.removals.subscribe((project) => {
      for (const suite of this.suites.get(project) ?? []) suite.dispose();
      this.suites.delete(project);
      this.findings.forget(project);
      this.showRoots();
    });
  }

  dispose(): void {
    for (const suite of [...this.suites.values()].flat()) suite.dispose();
    this.controller?.dispose();
    this.findings.dispose();
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController('threadlab', 'Threadlab');
    const start = (request: vscode.TestRunRequest) => this.start(controller.createTestRun(request), request);
    controller.createRunProfile('Run', Run, start, true);
    controller.createRunProfile('Debug', Debugging, start, true);
    controller.refreshHandler = async () => {
      await Promise.all([...this.suites.values()].map(([scenarios]) => scenarios.scan()));
    };
    return controller;
  }

  private showRoots(): void {
    for (const [{ name }, suites] of this.suites)
      for (const { root } of suites) root.description = this.suites.size > 1 ? name : undefined;
    this.controller?.items.replace([...this.suites.values()].flat().map(({ root }) => root));
  }

  private start(run: vscode.TestRun, request: vscode.TestRunRequest): Promise<void> {
    const cancel = new AbortController();
    run.token.onCancellationRequested(() => cancel.abort());
    const plans = Array.from(this.suites, ([project, suites]) => {
      const shares = suites.map((suite): Share => [suite, selectedIn(suite.root, request)]);
      return { project, shares: shares.filter(([, tests]) => tests.length > 0) };
    }).filter(({ shares }) => shares.length > 0);
    for (const { shares } of plans)
      for (const test of shares.flatMap(([, tests]) => tests)) run.enqueued(test);

    return (this.lastRun = this.lastRun
      .then(async () => {
        requireTrust();
        for (const { project, shares } of plans) {
          if (cancel.signal.aborted) return;
          const debugging =
            request.profile?.kind === Debugging ? await this.debug(project, run, cancel) : undefined;
          const job = new Job(project, run, cancel.signal, debugging?.debug);
          await runShares(project, shares, job).finally(() => debugging?.finish());
        }
      })
      .catch(showError)
      .finally(() => run.end()));
  }

  /** Stopping the debugger cancels the run. */
  private async debug(project: Project, testRun: vscode.TestRun, cancel: AbortController) {
    let onReady!: (debug: Debug) => void;
    const ready = new Promise<Debug>((resolve) => (onReady = resolve));
    const { extensionUri } = this;
    const session: Session = await startSession({
      name: 'Threadlab: tests',
      folder: project.folder,
      mapping: mappingOfTests(project),
      extensionUri,
      testRun,
      onReady,
      onHalt: () => cancel.abort(),
    });
    cancel.signal.addEventListener('abort', () => session.pauses.kill());
    let isFinished = false;
    const stopped = session.ended.then(() => void (isFinished || cancel.abort()));
    return {
      debug: await Promise.race([ready, stopped]),
      finish() {
        isFinished = true;
        if (!cancel.signal.aborted) session.breakpoints.warnOfUnbound();
        return session.stop();
      },
    };
  }
}

/** The leaves under a suite's root that the request asks for. */
function selectedIn(root: vscode.TestItem, { include, exclude }: vscode.TestRunRequest): vscode.TestItem[] {
  const visit = (item: vscode.TestItem, isInsideIncluded: boolean): vscode.TestItem[] => {
    if (exclude?.includes(item)) return [];
    const isIncluded = isInsideIncluded || !include || include.includes(item);
    if (item.children.size > 0) return childrenOf(item).flatMap((child) => visit(child, isIncluded));
    return isIncluded && item !== root ? [item] : [];
  };
  return visit(root, false);
}

/** A test starts its own copy of the bot. Where two cannot run at once, the one that the user chats with steps aside. */
async function runShares({ client, link }: Project, shares: Share[], job: Job): Promise<void> {
  const needed = new Set(shares.flatMap(([suite, tests]) => suite.botsOf(tests)));
  const { bots } = link.state === 'up' ? await client('listBots', {}) : { bots: [] };
  const running: typeof bots = [];
  for (const bot of bots) {
    const { name, managed, pid, state } = bot;
    if (!needed.has(name) || !managed || !(pid || state === 'starting')) continue;
    if (job.debug || !(await client('checkSideBySide', { name })).canRunSideBySide) running.push(bot);
  }
  try {
    for (const { name } of running) {
      job.log(`${name} is stopped for this run, and starts again after it.`);
      await client('stopBot', { name });
    }
    for (const [suite, tests] of shares) await suite.run(tests, job);
  } finally {
    // A bot that fails to start reports that itself.
    await Promise.allSettled(running.map(({ name }) => client('startBot', { name })));
  }
}
