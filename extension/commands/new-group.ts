import * as vscode from 'vscode';
import { fail } from '../../gateway/core/errors.ts';
import type { ChatTarget } from '../../webview/chat-target.ts';
import { discussionsFor, GROUP_KINDS, groupPlatformsOf } from '../../webview/presets.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';
import { choose, chooseBot, choosePlatform } from './choices.ts';
import type { Hint } from './hint.ts';

const MAX_TITLE_LENGTH = 128;

const BOT_ROLES = [
  { label: 'Member', detail: 'In privacy mode, it sees only what is addressed to it.', value: false },
  { label: 'Administrator', detail: 'It sees every message, and has all rights.', value: true },
];

const CHANNEL_ROLES = [
  { label: 'Administrator', detail: 'It sees every post, and who subscribes.', value: true },
  { label: 'No administrator', detail: 'On Telegram, it is then not in the channel.', value: false },
];

export async function createGroup({ client, overview }: Project, hint: Hint): Promise<ChatTarget> {
  const bot = await chooseBot(overview, hint);
  const platforms = groupPlatformsOf(bot);
  if (platforms.length === 0)
    fail(
      'not_simulated',
      `Groups are not simulated for ${bot.name}.`,
      'Use a bot that has a command, on a platform with groups.',
    );
  const platform = await choosePlatform(
    { ...bot, platforms },
    { platform: platforms.find((each) => each === hint.platform) },
  );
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
  const shape = await choose('What kind of group?', kinds);
  const isChannel = shape.kind === 'channel';
  const discussions = (isChannel ? discussionsFor({ bot: bot.name, platform }, overview.threads) : []).map(
    ({ id, group }) => ({ label: forLabel(group?.title ?? ''), value: id }),
  );
  const discussion =
    discussions.length > 0 &&
    (await choose('Which group has its discussions?', [{ label: 'None', value: '' }, ...discussions]));
  const { threadId } = await client('createGroup', {
    bot: bot.name,
    platform,
    title,
    users: [creator, ...others],
    ...shape,
    discussion: discussion || undefined,
    botIsAdmin: await choose(`What is ${bot.name} in it?`, isChannel ? CHANNEL_ROLES : BOT_ROLES),
  });
  // The tab takes its title from there.
  await overview.refresh();
  return { bot: bot.name, platform, user: creator, groupId: threadId };
}
