import * as vscode from 'vscode';
import { addStub } from '../../gateway/config/edit-network.ts';
import { CONFIG_FILE } from '../../gateway/config/file.ts';
import { stubFor } from '../../gateway/services/describe.ts';
import type { CallRow } from '../traffic/view.ts';
import { rewrite } from './users.ts';

/** Writes a stub for a refused call into the config, and leaves the cursor in its answer. */
export async function stubCall({ project, call }: CallRow): Promise<void> {
  const config = await vscode.workspace.openTextDocument(project.uriOf(CONFIG_FILE));
  const stub = stubFor(call);
  const text = addStub(config.getText(), call.bot, stub);
  await rewrite(config, text);
  const at = config.positionAt(
    config.getText().indexOf('{}', config.getText().lastIndexOf(JSON.stringify(stub.url))) + 1,
  );
  await vscode.window.showTextDocument(config, { selection: new vscode.Range(at, at) });
}
