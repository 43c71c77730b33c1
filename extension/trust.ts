import * as vscode from 'vscode';
import { fail } from '../gateway/core/errors.ts';

/** A hidden command can still be called, so whatever leads to running code asks here. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  fail(
    'unauthorized',
    'Threadlab runs nothing in Restricted Mode.',
    'Run "Workspaces: Manage Workspace Trust".',
  );
}
