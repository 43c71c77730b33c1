import * as vscode from 'vscode';
import type { UserInfo } from '../../gateway/api/schemas.ts';
import { slugOf } from '../../webview/plain-text.ts';
import { PLATFORM_NAMES } from '../../webview/wording.ts';
import type { Project } from '../project.ts';
import { transcriptUri, type TranscriptDocuments } from '../transcript-documents.ts';
import { asJson, asMarkdown, summaryOf } from '../../webview/transcript-formats.ts';
import { choose, confirm } from './choices.ts';

const FILTERS = [
  ...Object.entries(PLATFORM_NAMES).map(([value, label]) => ({ label, description: 'platform', value })),
  ...['user', 'assistant', 'system'].map((value) => ({ label: value, description: 'role', value })),
];

const ERASURE_DETAIL = [
  'This removes from the disk their private chats, transcript and files, what they did in groups, and the bot’s ' +
    'messages there that answer them or repeat their words. It cannot be undone.',
  '',
  'These can remain:',
  '• What other people wrote, even if it quotes them.',
  '• Their words or name where a bot passed them on to another chat, used them loosely in an answer to someone ' +
    'else, or put them in a title, a keyboard or a menu.',
  '• What a bot has stored by itself, files that you exported or saved, and their entry in threadlab.json.',
].join('\n');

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

export async function exportTranscript(
  documents: TranscriptDocuments,
  project: Project,
  { key }: UserInfo,
): Promise<void> {
  const transcript = await documents.read(project, key);
  const { extension, render } = await choose(`Export as · ${summaryOf(transcript)[0]}`, FORMATS);
  const name = `${slugOf(key)}-transcript.${extension}`;
  const uri = await vscode.window.showSaveDialog({
    defaultUri: project.uriOf(name),
  });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(render(transcript)));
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
  await confirm(`Erase all that ${name} said and was told?`, ERASURE_DETAIL, 'Erase');
  await client('eraseUser', { key });
}
