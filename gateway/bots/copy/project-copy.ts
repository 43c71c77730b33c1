import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { describeProblem, messageOf, ThreadlabError } from '../../core/errors.ts';
import { escapePattern } from '../../core/wording.ts';
import type { SealedFiles } from '../redirect/settings.ts';
import { removePath } from '../../remove-path.ts';
import { EditWatch } from './edit-watch.ts';
import { Lister, type Entry, type Folder } from './listing.ts';
import { Manifest } from './manifest.ts';
import { Mirror, type WrittenFile } from './mirror.ts';
import { baseOf, copiesFolder, isWithin, pathIn, withOwnersPaths } from './places.ts';
import { SizeLimit } from './size-limit.ts';

interface CopyOptions {
  /** A private folder for the copy. */
  home: string;
  /** Whether the copy outlives this process. */
  isKept: boolean;
  /** Tells the owner something that came up while no start was waiting. */
  tell(text: string): void;
}

const IS_WINDOWS = process.platform === 'win32';
/** On Windows a path is written with either slash, or with doubled backslashes in a quoted value. */
const SEPARATOR = IS_WINDOWS ? String.raw`(?:/|\\\\?)` : '/';

const patternOf = (path: string) => path.split(sep).map(escapePattern).join(SEPARATOR);
const comparable = (text: string) => (IS_WINDOWS ? text.replace(/[/\\]+/g, sep).toLowerCase() : text);

/** The private copy of a project in which its bots run. The owner's edits flow in, and nothing flows back. */
export class ProjectCopy {
  /** When the last update before a start began. */
  updatedAt = 0;
  readonly base: string;
  private readonly manifest: Manifest;
  private readonly mirror: Mirror;
  private readonly edits: EditWatch;
  private lister: Lister;
  private readonly told = new Set<string>();

  constructor(private readonly options: CopyOptions) {
    this.base = baseOf(options.home);
    this.manifest = new Manifest(options.isKept ? join(options.home, 'manifest.jsonl') : undefined);
    this.mirror = new Mirror(this.base, this.manifest);
    this.lister = this.listerFor([]);
    this.edits = new EditWatch(
      (folders) => this.takeEdits(folders),
      (error) =>
        this.tellOnce(
          `Some of your edits will reach the bot only when it restarts, since their folders cannot be watched (${(error as NodeJS.ErrnoException).code}).`,
        ),
    );
  }

  /** Makes the copy, or brings it up to date. It refuses a project that is too large. */
  update(roots: string[]): void {
    this.updatedAt = Date.now();
    if (!existsSync(this.base)) this.manifest.clear();
    this.lister = this.listerFor(roots);
    const tops = [...new Set(roots.map((root) => parse(root).root))];
    for (const top of tops) mkdirSync(pathIn(this.base, top), { recursive: true, mode: 0o700 });
    try {
      this.copy(
        tops.map((top) => this.lister.top(top)),
        true,
      );
    } catch (error) {
      if (error instanceof ThreadlabError) this.edits.clear();
      throw error;
    }
  }

  /** Where one of the owner's files or folders is in the copy. */
  pathOf(path: string): string {
    return pathIn(this.base, realpathSync.native(path));
  }

  /** Rewrites the owner's absolute paths in a text, such as a command or a variable, to the copy's. */
  readonly relocate = (text: string): string =>
    this.lister.roots.reduce((result, root) => {
      // A root such as /app is also what the path of a URL could be.
      const end = root.split(sep).length > 2 ? '(?![\\w.@+-])' : `(?=${SEPARATOR})`;
      return result.replace(
        new RegExp(`(?<![\\w.@+~})-])${patternOf(root)}${end}`, IS_WINDOWS ? 'gi' : 'g'),
        (found, at: number) => {
          const rest = comparable(result.slice(at));
          const startsWith = (path: string) =>
            rest.startsWith(comparable(path)) && !/[\w.-]/.test(rest[path.length] ?? '');
          if ([this.base, ...this.lister.leftOut].some(startsWith)) return found;
          return pathIn(this.base, root).replaceAll(sep, new RegExp(SEPARATOR).exec(found)?.[0] ?? sep);
        },
      );
    }, text);

  /** The other way, for what a bot prints. */
  readonly withOwnersPaths = (text: string): string =>
    withOwnersPaths(text, this.base, this.lister.roots[0] ?? this.base);

  /** The environment of a bot that runs in this folder of the owner's. */
  environment(env: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv {
    return {
      // These tools would reinstall what is linked, or write beside it.
      ...(this.lister.hasVenv && { UV_NO_SYNC: '1' }),
      PYTHONDONTWRITEBYTECODE: '1',
      pnpm_config_verify_deps_before_run: 'false',
      ...Object.fromEntries(
        Object.entries(env).map(([name, value]) => [name, value && this.relocate(value)]),
      ),
      PWD: this.pathOf(folder),
      // Git must not find a repository that the copy happens to lie in.
      GIT_CEILING_DIRECTORIES: this.base,
    };
  }

  /** What the preloads of that bot must keep from being written. */
  settings(folder: string): SealedFiles {
    const { roots, outside } = this.lister;
    const owner = roots.find((root) => isWithin(realpathSync.native(folder), root))!;
    const others = [...roots.filter((root) => root !== owner), ...outside];
    return { owner, copy: pathIn(this.base, owner), others, base: this.base };
  }

  *written(roots: string[]): Generator<WrittenFile> {
    if (existsSync(this.base)) for (const root of roots) yield* this.mirror.written(root);
  }

  /** Throws away all that the bots have written. None may be running. */
  reset(): void {
    this.edits.clear();
    this.told.clear();
    // The manifest goes last, since without it every file that is left would count as a bot's.
    removePath(this.base);
    this.manifest.clear();
  }

  close(): void {
    this.edits.clear();
  }

  private listerFor(roots: string[]): Lister {
    const own = [copiesFolder(), this.options.home]
      .filter(existsSync)
      .map((path) => realpathSync.native(path));
    return new Lister(
      roots,
      this.base,
      (path) => own.includes(path) || /[/\\]threadlab-run-[\w-]+$/.test(path),
    );
  }

  /** Lists everything before it writes anything, so that a refusal is quick. */
  private copy(folders: Folder[], isBeforeStart: boolean): void {
    const limit = new SizeLimit(this.lister.roots);
    const listings: [Folder, Map<string, Entry>][] = [];
    const visit = (folder: Folder): void => {
      // The watch comes first, so that no edit falls between the listing and it.
      this.edits.add(folder);
      const entries = this.lister.list(folder, (name, entry) =>
        this.mirror.isUnchanged(folder.path, name, entry),
      );
      this.edits.addLinkedFiles(folder, entries.values());
      listings.push([folder, entries]);
      for (const [name, entry] of entries) {
        if (folder.role === 'project')
          limit.add(join(folder.path, name), entry.kind === 'file' ? entry.stats.size : 0);
        if (
          entry.kind === 'folder' &&
          (isBeforeStart || (entry.folder.role !== 'git' && !this.edits.has(entry.folder)))
        )
          visit(entry.folder);
      }
    };
    folders.forEach(visit);
    limit.require();
    const onHeldBack = (path: string) =>
      this.tellOnce(
        `Your ${path} has changed, but the bot has written its own copy of it, which stays. To start again from your files, reset the bot’s.`,
      );
    for (const [{ path }, entries] of listings)
      this.mirror.update(path, entries, { relocate: this.relocate, isBeforeStart, onHeldBack });
  }

  private takeEdits(folders: Folder[]): void {
    try {
      this.copy(folders, false);
    } catch (error) {
      const reason = error instanceof ThreadlabError ? describeProblem(error.problem) : messageOf(error);
      this.tellOnce(`An edit did not reach the bot’s copy. ${reason}`);
    }
  }

  private tellOnce(text: string): void {
    if (!this.told.has(text)) this.options.tell(text);
    this.told.add(text);
  }
}
