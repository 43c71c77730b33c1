import * as vscode from 'vscode';
import type { UserInfo } from '../../gateway/api/schemas.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import { slugOf } from '../plain-text.ts';
import type { Project } from '../project.ts';
import { readTranscript, transcriptUri, type TranscriptDocuments } from '../transcript-documents.ts';
import { asJson, asMarkdown } from '../transcript-formats.ts';
import { choose, confirm } from './choices.ts';

const FILTERS = [
  ...Object.entries(PLATFORM_NAMES).map(([value, label]) => ({ label, description: 'platform', value })),
  ...['user', 'assistant', 'system'].map((value) => ({ label: value, description: 'role', value })),
];

const FORMATS = [
  { label: 'JSON', value: { extension: 'json', render: asJson } },
  { label: 'Markdown', value: { extension: 'md', render: asMarkdown } },
];

export async function filterTranscript(
  documents: TranscriptDocuments,
  project: Project,
  { key }: UserInfo,
): Promise<void> {
  const uri = transcriptUri(project, key);
  const current = Object.values(documents.filters.get(uri.query) ?? {}).flat();
  const picked = await vscode.window.showQuickPick(
    FILTERS.map((item) => ({ ...item, picked: current.includes(item.value) })),
    { canPickMany: true, placeHolder: 'Show only these. Pick none to show all.' },
  );
  if (!picked) return;
  const valuesOf = (kind: string) =>
    picked.filter(({ description }) => description === kind).map(({ value }) => value);
  documents.filters.set(uri.query, { platforms: valuesOf('platform'), roles: valuesOf('role') });
  await documents.show(uri);
}

export async function exportTranscript(project: Project, { key }: UserInfo): Promise<void> {
  const { extension, render } = await choose('Export as', FORMATS);
  const name = `${slugOf(key)}-transcript.${extension}`;
  const uri = await vscode.window.showSaveDialog({
    defaultUri: project.uriOf(name),
  });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(
    uri,
    Buffer.from(render((await readTranscript(project, key)).transcript)),
  );
  await vscode.window.showTextDocument(uri);
}

export async function clearTranscript({ client }: Project, { key, name }: UserInfo): Promise<void> {
  await confirm(
    `Clear the transcript of ${name}?`,
    'Their threads are kept. This cannot be undone.',
    'Clear',
  );
  await client('clearTranscript', { key });
}

export async function eraseUser({ client }: Project, { key, name }: UserInfo): Promise<void> {
  const detail =
    'Their threads, transcript and files are removed from the disk. This cannot be undone. What a bot has stored by itself stays.';
  await confirm(`Erase all that ${name} said and was told?`, detail, 'Erase');
  await client('eraseUser', { key });
}
