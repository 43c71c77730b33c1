// Decides what each of the owner's files becomes in the copy.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readText } from '../../config/file.ts';
import { isCredential, withoutCredentials } from './credentials.ts';
import { isWithin, pathIn } from './places.ts';
import { ifReadable } from './reading.ts';
import { isSqliteSidecar } from './sqlite.ts';

export const IGNORE_FILE = '.threadlabignore';

/** Version control, Threadlab's own record, and caches that their tools make again. */
export const NEVER_COPIED = new Set([
  '.git',
  '.hg',
  '.jj',
  '.svn',
  '.threadlab',
  '.DS_Store',
  '__pycache__',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
  '.tox',
  '.nox',
  '.turbo',
  '.pnpm-store',
]);
/** What tools look for in the folders above a project. */
const FOUND_ABOVE = [
  'node_modules',
  'package.json',
  'tsconfig.json',
  '.npmrc',
  '.nvmrc',
  '.node-version',
  '.env',
  '.venv',
  'venv',
  '.python-version',
  '.tool-versions',
];
/** These find the project from their own real path, so through a link they would find the owner's. */
const COPIED_PACKAGES = /(^|\/)node_modules\/(\.prisma|@prisma\/client|app-root-path)$/;
/** Without its config and hooks, a repository has no remote to push to and runs nothing. */
const GIT_PARTS = ['HEAD', 'index', 'objects', 'packed-refs', 'refs', 'shallow'];
const PNPM_STORES_OF_THOSE = /^(@prisma\+client|app-root-path)@/;
const ENV_FILE = /^\.env($|\.)|\.env$/;
/** The files by which an editable install names its source. */
const PYTHON_POINTER = /\.(pth|egg-link)$|^__editable__.*\.py$|^_.*editable.*\.py$/;
const MAX_SCRIPT_BYTES = 2 ** 18;

/**
 * - `project`: everything is copied.
 * - `above`: on the way down to a root.
 * - `packages`: each package is linked.
 * - `venv`, `scripts`, `site-packages`: the parts of a virtual environment.
 * - `git`: enough of a repository for a bot to read its own version.
 */
type Role = 'project' | 'above' | 'packages' | 'venv' | 'scripts' | 'site-packages' | 'git';

export interface Folder {
  /** As the owner would name it. */
  path: string;
  /** Its real path, which differs beyond a link that leaves the project. */
  source: string;
  role: Role;
  ignores: { folder: string; rules: Ignore }[];
  /** The real folders whose contents are in the copy, each with its `path`. */
  tops: { source: string; path: string }[];
}

export type Entry =
  | { kind: 'folder'; folder: Folder }
  /** `namesPaths`: the owner's paths in it are rewritten to the copy's. */
  | { kind: 'file'; source: string; stats: Stats; namesPaths?: boolean }
  | { kind: 'link'; target: string; isFolder: boolean }
  | { kind: 'text'; text: string };

export class Lister {
  /** The real paths outside the roots that the copy was made from, or links to. */
  readonly outside = new Set<string>();
  /** The paths that have no counterpart in the copy. */
  readonly leftOut = new Set<string>();
  hasVenv = false;

  constructor(
    readonly roots: string[],
    private readonly base: string,
    /** Threadlab's own folders, which can lie within a root. */
    private readonly isOwn: (path: string) => boolean,
  ) {}

  top(path: string): Folder {
    const tops = this.roots.map((root) => ({ source: root, path: root }));
    return { path, source: path, role: this.roots.includes(path) ? 'project' : 'above', ignores: [], tops };
  }

  /** `isUnchanged` says that a file is in the copy as it is, and so need not be looked into. */
  list(given: Folder, isUnchanged: (name: string, entry: Entry) => boolean): Map<string, Entry> {
    // Git reads objects from an alternate folder, and never changes them there.
    if (given.role === 'git' && given.path.endsWith(join('.git', 'objects', 'info')))
      return new Map([['alternates', { kind: 'text', text: `${dirname(given.source)}\n` }]]);
    const names = this.namesIn(given);
    const folder = names.has(IGNORE_FILE) && given.role === 'project' ? withIgnores(given) : given;
    const entries = new Map<string, Entry>();
    for (const name of folder.role === 'project' ? withoutCredentials(folder.source, names) : names) {
      if (isSqliteSidecar(folder.source, name, names)) continue;
      const entry = ifReadable(() => this.entryFor(folder, name));
      const needsLook = entry?.kind === 'file' && folder.role === 'project' && !isUnchanged(name, entry);
      if (entry && !(needsLook && isCredential(entry.source, entry.stats))) entries.set(name, entry);
    }
    // Python reads these in the order of their names, and the others may import what is installed.
    if (folder.role === 'site-packages')
      entries.set('!installed.pth', { kind: 'text', text: pathFileFor(folder.source) });
    return entries;
  }

  private namesIn({ path, source, role }: Folder): Set<string> {
    if (role === 'git' && basename(path) === '.git') return new Set(GIT_PARTS);
    if (role === 'git' && basename(dirname(path)) === '.git' && basename(path) === 'objects')
      return new Set(['info']);
    if (role !== 'above') return new Set(ifReadable(() => readdirSync(source)));
    const below = this.roots.filter((root) => isWithin(root, path));
    return new Set([...FOUND_ABOVE, ...below.map((root) => relative(path, root).split(sep)[0]!)]);
  }

  private entryFor(parent: Folder, name: string): Entry | undefined {
    const path = join(parent.path, name);
    let source = join(parent.source, name);
    if (parent.role === 'site-packages' && !PYTHON_POINTER.test(name)) return undefined;
    let stats = lstatSync(source, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const isOnTheWay = this.roots.some((root) => isWithin(root, path));
    // A worktree's .git is a file that leads to the owner's repository, so it is left out.
    if (name === '.git' && stats.isDirectory() && this.roots.includes(parent.path))
      return { kind: 'folder', folder: { ...parent, path, source, role: 'git', ignores: [] } };
    if (!isOnTheWay && (NEVER_COPIED.has(name) || this.isOwn(source) || isIgnored(parent, path, stats)))
      return void this.leftOut.add(path);

    let { tops } = parent;
    if (stats.isSymbolicLink()) {
      const isDangling = !existsSync(source);
      source = isDangling ? resolve(parent.source, readlinkSync(source)) : realpathSync.native(source);
      const top = tops.findLast((each) => isWithin(source, each.source));
      if (top) return this.linkInCopy(join(top.path, relative(top.source, source)), source);
      if (isDangling) return undefined;
      if (tops.some((each) => isWithin(each.source, source))) return this.linkInCopy(source, source);
      stats = statSync(source);
      if (parent.role === 'packages' || parent.role === 'scripts') return this.linkToOwners(source, stats);
      // A bot that writes through this link must change a copy too.
      if (stats.isFile() || stats.isDirectory()) this.outside.add(source);
      tops = [...tops, { source, path }];
    }

    if (stats.isDirectory()) {
      const role = isOnTheWay ? this.roleOnTheWay(path) : roleOf(parent, name, source);
      if (role === 'linked') return this.linkToOwners(source, stats);
      if (!role) return undefined;
      if (parent.role === 'above' && !isOnTheWay) this.outside.add(source);
      this.hasVenv ||= role === 'venv';
      return { kind: 'folder', folder: { path, source, role, tops, ignores: parent.ignores } };
    }
    if (stats.isSocket()) return undefined;
    // A device or a password manager's pipe cannot be copied, and holds nothing to lose.
    if (!stats.isFile()) return { kind: 'link', target: source, isFolder: false };
    const isSmall = stats.size <= MAX_SCRIPT_BYTES;
    // The copy's path may not fit the code page in which it is read, and the preload leads it to the copy anyway.
    if (name.endsWith('.pth') && process.platform === 'win32') return { kind: 'file', source, stats };
    if (parent.role === 'scripts' && !isSmall && process.platform !== 'win32')
      return this.linkToOwners(source, stats);
    return {
      kind: 'file',
      source,
      stats,
      namesPaths: isSmall && (parent.role !== 'project' || ENV_FILE.test(name)),
    };
  }

  private roleOnTheWay(path: string): Role {
    if (this.roots.includes(path)) return 'project';
    return basename(path) === 'node_modules' ? 'packages' : 'above';
  }

  private linkInCopy(path: string, source: string): Entry {
    const isFolder = statSync(source, { throwIfNoEntry: false })?.isDirectory() ?? false;
    return { kind: 'link', target: pathIn(this.base, path), isFolder };
  }

  private linkToOwners(source: string, stats: Stats): Entry {
    const isKnown = [...this.roots, ...this.outside].some((folder) => isWithin(source, folder));
    if (!isKnown && stats.isDirectory()) this.outside.add(source);
    return { kind: 'link', target: source, isFolder: stats.isDirectory() };
  }
}

/** Gives nothing for a folder that is left out. */
function roleOf(parent: Folder, name: string, source: string): Role | 'linked' | undefined {
  switch (parent.role) {
    case 'packages':
      if (COPIED_PACKAGES.test(join(parent.path, name).replaceAll(sep, '/'))) return 'project';
      if (name === '.bin') return 'scripts';
      // Tools write their caches to folders such as .cache and .vite, and make them again.
      if (/^\.(cache|vite.*|tmp)$/.test(name)) return undefined;
      if (name === '.pnpm')
        return readdirSync(source).some((each) => PNPM_STORES_OF_THOSE.test(each)) ? 'packages' : 'linked';
      if (basename(parent.path) === '.pnpm') return PNPM_STORES_OF_THOSE.test(name) ? 'packages' : 'linked';
      return name.startsWith('@') || name === 'node_modules' ? 'packages' : 'linked';
    case 'venv':
      if (name === 'bin' || name === 'Scripts') return 'scripts';
      if (name === 'site-packages') return name;
      // pip checks out there what it installs as editable from a repository.
      if (name === 'src') return 'project';
      return /^(lib(64)?|(python|pypy)[\d.]+t?)$/i.test(name) ? 'venv' : 'linked';
    case 'git':
      return 'git';
    case 'scripts':
    case 'site-packages':
      return undefined;
    default:
      if (name === 'node_modules') return 'packages';
      if (existsSync(join(source, 'pyvenv.cfg'))) return 'venv';
      if (existsSync(join(source, 'conda-meta'))) return 'linked';
      if (name === 'incremental' && existsSync(join(dirname(source), '.cargo-lock'))) return undefined;
      return parent.role === 'above' ? undefined : 'project';
  }
}

/** Python before 3.13 may read a `.pth` file in the system's code page, so a path that is not ASCII is escaped. */
function pathFileFor(folder: string): string {
  if (!/\P{ASCII}/u.test(folder)) return `${folder}\n`;
  const hex = Buffer.from(folder).toString('hex');
  return `import sys; sys.path.append(bytes.fromhex("${hex}").decode())\n`;
}

function withIgnores(folder: Folder): Folder {
  const rules = ignore({ allowRelativePaths: true });
  rules.add(ifReadable(() => readText(join(folder.source, IGNORE_FILE))) ?? '');
  return { ...folder, ignores: [...folder.ignores, { folder: folder.path, rules }] };
}

const isIgnored = ({ ignores }: Folder, path: string, stats: Stats) =>
  ignores.some(({ folder, rules }) => rules.ignores(relative(folder, path) + (stats.isFile() ? '' : '/')));
