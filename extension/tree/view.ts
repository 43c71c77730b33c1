import * as vscode from 'vscode';
import { countOf } from '../../gateway/core/wording.ts';
import type { Projects } from '../projects.ts';
import { itemFor } from './items.ts';
import { LiveTree } from './live-tree.ts';
import { childrenOf, rootsOf, type TreeNode } from './nodes.ts';
import { Rows } from './rows.ts';

const MAX_ROWS = 100_000;

export function createTree(projects: Projects): vscode.Disposable {
  const rows = new Rows(MAX_ROWS);
  const tree = new LiveTree<TreeNode>(
    (node) => (node ? childrenOf(node) : rootsOf(vscode.workspace.isTrusted ? projects.all : [])),
    itemFor,
    rows,
  );
  const view = vscode.window.createTreeView('threadlab.tree', { treeDataProvider: tree });
  view.onDidExpandElement(({ element: row }) => {
    if (row.kind === 'store') row.project.stores.follow(row.bot.name);
    if (row.kind === 'copy') row.project.written.follow();
  });
  view.onDidCollapseElement(({ element: row }) => {
    if (row.kind === 'store') row.project.stores.unfollow(row.bot.name);
    if (row.kind === 'copy') row.project.written.unfollow();
  });
  projects.changes.subscribe(() => {
    const [only] = projects.all.length === 1 ? projects.all : [];
    const problem = only?.link.state === 'up' ? only.overview.configProblem : undefined;
    const unread = projects.all.reduce((sum, { counts }) => sum + counts.unread, 0);
    view.message = problem && `${problem.message} ${problem.fix}`;
    view.badge = { value: unread, tooltip: countOf(unread, 'unread reply', 'unread replies') };
    tree.update();
  });
  return vscode.Disposable.from(view, rows);
}
