import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';
import type { Debug } from '../../gateway/bots/status.ts';
import { LOOPBACK } from '../../gateway/store/endpoint.ts';
import { Breakpoints } from './breakpoints.ts';
import type { PathMapping } from './path-mapping.ts';
import { Pauses } from './pauses.ts';
import { attachToPython, pythonDebugVariables } from './python.ts';

export interface SessionOptions {
  name: string;
  folder: string;
  extensionUri: vscode.Uri;
  /** Absent for bots that run in place. */
  mapping?: PathMapping;
  testRun?: vscode.TestRun;
  /** Once the debugger is ready, and again after each press of its Restart button. */
  onReady(debug: Debug): void;
  /** The debugger is leaving a process at a breakpoint. That process is killed once this settles. */
  onHalt(): unknown;
}

export interface Session {
  ended: Promise<void>;
  pauses: Pauses;
  breakpoints: Breakpoints;
  stop(): Promise<void>;
}

/** A session of the editor's Node debugger, which processes that it did not launch can join. See anchor.ts. */
export async function startSession(options: SessionOptions): Promise<Session> {
  const secret = randomUUID();
  const server = createServer((socket) => {
    socket.on('error', () => {});
    createInterface(socket).once('line', (line) => {
      if (!line.startsWith(secret)) return void socket.destroy();
      const { python, ...env } = JSON.parse(line.slice(secret.length));
      if (python) return void (session && attachToPython(python, session, options));
      // Without its source maps, a handler would stop in the code that it was compiled to.
      options.onReady({ env: { ...env, JITI_SOURCE_MAPS: '1', ...pythonDebugVariables(port, secret) } });
    });
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;

  const isOurs = ({ parentSession, configuration }: vscode.DebugSession) =>
    !parentSession && configuration.env?.THREADLAB_ANCHOR_SECRET === secret;
  let session: vscode.DebugSession | undefined;
  const pauses = new Pauses(isOurs, options.onHalt);
  const breakpoints = new Breakpoints(isOurs, options.folder);
  let finish!: () => void;
  const listeners = vscode.Disposable.from(
    vscode.debug.registerDebugAdapterTrackerFactory('*', pauses),
    vscode.debug.registerDebugAdapterTrackerFactory('*', breakpoints),
    vscode.debug.onDidStartDebugSession((started) => isOurs(started) && (session = started)),
    vscode.debug.onDidTerminateDebugSession((gone) => isOurs(gone) && finish()),
  );
  const ended = new Promise<void>((resolve) => (finish = resolve)).then(() => {
    listeners.dispose();
    server.close();
  });

  const env = {
    THREADLAB_ANCHOR_PORT: String(port),
    THREADLAB_ANCHOR_SECRET: secret,
  };
  const workspaceFolder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(options.folder));
  try {
    const configuration = { ...configurationFor(options), env };
    // The debugger has already said why.
    if (!(await vscode.debug.startDebugging(workspaceFolder, configuration, { testRun: options.testRun })))
      throw new vscode.CancellationError();
  } catch (error) {
    finish();
    throw error;
  }
  return {
    ended,
    pauses,
    breakpoints,
    async stop() {
      // Without a session, this would stop everything that the user is debugging.
      if (session) await vscode.debug.stopDebugging(session);
    },
  };
}

function configurationFor({
  name,
  folder,
  extensionUri,
  mapping,
}: SessionOptions): vscode.DebugConfiguration {
  const own = vscode.Uri.joinPath(extensionUri, 'dist');
  return {
    type: 'node',
    request: 'launch',
    name,
    program: vscode.Uri.joinPath(own, 'anchor.cjs').fsPath,
    cwd: folder,
    ...mapping,
    skipFiles: ['<node_internals>/**', `${own.fsPath}/**`],
    // A bot's sources can lie outside the workspace, as the demo's do.
    resolveSourceMapLocations: ['**', '!**/node_modules/**'],
    internalConsoleOptions: 'neverOpen',
  };
}
