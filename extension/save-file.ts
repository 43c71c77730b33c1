import * as vscode from 'vscode';
import type { Project } from './project.ts';

export async function saveFile(project: Project, id: string, name: string): Promise<void> {
  // The sender chose the name, so it must not lead to another folder.
  const plainName = name.replace(/[\\/:]|^\.+$/g, '_');
  const uri = await vscode.window.showSaveDialog({
    defaultUri: project.uriOf(plainName),
  });
  if (!uri) return;
  const { base64 } = await project.client('readFile', { id });
  await vscode.workspace.fs.writeFile(uri, Buffer.from(base64, 'base64'));
}
