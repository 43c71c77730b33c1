import * as vscode from 'vscode';
import type { Client } from '../../gateway/api/client.ts';
import type { Output } from '../../gateway/api/operations.ts';
import { fail, messageOf } from '../../gateway/core/errors.ts';
import type { Call } from '../../gateway/network/traffic/schema.ts';
import { turnsToShow } from '../../gateway/services/describe.ts';
import type { Project } from '../project.ts';
import type { Projects } from '../projects.ts';

export const CALL_SCHEME = 'threadlab-call';

type OfCall = Pick<Call, 'id' | 'startedAt'>;
type OfMessage = { threadId: string; messageId: number };
type Subject = { folder: string } & (OfCall | OfMessage);

/** A call, or a message with the calls behind it, as read-only JSON. A model call is text, and opens with its prompt. */
export class CallDocuments implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly projects: Projects) {
    projects.additions.subscribe(({ link, folder }) =>
      link.events.subscribe((event) => {
        if (event.type === 'erased' || event.type === 'connected') this.refresh(folder, () => true);
        if (event.type === 'call')
          this.refresh(folder, (subject) =>
            'id' in subject
              ? subject.id === event.call.id
              : event.call.messageIds.includes(subject.messageId),
          );
      }),
    );
  }

  showCall({ folder }: Project, { id, startedAt, method, service }: Call): Promise<void> {
    const name = service === 'model' ? `prompt ${id}.txt` : `${method.replace(/\W+/g, '-')} ${id}.json`;
    return show(name, { folder, id, startedAt });
  }

  showMessage({ folder }: Project, threadId: string, messageId: number): Promise<void> {
    return show(`message ${messageId}.json`, { folder, threadId, messageId }, vscode.ViewColumn.Beside);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const subject: Subject = JSON.parse(uri.query);
    const client = this.projects.find(subject.folder)?.client;
    if (!client) return asJson({ error: `${subject.folder} is not open in this window.` });
    const reading = 'id' in subject ? readCall(client, subject) : readMessage(client, subject);
    const content = await reading.catch((error: unknown) => ({ error: messageOf(error) }));
    return 'id' in content ? describeCall(content) : asJson(content);
  }

  private refresh(folder: string, isAffected: (subject: Subject) => boolean): void {
    for (const { uri } of vscode.workspace.textDocuments.filter((open) => open.uri.scheme === CALL_SCHEME)) {
      const subject: Subject = JSON.parse(uri.query);
      if (subject.folder === folder && isAffected(subject)) this.changed.fire(uri);
    }
  }
}

const asJson = (value: object) => `${JSON.stringify(value, undefined, 2)}\n`;

/** Each turn's text is indented, so that none can pass for the start of another turn. */
function describeCall({ prompt, answer, ...call }: Output<'readCall'>): string {
  if (!prompt) return asJson(call);
  const turns = turnsToShow({ prompt, answer }).map(
    ({ role, text }) => `${role}:\n${text.replace(/^/gm, '    ')}\n`,
  );
  return [...turns, 'The call as JSON:', asJson(call)].join('\n');
}

async function show(name: string, subject: Subject, viewColumn?: vscode.ViewColumn): Promise<void> {
  const uri = vscode.Uri.from({ scheme: CALL_SCHEME, path: name, query: JSON.stringify(subject) });
  await vscode.window.showTextDocument(uri, { viewColumn });
}

async function readCall(client: Client, { id, startedAt }: OfCall) {
  const call = await client('readCall', { id });
  // Each gateway counts its calls from one.
  if (call.startedAt !== startedAt)
    fail(
      'unknown_call',
      'This call is from before the gateway restarted.',
      'Traffic is kept in memory only.',
    );
  return call;
}

/** A handler's reply also leads to the turn that sent it, whose request is what the handler was given. */
async function readMessage(client: Client, { threadId, messageId }: OfMessage) {
  const { messages } = await client('readMessages', { id: threadId, offset_id: messageId + 1, limit: 1 });
  const message =
    messages.find(({ id }) => id === messageId) ??
    fail('unknown_message', 'The message is gone.', 'Its thread was cleared.');
  const callsOf = async (id?: number) => (id ? (await client('listCalls', { messageId: id })).calls : []);
  const turns = (await callsOf(message.turnOf)).filter(({ method }) => method === 'turn');
  const ids = new Set([...turns, ...(await callsOf(messageId))].map(({ id }) => id));
  const calls = await Promise.all([...ids].toSorted((a, b) => a - b).map((id) => client('readCall', { id })));
  const note =
    calls.length === 0
      ? 'No call has carried this message yet, or the gateway no longer remembers it. Traffic is kept in memory only.'
      : undefined;
  return { note, calls, message };
}
