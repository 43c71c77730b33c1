import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '../api/client.ts';
import type { GatewayEvent } from '../api/events.ts';
import type { CheckInfo, CheckReport, CheckRequest, Runners } from '../api/runners.ts';
import { isManaged } from '../bots/supervisor.ts';
import { CONFIG_FILE } from '../config/file.ts';
import type { Workspace } from '../config/workspace.ts';
import { fail, problemOf, refuse, type Problem } from '../core/errors.ts';
import type { Emitter } from '../core/events.ts';
import type { CheckEvent, Progress } from '../runners/check/report.ts';
import { walk } from '../runners/live-walk.ts';
import { collect, emptyReport } from '../runners/report/collect.ts';
import type { Report } from '../runners/report/page.tsx';
import { exportThread } from '../runners/scenarios/export.ts';
import { followCli, forkCli } from './child.ts';

interface RunnerHost {
  client: Client;
  events: Emitter<GatewayEvent>;
  workspace: Workspace;
  assetFolder: string;
}

interface Check extends CheckRequest, Pick<CheckInfo, 'id' | 'state' | 'problem'> {
  progress?: Progress;
  report: Report;
  cancel: AbortController;
  ended?: Promise<void>;
}

const infoOf = ({ id, bot, platform, state, problem, progress, report }: Check): CheckInfo => ({
  id,
  bot,
  platform,
  state,
  problem,
  progress,
  results: report.results.map((result) => ({
    id: result.id,
    verdict: result.verdict,
    reason: result.reason,
  })),
});

/** The runners of `threadlab serve`. A check is the same command as in CI, in a process of its own. */
export class ServedRunners implements Runners {
  /** The last of each bot and platform. */
  private checks: Check[] = [];
  private readonly closing = new AbortController();

  constructor(private readonly host: RunnerHost) {}

  listChecks(): CheckInfo[] {
    return this.checks.map(infoOf);
  }

  startCheck({ bot, platform, only }: CheckRequest): CheckInfo {
    const { workspace } = this.host;
    workspace.inbox(bot, platform);
    if (!isManaged(workspace.bot(bot)))
      fail(
        'bot_not_managed',
        `${bot} has no "command", so the check cannot start or kill it.`,
        `Add one in ${CONFIG_FILE}.`,
      );
    const running = this.checks.find(({ state }) => state === 'running');
    if (running) refuse(`The check of ${running.bot} is still running.`, 'Wait for it, or stop it.');

    const check: Check = {
      id: crypto.randomUUID(),
      bot,
      platform,
      only,
      state: 'running',
      report: emptyReport(),
      cancel: new AbortController(),
    };
    this.checks = [...this.checks.filter((other) => other.bot !== bot || other.platform !== platform), check];
    check.ended = this.run(check)
      .catch(problemOf)
      .then((problem) => {
        if (check.cancel.signal.aborted) check.state = 'stopped';
        else Object.assign(check, { state: problem ? 'failed' : 'finished', problem });
        this.announce(check);
      });
    this.announce(check);
    return infoOf(check);
  }

  async stopCheck(id: string): Promise<CheckInfo> {
    const check = this.find(id);
    check.cancel.abort();
    await check.ended;
    return infoOf(check);
  }

  async readReport(id: string): Promise<CheckReport> {
    const { state, report } = this.find(id);
    if (state !== 'finished')
      refuse('That check has not finished, so it has no report.', 'Let one run to its end.');
    const { renderForWorkbench } = await import('../runners/report/workbench.ts');
    return renderForWorkbench(report);
  }

  async openScreen(id: string, screen: number): ReturnType<Runners['openScreen']> {
    const { bot, platform, report } = this.find(id);
    const { steps } =
      report.maps[0]?.screens.find((each) => each.id === screen) ??
      refuse(`The map has no screen ${screen}.`, 'Take its id from the report.');
    const { config, folder } = this.host.workspace;
    let opened: { user: string; threadId: string } | undefined;
    const problem = await walk(this.host, {
      bot,
      platform,
      steps,
      config,
      folder,
      signal: this.closing.signal,
      onChat: (user, threadId) => (opened = { user, threadId }),
    }).then(
      () => undefined,
      (error: unknown) => (opened ? problemOf(error) : Promise.reject(error)),
    );
    return { ...opened!, problem };
  }

  exportThread(threadId: string): Promise<string> {
    return exportThread(this.host.client, threadId);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.checks.map(({ id }) => this.stopCheck(id)));
  }

  private find(id: string): Check {
    return (
      this.checks.find((check) => check.id === id) ??
      fail(
        'unknown_check',
        'There is no such check.',
        'Run it again. Only the last one of a bot is kept, until the gateway stops.',
      )
    );
  }

  private announce(check: Check): void {
    this.host.events.emit({ type: 'check', check: infoOf(check) });
  }

  /** A bot that cannot run twice at once steps aside for its check. */
  private async run(check: Check): Promise<Problem | undefined> {
    const problem = await this.runCommand(check);
    if (problem?.code !== 'already_running' || check.cancel.signal.aborted) return problem;
    const { client } = this.host;
    await client('stopBot', { name: check.bot });
    check.report = emptyReport();
    try {
      return await this.runCommand(check);
    } finally {
      // A bot that fails to start reports that itself.
      if (!this.closing.signal.aborted) await client('startBot', { name: check.bot }).catch(() => {});
    }
  }

  /** Gives the reason why there is no verdict, if there is none. */
  private async runCommand(check: Check): Promise<Problem | undefined> {
    const { workspace, assetFolder } = this.host;
    const { folder } = workspace;
    // With no config, the command finds the bot as this gateway did.
    const named = existsSync(join(folder, CONFIG_FILE)) ? [check.bot] : [];
    const only = check.only ? ['--only', check.only.join()] : [];
    const args = ['check', ...named, '--platform', check.platform, ...only];
    const child = forkCli({ folder, cliPath: join(assetFolder, 'cli.cjs') }, args);
    let hasFinished = false;
    const { problem, errors } = await followCli<CheckEvent | { type: 'finished' }>(
      child,
      check.cancel.signal,
      (event) => {
        if (event.type === 'finished') hasFinished = true;
        else collect(check.report, event);
        if (event.type === 'progress') check.progress = event.progress;
        if (event.type === 'progress' || event.type === 'drill-ended') this.announce(check);
      },
    );
    if (problem || hasFinished) return problem ?? check.report.unjudged[0]?.problem;
    return {
      code: 'internal',
      message: 'The check ended without a result.',
      fix: 'Run "threadlab check" in a terminal to see why.',
      output: errors.split('\n').filter(Boolean),
    };
  }
}
