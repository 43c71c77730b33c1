import { isAbsolute, relative } from 'node:path';
import * as vscode from 'vscode';
import { forNotification } from '../plain-text.ts';
import { lineOf } from './pauses.ts';

const NEEDS_SOURCE_MAP = /\.[cm]?tsx?$/;

interface Breakpoint {
  id?: number;
  verified: boolean;
}

interface DebugMessage {
  seq: number;
  request_seq: number;
  command?: string;
  event?: string;
  arguments: { source: { path?: string }; breakpoints?: unknown[] };
  body?: { breakpoints?: Breakpoint[]; breakpoint?: Breakpoint };
}

/** Follows which of a project's TypeScript files have breakpoints that no process of a debug session has bound. */
export class Breakpoints implements vscode.DebugAdapterTrackerFactory {
  private readonly wanted = new Set<string>();
  /** Files in which one was bound, or of which the user has been told. */
  private readonly settled = new Set<string>();

  constructor(
    private readonly isRoot: (session: vscode.DebugSession) => boolean,
    private readonly folder: string,
  ) {}

  createDebugAdapterTracker(session: vscode.DebugSession): vscode.DebugAdapterTracker | undefined {
    if (!lineOf(session).some(this.isRoot)) return undefined;
    const [filesByRequest, filesById] = [new Map<number, string>(), new Map<number | undefined, string>()];
    const note = (file: string | undefined, { id, verified }: Breakpoint) => {
      if (file) filesById.set(id, file);
      if (file && verified) this.settled.add(file);
    };
    return {
      onWillReceiveMessage: ({ seq, command, arguments: request }: DebugMessage) => {
        if (command !== 'setBreakpoints') return;
        const file = relative(this.folder, request.source.path ?? this.folder);
        if (!NEEDS_SOURCE_MAP.test(file) || file.startsWith('..') || isAbsolute(file)) return;
        filesByRequest.set(seq, file);
        this.wanted[request.breakpoints?.length ? 'add' : 'delete'](file);
      },
      onDidSendMessage: ({ request_seq: request, command, event, body }: DebugMessage) => {
        if (command === 'setBreakpoints')
          for (const breakpoint of body?.breakpoints ?? []) note(filesByRequest.get(request), breakpoint);
        if (event === 'breakpoint' && body?.breakpoint)
          note(filesById.get(body.breakpoint.id), body.breakpoint);
      },
    };
  }

  /** For when a bot has had the chance to load its code. It tells of each file once. */
  warnOfUnbound(): void {
    const files = [...this.wanted].filter((file) => !this.settled.has(file));
    if (files.length === 0) return;
    for (const file of files) this.settled.add(file);
    const text = `The breakpoints in ${files.join(', ')} are not bound. The bot has not loaded that code, or runs it compiled with no source map. Set "sourceMap": true in tsconfig.json, or in your bundler, and build again.`;
    void vscode.window
      .showWarningMessage(forNotification(text), 'Show Breakpoints')
      .then(
        (picked) => picked && vscode.commands.executeCommand('workbench.debug.action.focusBreakpointsView'),
      );
  }
}
