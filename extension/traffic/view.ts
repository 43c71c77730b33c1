import * as vscode from 'vscode';
import { problemOf } from '../../gateway/core/errors.ts';
import type { Call } from '../../gateway/network/traffic/schema.ts';
import { titleOfCall } from '../../gateway/services/describe.ts';
import { dotted, preview } from '../../webview/plain-text.ts';
import { describeOutcome, describeWay } from '../../webview/summaries.ts';
import { icon } from '../icon.ts';
import type { Project } from '../project.ts';
import type { Projects } from '../projects.ts';
import { Rows } from '../tree/rows.ts';

const SHOWN_CALLS = 500;
const REFRESH_GAP_MS = 200;

export interface CallRow {
  project: Project;
  call: Call;
}

export interface TrafficFilter {
  errors?: boolean;
  thread?: { project: Project; id: string; title: string };
}

/** The latest calls between bots and their services, newest first. The editor asks for them only while it shows. */
export class TrafficView implements vscode.TreeDataProvider<CallRow> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView('threadlab.traffic', { treeDataProvider: this });
  private readonly rows = new Rows(4 * SHOWN_CALLS);
  private filter: TrafficFilter = {};
  private timer?: NodeJS.Timeout;

  constructor(private readonly projects: Projects) {
    projects.additions.subscribe(({ link }) =>
      link.events.subscribe(({ type }) => {
        if (['call', 'erased', 'connected', 'disconnected'].includes(type)) this.refreshSoon();
      }),
    );
    projects.removals.subscribe((removed) => {
      this.narrow(this.filter.thread?.project === removed ? { thread: undefined } : {});
    });
  }

  narrow(changed: TrafficFilter): void {
    const { errors, thread } = (this.filter = { ...this.filter, ...changed });
    this.view.description = dotted(errors && 'errors', thread?.title);
    void vscode.commands.executeCommand('setContext', 'threadlab.traffic.errorsOnly', Boolean(errors));
    void vscode.commands.executeCommand('setContext', 'threadlab.traffic.oneThread', Boolean(thread));
    this.changed.fire();
  }

  async getChildren(parent?: CallRow): Promise<CallRow[]> {
    if (parent) return [];
    const { errors, thread } = this.filter;
    const rows: CallRow[] = [];
    const notes: string[] = [];
    for (const project of thread ? [thread.project] : this.projects.all) {
      const { calls } = await project
        .client('listCalls', { errors, threadId: thread?.id, limit: SHOWN_CALLS })
        .catch((error: unknown) => {
          notes.push(`Could not read the traffic of ${project.name}. ${problemOf(error).message}`);
          return { calls: [] };
        });
      rows.push(...calls.map((call) => ({ project, call })));
    }
    if (rows.length >= SHOWN_CALLS) notes.push(`The newest ${SHOWN_CALLS}. Filter to see older calls.`);
    this.view.message = notes.join(' ') || undefined;
    return rows
      .toSorted(({ call: a }, { call: b }) => b.startedAt - a.startedAt || b.id - a.id)
      .slice(0, SHOWN_CALLS);
  }

  getTreeItem(row: CallRow): vscode.TreeItem {
    const { id, bot, reason, startedAt, faultId } = row.call;
    const outcome = describeOutcome(row.call);
    return this.rows.prepare({
      id: `${row.project.folder} ${id}`,
      label: titleOfCall(row.call),
      description: dotted(outcome, faultId !== undefined && 'fault', reason ? preview(reason) : bot),
      tooltip: [
        `${describeWay(row.call)}, at ${new Date(startedAt).toLocaleTimeString()}`,
        outcome,
        reason ?? '',
      ]
        .join('\n')
        .trim(),
      iconPath: iconOf(row.call),
      contextValue: `call${row.call.threadIds.length > 0 ? '.chat' : ''}${row.call.isRefused ? '.refused' : ''}`,
      command: { command: 'threadlab.openCall', title: 'Open Call', arguments: [row] },
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view.dispose();
    this.rows.dispose();
  }

  private refreshSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.changed.fire();
    }, REFRESH_GAP_MS);
  }
}

function iconOf({ state, status = 0, direction }: Call): vscode.ThemeIcon {
  if (state === 'lost' || status >= 400) return icon('error', 'list.errorForeground');
  if (state === 'held') return icon('debug-pause', 'list.warningForeground');
  if (state === 'open') return icon('loading~spin');
  return icon(direction === 'to-bot' ? 'arrow-down' : 'arrow-up');
}
