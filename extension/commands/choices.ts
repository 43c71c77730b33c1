import * as vscode from 'vscode';
import type { Overview } from '../../gateway/api/overview.ts';
import type { BotInfo, ThreadInfo, UserInfo } from '../../gateway/api/schemas.ts';
import { CONFIG_FILE } from '../../gateway/config/file.ts';
import { fail } from '../../gateway/core/errors.ts';
import type { Platform } from '../../gateway/core/model.ts';
import { targetOf, type ChatTarget } from '../../webview/chat-target.ts';
import { previewOf } from '../../webview/plain-text.ts';
import { BOT_STATE_NAMES, PLATFORM_NAMES } from '../../webview/wording.ts';
import { titleOf } from '../chat-panel.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';
import type { Projects } from '../projects.ts';
import type { Hint } from './hint.ts';

type Choice<Value> = vscode.QuickPickItem & { value: Value };

/** Dismissing the question cancels the command. */
export async function ask<Value>(placeHolder: string, items: Choice<Value>[]): Promise<Value> {
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (!picked) throw new vscode.CancellationError();
  return picked.value;
}

/** Asks only when there is a choice. */
export async function choose<Value>(placeHolder: string, items: Choice<Value>[]): Promise<Value> {
  return items.length === 1 ? items[0]!.value : ask(placeHolder, items);
}

export async function chooseProject(projects: Projects, hint: Hint): Promise<Project> {
  if (projects.all.length === 0)
    fail('config_missing', `This workspace has no ${CONFIG_FILE}.`, 'Run "Threadlab: Set Up Workspace".');
  const items = projects.all.map((value) => ({ label: forLabel(value.name), value }));
  return projects.find(hint.folder) ?? choose('In which folder?', items);
}

export async function chooseBot({ bots }: Overview, hint: Hint): Promise<BotInfo> {
  const candidates = bots.filter(({ name }) => name === (hint.bot ?? name));
  if (candidates.length === 0) {
    fail(
      'config_invalid',
      hint.bot ? `There is no bot "${hint.bot}".` : 'There are no bots.',
      'Add it to the config.',
    );
  }
  const items = candidates.map((bot) => ({
    label: bot.name,
    description: BOT_STATE_NAMES[bot.state],
    value: bot,
  }));
  return choose('Which bot?', items);
}

export async function choosePlatform({ platforms }: BotInfo, hint: Hint): Promise<Platform> {
  const items = platforms.map((value) => ({ label: PLATFORM_NAMES[value], value }));
  return hint.platform ?? choose('On which platform?', items);
}

/** Takes the thread that the hint names, or asks among those that fit it. */
export async function chooseThread(project: Project, hint: Hint): Promise<ThreadInfo> {
  const fits = ({ id, bot, user }: ThreadInfo) =>
    hint.threadId ? id === hint.threadId : bot === (hint.bot ?? bot) && user === (hint.user ?? user);
  const items = project.overview.threads.filter(fits).map((thread) => ({
    label: forLabel(titleOf(project, targetOf(thread))),
    description: forLabel(previewOf(thread.lastMessage)),
    value: thread,
  }));
  if (items.length === 0)
    fail('unknown_thread', 'There is no message yet.', 'Open a chat and say something first.');
  return choose('Which chat?', items);
}

export async function chooseTarget(overview: Overview, hint: Hint): Promise<ChatTarget> {
  // A thread stays readable after its bot has left the config.
  if (hint.bot && hint.platform && hint.user)
    return { bot: hint.bot, platform: hint.platform, user: hint.user, groupId: hint.groupId };
  const bot = await chooseBot(overview, hint);
  const users = overview.users.filter(({ isConfigured }) => isConfigured);
  return {
    bot: bot.name,
    platform: await choosePlatform(bot, hint),
    user: hint.user ?? (await chooseUser('Chat as whom?', users, hint)).key,
  };
}

export async function chooseUser(
  question: string,
  users: UserInfo[],
  { user: hinted }: Hint,
): Promise<UserInfo> {
  const items = users.map((user) => ({
    label: forLabel(user.name),
    description: forLabel(user.key),
    value: user,
  }));
  return users.find(({ key }) => key === hinted) ?? choose(question, items);
}

export async function confirm(question: string, detail: string, verb: string): Promise<void> {
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, verb);
  if (answer !== verb) throw new vscode.CancellationError();
}
