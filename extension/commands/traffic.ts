import * as vscode from 'vscode';
import { targetOf } from '../../webview/chat-target.ts';
import { placeOfCall } from '../../webview/summaries.ts';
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

export async function revealCallInChat(panels: ChatPanels, { project, call }: CallRow): Promise<void> {
  const thread = await chooseThread(project, { threadId: call.threadIds[0] });
  const messageId = await placeOfCall(project.client, call, thread.id);
  panels.open(project, targetOf(thread), { threadId: thread.id, messageId });
}
