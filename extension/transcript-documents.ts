import * as vscode from 'vscode';
import type { Input } from '../gateway/api/schemas.ts';
import type { Project } from './project.ts';
import type { Projects } from './projects.ts';
import { asText, type Transcript } from './transcript-formats.ts';

export const TRANSCRIPT_SCHEME = 'threadlab-transcript';

export type TranscriptFilter = Pick<Input<'readTranscript'>, 'platforms' | 'roles'>;

export function transcriptUri({ folder }: Project, user: string): vscode.Uri {
  const path = `${user.replace(/[\\/]/g, '_')} transcript.txt`;
  return vscode.Uri.from({ scheme: TRANSCRIPT_SCHEME, path, query: JSON.stringify({ folder, user }) });
}

export const subjectOf = ({ query }: vscode.Uri): { folder: string; user: string } => JSON.parse(query);

export async function readTranscript({ client }: Project, key: string, filter: TranscriptFilter = {}) {
  const [{ entries, count }, { users }] = await Promise.all([
    client('readTranscript', { key, ...filter, limit: Number.MAX_SAFE_INTEGER }),
    client('listUsers', {}),
  ]);
  const transcript: Transcript = { key, name: users.find((user) => user.key === key)?.name ?? key, entries };
  return { transcript, count };
}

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
    const filter = this.filters.get(uri.query) ?? {};
    const { transcript, count } = await readTranscript(project, user, filter);
    const only = Object.values(filter).flat().join(', ');
    return asText(
      transcript,
      `Entries: ${transcript.entries.length}${only && ` of ${count} (only ${only})`}`,
    );
  }

  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments)
      if (uri.scheme === TRANSCRIPT_SCHEME) this.changed.fire(uri);
  }
}
