import * as vscode from 'vscode';
import type { ChatTarget } from '../../webview/chat-target.ts';
import { GROUP_KINDS } from '../../webview/presets.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';
import { choose, chooseBot, choosePlatform } from './choices.ts';
import type { Hint } from './hint.ts';

const MAX_TITLE_LENGTH = 128;

const BOT_ROLES = [
  { label: 'Member', detail: 'In privacy mode, it sees only what is addressed to it.', value: false },
  { label: 'Administrator', detail: 'It sees every message, and has all rights.', value: true },
];

export async function createGroup({ client, overview }: Project, hint: Hint): Promise<ChatTarget> {
  const bot = await chooseBot(overview, hint);
  const platform = await choosePlatform(bot, hint);
  const title = await vscode.window.showInputBox({
    prompt: 'The group’s title',
    validateInput: (text) =>
      text.trim() && text.length <= MAX_TITLE_LENGTH ? undefined : `Use 1 to ${MAX_TITLE_LENGTH} characters.`,
  });
  if (!title) throw new vscode.CancellationError();

  const candidates = overview.users
    .filter(({ isConfigured }) => isConfigured)
    .map(({ key, name }) => ({ label: forLabel(name), description: forLabel(key), key, picked: true }));
  const picked = await vscode.window.showQuickPick(candidates, {
    canPickMany: true,
    placeHolder: 'Who is in it? The first is its creator.',
  });
  const [creator, ...others] = candidates.filter((item) => picked?.includes(item)).map(({ key }) => key);
  if (creator === undefined) throw new vscode.CancellationError();

  const kinds = GROUP_KINDS.map(({ label, ...value }) => ({ label, value }));
  const { threadId } = await client('createGroup', {
    bot: bot.name,
    platform,
    title,
    users: [creator, ...others],
    ...(await choose('What kind of group?', kinds)),
    botIsAdmin: await choose(`What is ${bot.name} in it?`, BOT_ROLES),
  });
  // The tab takes its title from there.
  await overview.refresh();
  return { bot: bot.name, platform, user: creator, groupId: threadId };
}
