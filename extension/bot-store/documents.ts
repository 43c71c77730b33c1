import * as vscode from 'vscode';
import { describeProblem } from '../../gateway/core/errors.ts';
import { MAX_ENTRIES } from '../../gateway/library/reader/lists.ts';
import type { KeptTranscript } from '../../gateway/library/reader/schema.ts';
import type { Projects } from '../projects.ts';
import { slugOf } from '../../webview/plain-text.ts';
import { asText } from '../../webview/transcript-formats.ts';
import type { TreeNode } from '../tree/nodes.ts';
import { compare } from './comparison.ts';

export const KEPT_SCHEME = 'threadlab-kept';

export type KeptRow = TreeNode & { kind: 'kept' };
type Subject = { folder: string; bot: string } & Pick<KeptTranscript, 'userKey' | 'shape'>;

/** A transcript in a bot's own store, as a read-only document. It follows the last reading of that store. */
export class KeptDocuments implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly projects: Projects) {
    projects.additions.subscribe(({ stores }) =>
      stores.changes.subscribe(() => {
        for (const { uri } of vscode.workspace.textDocuments)
          if (uri.scheme === KEPT_SCHEME) this.changed.fire(uri);
      }),
    );
  }

  async show({ project, bot, kept }: KeptRow): Promise<void> {
    const { userKey, shape } = kept;
    const subject: Subject = { folder: project.folder, bot: bot.name, userKey, shape };
    const path = `${slugOf(compare(kept, bot.name, project.overview).name)} kept by ${bot.name}.txt`;
    await vscode.window.showTextDocument(
      vscode.Uri.from({ scheme: KEPT_SCHEME, path, query: JSON.stringify(subject) }),
    );
  }

  async provideTextDocumentContent({ query }: vscode.Uri): Promise<string> {
    const { folder, bot, userKey, shape }: Subject = JSON.parse(query);
    const project = this.projects.find(folder);
    if (!project) return `${folder} is not open in this window.`;
    const reading = project.stores.byBot.get(bot) ?? (await project.stores.read(bot));
    if ('problem' in reading) return describeProblem(reading.problem);
    const kept = reading.transcripts.find((each) => each.userKey === userKey && each.shape === shape);
    if (!kept) return `${reading.place} no longer holds this transcript.`;
    const { name, summary } = compare(kept, bot, project.overview);
    const entries = kept.entries.map((entry) => ({ ...entry, bot }));
    const isFull = entries.length + kept.unreadable >= MAX_ENTRIES;
    const limit = isFull
      ? `\nThese are the newest ${MAX_ENTRIES} entries. Any older ones are not shown.`
      : '';
    return asText(
      { key: userKey, name, entries },
      `As ${bot} kept it in ${reading.place}: ${summary}${limit}`,
    );
  }
}
