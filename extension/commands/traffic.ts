import * as vscode from 'vscode';
import { targetOf } from '../../webview/chat-target.ts';
import { MAX_PAGE_SIZE } from '../../webview/message-window.ts';
import { titleOf } from '../chat-panel.ts';
import type { ChatPanels } from '../chat-panels.ts';
import type { Project } from '../project.ts';
import type { CallRow, TrafficView } from '../traffic/view.ts';
import { chooseThread } from './choices.ts';
import type { Hint } from './hint.ts';

export async function showChatTraffic(traffic: TrafficView, project: Project, hint: Hint): Promise<void> {
  const thread = await chooseThread(project, hint);
  traffic.narrow({ thread: { project, id: thread.id, title: titleOf(project, targetOf(thread)) } });
  await vscode.commands.executeCommand('threadlab.traffic.focus');
}

/** A call that carries several messages leads to the first of them. */
export async function revealCallInChat(panels: ChatPanels, row: CallRow): Promise<void> {
  const { project, call } = row;
  const thread = await chooseThread(project, { threadId: call.threadIds[0] });
  const messageId = call.messageIds[0] ?? (await messageBefore(row, thread.id));
  panels.open(project, targetOf(thread), { threadId: thread.id, messageId });
}

/** A call with no message, such as a refused send, stands after the newest one that earlier calls carried. */
async function messageBefore({ project, call }: CallRow, threadId: string): Promise<number | undefined> {
  const { calls } = await project.client('listCalls', { threadId, limit: MAX_PAGE_SIZE });
  const ids = calls.flatMap(({ id, threadIds, messageIds }) =>
    id < call.id && threadIds.length === 1 ? messageIds : [],
  );
  return ids.length > 0 ? Math.max(...ids) : undefined;
}
