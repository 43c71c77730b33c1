import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { CONFIG_FILE } from '../../gateway/config/file.ts';
import { proposeConfig, renderConfig } from '../../gateway/config/propose.ts';
import { fail } from '../../gateway/core/errors.ts';
import { forLabel, forNotification } from '../plain-text.ts';
import type { Projects } from '../projects.ts';
import { requireTrust } from '../trust.ts';
import { choose } from './choices.ts';

/** Proposes a config and writes it once the user agrees. An existing one is opened, never replaced. */
export async function setUpWorkspace(projects: Projects): Promise<void> {
  requireTrust();
  const folders =
    vscode.workspace.workspaceFolders ??
    fail('invalid_request', 'No folder is open.', 'Open the bot’s folder first.');
  const items = folders.map(({ name, uri }) => ({ label: forLabel(name), value: uri.fsPath }));
  const folder = await choose('Which folder holds the bot?', items);

  const path = join(folder, CONFIG_FILE);
  if (!existsSync(path)) {
    const proposal = await proposeConfig(folder);
    const command = await vscode.window.showInputBox({
      title: `Set up ${proposal.botName}${proposal.library ? ` (${proposal.library})` : ''} in ${CONFIG_FILE}`,
      prompt: forNotification(
        `${proposal.note ?? ''} The command that runs your bot. Leave it empty to start the bot yourself.`.trim(),
      ),
      value: proposal.command,
      ignoreFocusOut: true,
    });
    if (command === undefined) throw new vscode.CancellationError();
    writeFileSync(path, renderConfig({ ...proposal, command: command.trim() }), { flag: 'wx' });
  }
  projects.scan();
  await projects.find(folder)?.openConfig();
  await vscode.commands.executeCommand('threadlab.tree.focus');
}
