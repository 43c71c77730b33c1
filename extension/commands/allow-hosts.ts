import * as vscode from 'vscode';
import { allowHost } from '../../gateway/config/edit-network.ts';
import { CONFIG_FILE } from '../../gateway/config/file.ts';
import type { Project } from '../project.ts';
import { rewrite } from './users.ts';

/** The bot is restarted, since few try a second time what failed as they started. */
export async function allowHosts(project: Project, name: string, hosts: string[]): Promise<void> {
  const config = await vscode.workspace.openTextDocument(project.uriOf(CONFIG_FILE));
  await rewrite(
    config,
    hosts.reduce((text, host) => allowHost(text, name, host), config.getText()),
  );
  if (!config.isDirty) await project.client('restartBot', { name });
}
