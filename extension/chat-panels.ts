import * as vscode from 'vscode';
import { targetKey, type ChatTarget } from '../webview/chat-target.ts';
import type { PanelState, Recording } from '../webview/protocol.ts';
import { loadChatPage } from './chat-page.ts';
import { ChatPanel, titleOf, type Opening } from './chat-panel.ts';
import type { Project } from './project.ts';
import type { Projects } from './projects.ts';

export const CHAT_VIEW = 'threadlab.chat';
export const RECORDING_VIEW = 'threadlab.recording';

const { Active, Beside } = vscode.ViewColumn;

/** The open chats. A bot, platform and user have one tab, unless another is opened to the side. */
export class ChatPanels implements vscode.WebviewPanelSerializer<PanelState | undefined> {
  private panels: ChatPanel[] = [];

  constructor(
    private readonly projects: Projects,
    private readonly context: vscode.ExtensionContext,
  ) {
    projects.removals.subscribe((removed) => {
      for (const { view } of this.panels.filter(({ project }) => project === removed)) view.dispose();
    });
  }

  /** The chat that commands act on: the one with the focus, or else the only one in sight. */
  get inView(): ChatPanel | undefined {
    const visible = this.panels.filter(({ view }) => view.visible);
    return visible.length === 1 ? visible[0] : visible.find(({ view }) => view.active);
  }

  open(project: Project, target: ChatTarget, opening: Opening = {}): void {
    const alike = this.showing(project, target);
    const panel =
      alike.find(({ threadId }) => threadId === opening.threadId) ??
      alike.find(({ view }) => view.active) ??
      alike[0] ??
      this.create(project, target, Active);
    panel.show(opening);
  }

  openToSide(project: Project, target: ChatTarget, opening: Opening = {}): void {
    const open = this.showing(project, target).find(
      ({ view, threadId }) => !view.active && threadId === (opening.threadId ?? threadId),
    );
    if (open) open.show(opening, open.view.visible ? undefined : Beside);
    else this.create(project, target, Beside).show(opening);
  }

  /** Messages to read, with no gateway behind them. */
  openRecording(recording: Recording): void {
    this.play(vscode.window.createWebviewPanel(RECORDING_VIEW, recording.title, Active), recording);
  }

  async deserializeWebviewPanel(view: vscode.WebviewPanel, state: PanelState = {}): Promise<void> {
    const { folder, target, threadId, recording } = state;
    const project = this.projects.find(folder);
    if (recording) this.play(view, recording);
    else if (project && target) this.adopt(new ChatPanel(view, project, target, this.context, threadId));
    else view.dispose();
  }

  private showing(project: Project, target: ChatTarget): ChatPanel[] {
    return this.panels.filter(
      (panel) => panel.project === project && targetKey(panel.target) === targetKey(target),
    );
  }

  private create(project: Project, target: ChatTarget, column: vscode.ViewColumn): ChatPanel {
    const view = vscode.window.createWebviewPanel(CHAT_VIEW, titleOf(project, target), column);
    return this.adopt(new ChatPanel(view, project, target, this.context));
  }

  private adopt(panel: ChatPanel): ChatPanel {
    this.panels.push(panel);
    panel.view.onDidDispose(() => (this.panels = this.panels.filter((other) => other !== panel)));
    return panel;
  }

  private play(view: vscode.WebviewPanel, recording: Recording): void {
    loadChatPage(view, this.context.extensionUri, ({ type }) => {
      if (type === 'ready') void view.webview.postMessage({ type: 'recording', recording });
    });
  }
}
