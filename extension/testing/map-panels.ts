import * as vscode from 'vscode';
import { CONFIG_FILE } from '../../gateway/config/file.ts';
import { loadConfig } from '../../gateway/config/load.ts';
import { fail } from '../../gateway/core/errors.ts';
import type { Step } from '../../gateway/actions/index.ts';
import { renderReport } from '../../gateway/runners/report/page.tsx';
import { recordingOf } from '../../gateway/runners/report/recording.ts';
import { dotted } from '../../webview/plain-text.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import type { ChatPanels } from '../chat-panels.ts';
import { choose } from '../commands/choices.ts';
import { forLabel, forNotification } from '../plain-text.ts';
import type { Checked, Findings } from './findings.ts';
import { walk } from '../../gateway/runners/live-walk.ts';

const FOLLOW_LINK = 'threadlab.followMapLink';

/** The page has no script. A link in it names its page and its place on that page, and never what to do. */
export interface MapLink {
  page: number;
  screen?: number;
  result?: number;
}

const titleOf = ({ bot, platform }: Checked) => dotted('Map', bot, PLATFORM_NAMES[platform]);

/** A tab for each bot and platform, with the page that `threadlab check --report` writes. */
export class MapPanels {
  private readonly tabs = new Map<Checked, { view: vscode.WebviewPanel; page: number }>();
  private pageCount = 0;

  constructor(
    private readonly findings: Findings,
    private readonly chats: ChatPanels,
    private readonly runsEnded: () => Promise<void>,
  ) {
    findings.changes.subscribe((checked) => this.draw(checked));
  }

  async choose(): Promise<void> {
    const { checked } = this.findings;
    if (checked.length === 0)
      fail(
        'invalid_request',
        'No drill has run since this window opened.',
        'Run the drills in the Test Explorer.',
      );
    const items = checked.map((value) => ({
      label: forLabel(titleOf(value)),
      description: forLabel(value.project.name),
      value,
    }));
    this.show(await choose('Which map?', items));
  }

  show(checked: Checked, preserveFocus = false): void {
    const open = this.tabs.get(checked);
    if (open) return open.view.reveal(undefined, preserveFocus);
    const view = vscode.window.createWebviewPanel(
      'threadlab.map',
      titleOf(checked),
      { viewColumn: vscode.ViewColumn.Active, preserveFocus },
      { enableCommandUris: [FOLLOW_LINK], enableFindWidget: true, localResourceRoots: [] },
    );
    this.tabs.set(checked, { view, page: 0 });
    view.onDidDispose(() => this.tabs.delete(checked));
    this.draw(checked);
  }

  async follow({ page, screen, result = -1 }: MapLink): Promise<void> {
    const [checked] = [...this.tabs].find(([, tab]) => tab.page === page) ?? [];
    if (!checked) return;
    const { results, maps } = checked.report;
    const found = results[result];
    if (found?.finding) this.chats.openRecording(recordingOf({ ...found, finding: found.finding }));
    const steps = maps[0]?.screens.find(({ id }) => id === screen)?.steps;
    if (steps) await this.openChat(checked, steps);
  }

  private draw(checked: Checked): void {
    const tab = this.tabs.get(checked);
    if (!tab) return;
    const page = (tab.page = ++this.pageCount);
    const hrefOf = (link: MapLink) => `command:${FOLLOW_LINK}?${encodeURIComponent(JSON.stringify([link]))}`;
    tab.view.webview.html = renderReport(checked.report, {
      screen: (screen) => hrefOf({ page, screen }),
      finding: (result) => hrefOf({ page, result: checked.report.results.indexOf(result) }),
    });
  }

  private async openChat({ project, bot, platform }: Checked, steps: Step[]): Promise<void> {
    const title = forNotification(`Taking a new chat with ${bot} to that screen`);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    await vscode.window.withProgress(options, async (_, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort(new vscode.CancellationError()));
      // A test's copy of the bot would share its port with this one.
      await this.runsEnded();
      cancel.signal.throwIfAborted();
      await project.link.start();
      await walk(project.link, {
        bot,
        platform,
        steps,
        config: loadConfig(project.uriOf(CONFIG_FILE).fsPath),
        folder: project.folder,
        signal: cancel.signal,
        onChat: (user, threadId) => this.chats.openToSide(project, { bot, platform, user }, { threadId }),
      });
    });
  }
}
