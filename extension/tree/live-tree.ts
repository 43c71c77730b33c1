import * as vscode from 'vscode';
import type { Rows } from './rows.ts';

const lookOf = (item: vscode.TreeItem) => JSON.stringify({ ...item, command: undefined });

/**
 * A tree that redraws only the rows that differ. While a row is redrawn, the editor forgets the rows below it,
 * and a click on one of those would reach its command with nothing to act on.
 */
export class LiveTree<Node extends object> implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  /** What the editor was last given. The tree itself stands for the root. */
  private readonly shownChildren = new WeakMap<object, Node[]>();
  private readonly shownItems = new WeakMap<Node, vscode.TreeItem>();

  constructor(
    private readonly childrenOf: (parent?: Node) => Node[],
    private readonly itemFor: (node: Node) => vscode.TreeItem,
    private readonly rows: Rows,
  ) {}

  getChildren(parent?: Node): Node[] {
    const children = this.childrenOf(parent);
    this.shownChildren.set(parent ?? this, children);
    return children;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const item = this.itemFor(node);
    this.shownItems.set(node, item);
    return this.rows.prepare(item);
  }

  update(): void {
    const stale = this.staleUnder();
    if (stale?.length !== 0) this.changed.fire(stale);
  }

  /** Gives undefined if rows have come, gone or moved, which takes a redraw of their parent. */
  private staleUnder(parent?: Node): Node[] | undefined {
    const shown = this.shownChildren.get(parent ?? this);
    if (!shown) return [];
    const fresh = this.childrenOf(parent);
    const items = fresh.map(this.itemFor);
    const before = shown.map((node) => this.shownItems.get(node) ?? this.itemFor(node));
    if (items.length !== before.length || items.some(({ id }, index) => id !== before[index]!.id))
      return undefined;
    return shown.flatMap((node, index) => {
      // The editor knows a row by its node, so that stays and takes the news.
      Object.assign(node, fresh[index]);
      const isSame = lookOf(items[index]!) === lookOf(before[index]!);
      return (isSame ? this.staleUnder(node) : undefined) ?? [node];
    });
  }
}
