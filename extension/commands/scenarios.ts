import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { exportThread } from '../../gateway/runners/scenarios/export.ts';
import { slugOf } from '../../webview/plain-text.ts';
import type { Project } from '../project.ts';
import type { Found } from '../testing/findings.ts';
import { chooseThread } from './choices.ts';
import type { Hint } from './hint.ts';

const SUFFIX = '.chat.yaml';

export async function saveChatAsScenario(project: Project, hint: Hint): Promise<void> {
  const { id, bot, user } = await chooseThread(project, hint);
  await save(project, `${bot} ${user}`, await exportThread(project.client, id));
}

export function saveFindingAsScenario({ project, bot, id, finding }: Found): Promise<void> {
  return save(project, `${bot} ${id}`, finding.scenario);
}

async function save(project: Project, title: string, text: string): Promise<void> {
  let defaultUri = project.uriOf(slugOf(title) + SUFFIX);
  for (let count = 2; existsSync(defaultUri.fsPath); count++)
    defaultUri = project.uriOf(`${slugOf(title)}-${count}${SUFFIX}`);
  const uri = await vscode.window.showSaveDialog({ defaultUri, title: `Save as a scenario (*${SUFFIX})` });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  await vscode.window.showTextDocument(uri, { preview: false });
  if (!/\.chat\.ya?ml$/.test(uri.path))
    void vscode.window.showWarningMessage(`Only files whose names end in ${SUFFIX} are found as scenarios.`);
}
