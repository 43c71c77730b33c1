import type * as vscode from 'vscode';
import type { Job } from './job.ts';

/** One of a project's two branches in the Test Explorer. */
export interface Suite extends vscode.Disposable {
  readonly root: vscode.TestItem;
  /** The names of the configured bots that these tests start. */
  botsOf(tests: vscode.TestItem[]): string[];
  /** The tests are leaves under `root`. */
  run(tests: vscode.TestItem[], job: Job): Promise<void>;
}

export const childrenOf = ({ children }: vscode.TestItem) => Array.from(children, ([, child]) => child);

export function groupBy<Key, Item>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}
