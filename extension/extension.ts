import * as vscode from 'vscode';
import { KEPT_SCHEME, KeptDocuments } from './bot-store/documents.ts';
import { CHAT_VIEW, ChatPanels, RECORDING_VIEW } from './chat-panels.ts';
import { registerCommands } from './commands/index.ts';
import { publishContextKeys } from './context-keys.ts';
import { BotDebugger } from './debug/bot-debugger.ts';
import { registerPythonDebugger } from './debug/python.ts';
import { registerMcpServers } from './mcp.ts';
import { watchForTrouble } from './notifications.ts';
import { Outputs } from './outputs.ts';
import { Projects } from './projects.ts';
import { createStatusBar } from './status-bar.ts';
import { TestExplorer } from './testing/explorer.ts';
import { CALL_SCHEME, CallDocuments } from './traffic/documents.ts';
import { TrafficView } from './traffic/view.ts';
import { TRANSCRIPT_SCHEME, TranscriptDocuments } from './transcript-documents.ts';
import { createTree } from './tree/view.ts';

let debugging: BotDebugger | undefined;

/** Only registers. All work begins with a project, and a workspace with no config has none. */
export function activate(context: vscode.ExtensionContext): void {
  const outputs = new Outputs();
  const projects = new Projects(context, (text) => outputs.gateway.append(text));
  const panels = new ChatPanels(projects, context);
  const documents = new TranscriptDocuments(projects);
  const kept = new KeptDocuments(projects);
  const traffic = new TrafficView(projects);
  const calls = new CallDocuments(projects);
  const tests = new TestExplorer(projects, panels, context.extensionUri);
  debugging = new BotDebugger(context.extensionUri);
  projects.additions.subscribe((project) => {
    outputs.follow(project);
    watchForTrouble(project.link, project.folder);
  });
  publishContextKeys(projects);

  context.subscriptions.push(
    projects,
    outputs,
    traffic,
    tests,
    createTree(projects),
    createStatusBar(projects),
    registerPythonDebugger(),
    ...registerMcpServers(projects, context.extension.packageJSON.version),
    ...registerCommands({
      projects,
      panels,
      outputs,
      documents,
      kept,
      traffic,
      calls,
      debugging,
      findings: tests.findings,
      maps: tests.maps,
    }),
    vscode.workspace.registerTextDocumentContentProvider(TRANSCRIPT_SCHEME, documents),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => documents.forgetFilters(closed)),
    vscode.workspace.registerTextDocumentContentProvider(KEPT_SCHEME, kept),
    vscode.workspace.registerTextDocumentContentProvider(CALL_SCHEME, calls),
    vscode.window.registerWebviewPanelSerializer(CHAT_VIEW, panels),
    vscode.window.registerWebviewPanelSerializer(RECORDING_VIEW, panels),
  );
  projects.watch();
}

export async function deactivate(): Promise<void> {
  await debugging?.releaseAll();
}
