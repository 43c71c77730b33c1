import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { CONFIG_FILE } from '../gateway/config/file.ts';
import { Emitter } from '../gateway/core/events.ts';
import { showError } from './notifications.ts';
import { Project } from './project.ts';

const IS_DEMO_OPEN = 'is demo open';

/** The window's projects: each workspace folder that has a config, and the demo once it is tried. */
export class Projects {
  readonly additions = new Emitter<Project>();
  readonly removals = new Emitter<Project>();
  /** A project came or went, or its gateway has news. */
  readonly changes = new Emitter<void>();
  readonly demoFolder: string;
  all: Project[] = [];
  private watchers: vscode.Disposable[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: (text: string) => void,
  ) {
    this.demoFolder = join(context.globalStorageUri.fsPath, 'demo');
  }

  find(folder: string | undefined): Project | undefined {
    return this.all.find((project) => project.folder === folder);
  }

  watch(): void {
    this.context.subscriptions.push(
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.scan()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.scan()),
    );
    this.scan();
  }

  /** The demo runs from a copy, which can be edited and outlasts an update of the extension. */
  async setDemoOpen(isOpen: boolean): Promise<Project | undefined> {
    // On Windows, `cpSync` of some Node releases copies nothing, or ends the process, when a path is not ASCII.
    if (isOpen)
      await cp(this.context.asAbsolutePath('examples/concierge'), this.demoFolder, {
        recursive: true,
        force: false,
      });
    await this.context.workspaceState.update(IS_DEMO_OPEN, isOpen);
    this.scan();
    return this.find(this.demoFolder);
  }

  scan(): void {
    const folders = new Map(vscode.workspace.workspaceFolders?.map(({ uri, name }) => [uri.fsPath, name]));
    if (this.context.workspaceState.get(IS_DEMO_OPEN)) folders.set(this.demoFolder, 'Demo');
    for (const watcher of this.watchers) watcher.dispose();
    this.watchers = [...folders.keys()].map((folder) => this.watchConfig(folder));

    const before = this.all;
    // A config that goes missing, as in a checkout, leaves its project in place, where the gateway reports it.
    this.all = [...folders].flatMap(
      ([folder, name]) =>
        this.find(folder) ?? (existsSync(join(folder, CONFIG_FILE)) ? this.create(folder, name) : []),
    );
    for (const project of before.filter((old) => !this.all.includes(old))) {
      this.removals.emit(project);
      project.written.unfollow();
      project.link.dispose();
    }
    for (const project of this.all.filter((fresh) => !before.includes(fresh))) this.additions.emit(project);
    for (const project of this.all) startGateway(project);
    this.changes.emit();
  }

  dispose(): void {
    for (const item of [...this.watchers, ...this.all.map(({ link }) => link)]) item.dispose();
  }

  private watchConfig(folder: string): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, CONFIG_FILE));
    const onSaved = () => {
      const project = this.find(folder);
      if (project) startGateway(project);
      else this.scan();
    };
    watcher.onDidCreate(onSaved);
    watcher.onDidChange(onSaved);
    return watcher;
  }

  private create(folder: string, name: string): Project {
    const home = { folder, cliPath: this.context.asAbsolutePath('dist/cli.cjs'), log: this.log };
    const project = new Project(name, home, this.context.workspaceState);
    const { link, overview, counts, stores, written } = project;
    for (const news of [link.stateChanges, overview.changes, counts.changes, stores.changes, written.changes])
      news.subscribe(() => this.changes.emit());
    return project;
  }
}

/** The gateway starts by itself. Bots wait to be asked: they run the user's code. */
function startGateway({ link, folder }: Project): void {
  if (vscode.workspace.isTrusted && link.state === 'down')
    link.start().catch((error: unknown) => showError(error, folder));
}
