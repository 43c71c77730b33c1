import * as vscode from 'vscode';
import * as edits from '../../gateway/config/edit-users.ts';
import { CONFIG_FILE } from '../../gateway/config/file.ts';
import { messageOf } from '../../gateway/core/errors.ts';
import { keyFor } from '../../webview/plain-text.ts';
import { forNotification } from '../plain-text.ts';
import type { Project } from '../project.ts';
import { chooseUser, confirm } from './choices.ts';
import { outsideGroup, type Hint } from './hint.ts';

export async function addUser(project: Project): Promise<void> {
  const config = await vscode.workspace.openTextDocument(project.uriOf(CONFIG_FILE));
  const adding = (name: string) =>
    edits.addUser(config.getText(), { key: keyFor(name, project.overview.users), name });
  await rewrite(config, adding(await askForName('The new user’s name, as bots will see it', '', adding)));
}

export async function renameUser(project: Project, hint: Hint): Promise<void> {
  const user = await chooseListedUser(project, hint);
  const config = await vscode.workspace.openTextDocument(project.uriOf(CONFIG_FILE));
  const renaming = (name: string) => edits.renameUser(config.getText(), user.key, name);
  await rewrite(config, renaming(await askForName('The name that bots see', user.name, renaming)));
}

export async function removeUser(project: Project, hint: Hint): Promise<void> {
  const { key, name } = await chooseListedUser(project, hint);
  const config = await vscode.workspace.openTextDocument(project.uriOf(CONFIG_FILE));
  const removing = () => edits.removeUser(config.getText(), key);
  // A refusal comes before the question.
  removing();
  await confirm(
    `Remove ${name} from ${CONFIG_FILE}?`,
    'Their threads are kept. Erase User removes those.',
    'Remove',
  );
  await rewrite(config, removing());
}

function chooseListedUser({ overview }: Project, hint: Hint) {
  const listed = overview.users.filter(({ isConfigured }) => isConfigured);
  return chooseUser('Which user?', listed, outsideGroup(hint));
}

async function askForName(prompt: string, value: string, tryOut: (name: string) => unknown): Promise<string> {
  const name = await vscode.window.showInputBox({
    prompt,
    value,
    validateInput(text) {
      if (!text.trim()) return 'Type a name.';
      try {
        return void tryOut(text.trim());
      } catch (error) {
        return forNotification(messageOf(error));
      }
    },
  });
  if (name === undefined) throw new vscode.CancellationError();
  return name.trim();
}

/** Through the editor, so that it can be undone and the file keeps its encoding. */
export async function rewrite(config: vscode.TextDocument, text: string): Promise<void> {
  const hadUnsavedEdits = config.isDirty;
  const edit = new vscode.WorkspaceEdit();
  edit.replace(config.uri, new vscode.Range(0, 0, config.lineCount, 0), text);
  await vscode.workspace.applyEdit(edit);
  // Whether those are ready to be saved is for the user to say.
  if (hadUnsavedEdits || !(await config.save())) await vscode.window.showTextDocument(config);
}
