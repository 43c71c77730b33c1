import { watch, type FSWatcher } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from './places.ts';

interface FolderListener {
  /** Without a name, anything in the folder may have changed. */
  onEvent(event: string, name: string | null): void;
  onError(): void;
}

/** The folders that share one watch, by the topmost. */
const trees = new Map<string, { watcher: FSWatcher; listeners: Map<string, Set<FolderListener>> }>();

/** Watches the entries of one folder. Gives what ends the watch. */
export function watchFolder(folder: string, listener: FolderListener): () => void {
  if (process.platform === 'win32') return watchInTree(folder, listener);
  const watcher = watch(folder, { persistent: false }, listener.onEvent).on('error', listener.onError);
  return () => watcher.close();
}

/** Windows would not let the owner rename or move a folder with a watched one inside, so only the top is held open. */
function watchInTree(folder: string, listener: FolderListener): () => void {
  const top = [...trees.keys()].find((each) => isWithin(folder, each)) ?? folder;
  const tree = trees.get(top) ?? openTree(top);
  const listeners = tree.listeners.get(folder) ?? new Set();
  trees.set(top, tree);
  tree.listeners.set(folder, listeners.add(listener));
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) tree.listeners.delete(folder);
    if (tree.listeners.size > 0) return;
    tree.watcher.close();
    trees.delete(top);
  };
}

function openTree(top: string) {
  const listeners = new Map<string, Set<FolderListener>>();
  const all = () => [...listeners.values()].flatMap((each) => [...each]);
  const watcher = watch(top, { persistent: false, recursive: true }, (event, name) => {
    // Windows names nothing when too much has changed at once.
    const hearers = name ? [...(listeners.get(dirname(join(top, name))) ?? [])] : all();
    for (const { onEvent } of hearers) onEvent(event, name && basename(name));
  });
  return { watcher: watcher.on('error', () => all().forEach(({ onError }) => onError())), listeners };
}
