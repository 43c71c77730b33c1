import { existsSync, realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { pathIn } from '../../gateway/bots/copy/places.ts';
import type { SealedFiles } from '../../gateway/bots/redirect/settings.ts';
import { LOOPBACK } from '../../gateway/store/endpoint.ts';

/** The debugger that package.json declares. It only connects to the debugpy of a process that is waiting. */
const DEBUG_TYPE = 'threadlab-python';

/** What a Python process says of itself once debugpy listens in it. See debugger.py in the preload. */
export interface PythonProcess {
  port: number;
  pid: number;
  files: SealedFiles | null;
}

export const registerPythonDebugger = () =>
  vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
    createDebugAdapterDescriptor: ({ configuration }) =>
      new vscode.DebugAdapterServer(configuration.connect.port, LOOPBACK),
  });

/** The variable with which every Python process of a bot asks the listener on `port` for a debugger. */
export function pythonDebugVariables(port: number, secret: string): Record<string, string> {
  // The Python Debugger extension brings its own debugpy, so the bot's environment need not have one.
  const home = vscode.extensions.getExtension('ms-python.debugpy')?.extensionUri;
  const library = home && vscode.Uri.joinPath(home, 'bundled', 'libs').fsPath;
  return { THREADLAB_DEBUGPY: JSON.stringify({ port, secret, library }) };
}

/** The editor may know the workspace by a path with a link in it, so that one comes first. */
const mappingsFor = ({ owner, others, base }: SealedFiles, folder: string) =>
  [folder, owner, ...others]
    .filter((path) => existsSync(path))
    .map((localRoot) => ({ localRoot, remoteRoot: pathIn(base, realpathSync.native(localRoot)) }));

/** Gives the process a session below the bot's own, which outlasts it. */
export async function attachToPython(
  { port, pid, files }: PythonProcess,
  parentSession: vscode.DebugSession,
  { folder, extensionUri }: { folder: string; extensionUri: vscode.Uri },
): Promise<void> {
  const configuration = {
    type: DEBUG_TYPE,
    request: 'attach',
    name: `Python [${pid}]`,
    connect: { host: LOOPBACK, port },
    pid,
    pathMappings: files ? mappingsFor(files, folder) : [],
    rules: [{ path: `${vscode.Uri.joinPath(extensionUri, 'dist').fsPath}/**`, include: false }],
    subProcess: false,
    internalConsoleOptions: 'neverOpen',
  };
  await vscode.debug.startDebugging(parentSession.workspaceFolder, configuration, {
    parentSession,
    lifecycleManagedByParent: true,
    consoleMode: vscode.DebugConsoleMode.MergeWithParent,
    suppressSaveBeforeStart: true,
  });
}
