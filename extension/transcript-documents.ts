import * as vscode from 'vscode';
import type { Input } from '../gateway/api/operations.ts';
import type { Project } from './project.ts';
import type { Projects } from './projects.ts';
import { asText, summaryOf, type Transcript } from '../webview/transcript-formats.ts';

export const TRANSCRIPT_SCHEME = 'threadlab-transcript';

export type TranscriptFilter = Pick<Input<'readTranscript'>, 'platforms' | 'roles'>;

export function transcriptUri({ folder }: Project, user: string): vscode.Uri {
  const path = `${user.replace(/[\\/]/g, '_')} transcript.txt`;
  return vscode.Uri.from({ scheme: TRANSCRIPT_SCHEME, path, query: JSON.stringify({ folder, user }) });
}

export const subjectOf = ({ query }: vscode.Uri): { folder: string; user: string } => JSON.parse(query);

/** Each user's transcript as a read-only document that follows the record. */
export class TranscriptDocuments implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** By the query of the document's URI. */
  readonly filters = new Map<string, TranscriptFilter>();

  constructor(private readonly projects: Projects) {
    projects.changes.subscribe(() => this.refresh());
  }

  async show(uri: vscode.Uri): Promise<void> {
    this.refresh();
    await vscode.window.showTextDocument(uri);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { folder, user } = subjectOf(uri);
    const project = this.projects.find(folder);
    if (!project) return `${folder} is not open in this window.`;
    const transcript = await this.read(project, user);
    return asText(transcript, summaryOf(transcript).join('\n'));
  }

  /** What the user's document shows, or would show. */
  async read(project: Project, key: string): Promise<Transcript> {
    const filter = this.filters.get(transcriptUri(project, key).query) ?? {};
    const [{ count, ...transcript }, { users }] = await Promise.all([
      project.client('readTranscript', { key, ...filter, limit: Number.MAX_SAFE_INTEGER }),
      project.client('listUsers', {}),
    ]);
    const name = users.find((user) => user.key === key)?.name ?? key;
    const isFiltered = Object.values(filter).flat().length > 0;
    return { key, name, ...transcript, ...(isFiltered && { filter, count }) };
  }

  /** A filter goes with its tab, so that none which is out of sight narrows an export. */
  forgetFilters(closed: readonly vscode.Tab[]): void {
    const queriesOf = (tabs: readonly vscode.Tab[]) =>
      tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri.query] : []));
    const open = queriesOf(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs));
    for (const query of queriesOf(closed))
      if (!open.includes(query) && this.filters.delete(query)) this.refresh();
  }

  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments)
      if (uri.scheme === TRANSCRIPT_SCHEME) this.changed.fire(uri);
  }
}
