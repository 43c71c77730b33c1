import { dirname, join } from 'node:path';
import { watchFolder } from './folder-watch.ts';
import type { Entry, Folder } from './listing.ts';
import { isWithin } from './places.ts';

/** An editor saves in several steps, and a checkout changes many files. */
const GATHER_MS = 30;

/** Tells which of the owner's folders have changed. Each has a watch of its own, so dependencies need none. */
export class EditWatch {
  private readonly watched = new Map<string, { folder: Folder; watchers: Map<string, () => void> }>();
  private readonly changed = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly onChange: (folders: Folder[]) => void,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  has(folder: Folder): boolean {
    return this.watched.get(folder.path)?.folder.source === folder.source;
  }

  add(folder: Folder): void {
    if (folder.role === 'above' || folder.role === 'git') return;
    const { watchers = new Map() } = this.watched.get(folder.path) ?? {};
    this.watched.set(folder.path, { folder, watchers });
    this.watch(folder, folder.source);
  }

  /** A file that is reached through a link changes in another folder. */
  addLinkedFiles(folder: Folder, entries: Iterable<Entry>): void {
    for (const entry of entries) if (entry.kind === 'file') this.watch(folder, dirname(entry.source));
  }

  clear(): void {
    for (const path of this.watched.keys()) this.drop(path);
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private watch({ path }: Folder, source: string): void {
    const watchers = this.watched.get(path)?.watchers;
    if (!watchers || watchers.has(source)) return;
    try {
      const unwatch = watchFolder(source, {
        onEvent: (event, name) => this.onEvent(path, event, name),
        onError: () => this.drop(path),
      });
      watchers.set(source, unwatch);
    } catch (error) {
      if (!/^(ENOENT|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? '')) this.onFailure(error);
    }
  }

  private onEvent(path: string, event: string, name: string | null): void {
    // A folder that has been replaced is another folder, which the old watches do not see.
    const child = join(path, name ?? '');
    if (event === 'rename' && name && this.watched.has(child))
      for (const below of this.watched.keys()) if (isWithin(below, child)) this.drop(below);
    this.changed.add(path);
    this.timer ??= setTimeout(() => {
      const folders = [...this.changed].toSorted().flatMap((each) => this.watched.get(each)?.folder ?? []);
      this.changed.clear();
      this.timer = undefined;
      this.onChange(folders);
    }, GATHER_MS).unref();
  }

  private drop(path: string): void {
    for (const unwatch of this.watched.get(path)?.watchers.values() ?? []) unwatch();
    this.watched.delete(path);
  }
}
