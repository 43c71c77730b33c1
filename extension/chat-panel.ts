import * as vscode from 'vscode';
import { problemOf } from '../gateway/core/errors.ts';
import { targetKey, type ChatTarget } from '../webview/chat-target.ts';
import type { ToExtension, ToPanel } from '../webview/protocol.ts';
import { titleOfTarget } from '../webview/summaries.ts';
import { loadChatPage } from './chat-page.ts';
import { showError } from './notifications.ts';
import type { Project } from './project.ts';
import { saveFile } from './save-file.ts';

export interface Opening {
  threadId?: string;
  isFresh?: boolean;
  /** The message to scroll to. */
  messageId?: number;
}

/** One chat's tab. It relays between the page and the gateway, and remembers which thread is shown. */
export class ChatPanel {
  /** What to open once the page is ready. */
  private opening: Opening = {};
  private isReady = false;
  /** Each new page numbers its calls afresh, so it must not get an earlier page's answers. */
  private pageCount = 0;

  constructor(
    readonly view: vscode.WebviewPanel,
    readonly project: Project,
    readonly target: ChatTarget,
    private readonly context: vscode.ExtensionContext,
    public threadId?: string,
  ) {
    loadChatPage(view, context.extensionUri, (message) => {
      this.onMessage(message).catch((error: unknown) => showError(error, project.folder));
    });
    view.onDidChangeViewState(() => (this.isReady &&= view.visible));
    const subscriptions = [
      project.link.events.subscribe((event) => {
        if (this.isReady && event.type !== 'output') this.post({ type: 'event', event });
      }),
      project.overview.changes.subscribe(() => (view.title = titleOf(project, target))),
    ];
    view.onDidDispose(() => {
      for (const unsubscribe of subscriptions) unsubscribe();
      this.isReady = false;
    });
  }

  /** What a command that is run from this chat acts on. */
  get subject() {
    return { ...this.target, folder: this.project.folder, threadId: this.threadId };
  }

  show(opening: Opening, column?: vscode.ViewColumn): void {
    this.opening = opening;
    this.view.reveal(column);
    if (!this.isReady) return;
    if (opening.threadId || opening.isFresh) this.open(true);
    else this.post({ type: 'focus' });
  }

  private get memoryKey(): string {
    return `thread ${this.project.folder} ${targetKey(this.target)}`;
  }

  private open(takesFocus: boolean): void {
    const remembered = this.threadId ?? this.context.workspaceState.get<string>(this.memoryKey);
    const { threadId = remembered, isFresh, messageId } = this.opening;
    this.opening = {};
    this.post({ type: 'open', folder: this.project.folder, target: this.target, threadId, isFresh });
    if (threadId && messageId) this.post({ type: 'reveal', threadId, messageId });
    else if (takesFocus) this.post({ type: 'focus' });
  }

  private async onMessage(message: ToExtension): Promise<void> {
    const { link, counts } = this.project;
    const run = (command: string, more: object = {}) =>
      vscode.commands.executeCommand(`threadlab.${command}`, { ...this.subject, ...more });
    switch (message.type) {
      case 'ready':
        this.isReady = true;
        this.pageCount++;
        this.open(this.view.active);
        if (link.state === 'down')
          this.post({ type: 'event', event: { type: 'disconnected', problem: link.problem } });
        break;
      case 'remember':
        this.threadId = message.threadId;
        await this.context.workspaceState.update(this.memoryKey, message.threadId);
        break;
      case 'seen':
        counts.markSeen(message.threadId, message.messageId);
        break;
      case 'save':
        await saveFile(this.project, message.fileId, message.name);
        break;
      case 'action':
        await run(message.action);
        break;
      case 'inspect':
        await run('inspectMessage', { threadId: message.threadId, messageId: message.messageId });
        break;
      case 'saveScenario':
        await run('saveScenario', { threadId: message.threadId });
        break;
      case 'call': {
        const page = this.pageCount;
        const answer = await link.client(message.operation, message.input as never).then(
          (output) => ({ output }),
          (error: unknown) => ({ problem: problemOf(error) }),
        );
        if (this.isReady && page === this.pageCount) this.post({ type: 'answer', id: message.id, ...answer });
      }
    }
  }

  private post(message: ToPanel): void {
    void this.view.webview.postMessage(message);
  }
}

export const titleOf = ({ overview }: Project, target: ChatTarget) => titleOfTarget(overview, target);
