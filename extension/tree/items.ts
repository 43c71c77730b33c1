import { relative } from 'node:path';
import * as vscode from 'vscode';
import type { BotInfo, ThreadInfo } from '../../gateway/api/schemas.ts';
import type { BotState } from '../../gateway/core/bot-status.ts';
import { describeProblem } from '../../gateway/core/errors.ts';
import { countOf } from '../../gateway/core/wording.ts';
import { describeFault } from '../../gateway/network/faults/describe.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { dotted, preview, previewOf } from '../../webview/plain-text.ts';
import { describeBotState, isUp, notesOn, privateThreadsOf, tally } from '../../webview/summaries.ts';
import type { Counts } from '../../webview/thread-counts.ts';
import { nameAmong, PLATFORM_NAMES } from '../../webview/wording.ts';
import { compare } from '../bot-store/comparison.ts';
import { icon } from '../icon.ts';
import type { Project } from '../project.ts';
import { accountId, childrenOf, type TreeNode } from './nodes.ts';
import { commandToShow } from './written-files.ts';

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

const BOT_ICONS: Record<BotState, vscode.ThemeIcon> = {
  stopped: icon('circle-large-outline'),
  starting: icon('loading~spin'),
  running: icon('pass-filled', 'testing.iconPassed'),
  stopping: icon('loading~spin'),
  stalled: icon('warning', 'list.warningForeground'),
  failed: icon('error', 'list.errorForeground'),
  waiting: icon('plug'),
};

const CHANGE_ICONS = { created: 'diff-added', changed: 'diff-modified', deleted: 'diff-removed' };

/** Labels, descriptions and tooltips are all plain strings, which the editor shows as they are. */
export function itemFor(node: TreeNode): vscode.TreeItem {
  const item = describe(node);
  return { ...item, id: `${node.project.folder} ${item.id}` };
}

function describe(node: TreeNode): vscode.TreeItem {
  const { project } = node;
  const command = (name: string) => ({ command: `threadlab.${name}`, title: 'Open', arguments: [node] });
  switch (node.kind) {
    case 'project':
      return projectItem(project);
    case 'section':
      return {
        id: node.name,
        label: node.name,
        contextValue: `section.${node.name}`,
        collapsibleState: Expanded,
      };
    case 'bot':
      return { ...botItem(node.bot), command: command('openChat') };
    case 'fault':
      return {
        id: `fault/${node.fault.id}`,
        label: describeFault(node.fault),
        iconPath: icon('zap', 'list.warningForeground'),
        contextValue: 'fault',
      };
    case 'user': {
      const { key, isConfigured } = node.user;
      const threads = privateThreadsOf(project.overview, key);
      const unread = threads.reduce((sum, { id }) => sum + project.counts.of(id).unread, 0);
      const hasRecord = childrenOf(node).length > 0;
      return {
        // The editor remembers a row as collapsed by its id, and a user's first thread should show.
        id: `user/${hasRecord}/${key}`,
        label: nameAmong(project.overview.users, key),
        description: dotted(threads.length > 0 && countOf(threads.length, 'thread'), tally(unread, 'unread')),
        iconPath: icon('account'),
        contextValue: isConfigured ? 'user' : 'user.unlisted',
        collapsibleState: hasRecord ? Expanded : None,
      };
    }
    case 'transcript':
      return {
        id: `transcript/${node.user.key}`,
        label: 'Transcript',
        description: countOf(node.user.transcriptCount, 'entry', 'entries'),
        iconPath: icon('book'),
        contextValue: 'transcript',
        command: command('showTranscript'),
      };
    case 'account': {
      const [first] = node.threads;
      return {
        id: accountId(first),
        label: PLATFORM_NAMES[first.platform],
        description: `${PLATFORMS[first.platform].accounts.prefix}${first.account} · ${countOf(node.threads.length, 'thread')}`,
        iconPath: icon('device-mobile'),
        collapsibleState: Expanded,
      };
    }
    case 'store': {
      const reading = project.stores.byBot.get(node.bot.name);
      return {
        id: `store/${node.bot.name}`,
        label: `Kept by ${node.bot.name}`,
        description: reading && 'place' in reading ? reading.place : undefined,
        iconPath: icon('database'),
        contextValue: 'store',
        collapsibleState: Collapsed,
      };
    }
    case 'kept':
      return { ...keptItem(node), command: command('showKeptTranscript') };
    case 'copy':
      return {
        id: 'copy',
        label: 'Written Files',
        tooltip: 'Bots run in a copy of your project. These are the files that they have changed there.',
        iconPath: icon('files'),
        contextValue: 'copy',
        collapsibleState: Collapsed,
      };
    case 'written':
      return {
        id: `written/${node.file.path}`,
        label: relative(project.folder, node.file.path),
        description: node.file.change,
        tooltip: node.file.copyPath,
        iconPath: icon(CHANGE_ICONS[node.file.change]),
        command: commandToShow(node.file),
      };
    case 'note':
      return { id: `note/${node.under}`, label: '', description: node.text, tooltip: node.text };
    case 'thread':
      return { ...threadItem(node.thread, project.counts.of(node.thread.id)), command: command('openChat') };
  }
}

function projectItem({ name, folder, link, overview }: Project): vscode.TreeItem {
  const problem = link.state === 'down' ? link.problem : overview.configProblem;
  return {
    id: 'project',
    label: name,
    description: link.state === 'starting' ? 'starting…' : problem?.message,
    tooltip: problem ? describeProblem(problem) : folder,
    iconPath: problem ? icon('warning', 'list.warningForeground') : icon('root-folder'),
    contextValue: `project.${link.state}`,
    collapsibleState: Expanded,
  };
}

function botItem(bot: BotInfo): vscode.TreeItem {
  const { name, state, managed, isDebugging, problem, platforms } = bot;
  return {
    id: `bot/${name}`,
    label: name,
    description: describeBotState(bot),
    tooltip: problem
      ? describeProblem(problem)
      : platforms.map((platform) => PLATFORM_NAMES[platform]).join(', '),
    iconPath:
      isDebugging && state === 'running' ? icon('debug', 'debugIcon.startForeground') : BOT_ICONS[state],
    contextValue: managed ? `bot.${isUp(bot) ? 'up' : 'down'}` : 'bot.manual',
  };
}

function threadItem(thread: ThreadInfo, { unread, queued }: Counts): vscode.TreeItem {
  const { id, bot, platform, account, group, isBlocked, messageCount, lastMessage } = thread;
  const lastTime = lastMessage ? `, the last on ${new Date(lastMessage.timestamp).toLocaleString()}` : '';
  return {
    id,
    label: group?.title ?? bot,
    description: dotted(
      notesOn(thread),
      tally(unread, 'unread'),
      tally(queued, 'queued'),
      previewOf(lastMessage),
    ),
    tooltip: `${PLATFORM_NAMES[platform]} ${group?.kind ?? 'account'} ${account}\n${countOf(messageCount, 'message')}${lastTime}`,
    iconPath:
      unread > 0
        ? icon('comment-unresolved', 'list.highlightForeground')
        : icon(group ? 'organization' : 'comment'),
    contextValue: group ? 'group' : `thread.${isBlocked ? 'blocked' : 'open'}`,
  };
}

function keptItem({ project, bot, kept }: TreeNode & { kind: 'kept' }): vscode.TreeItem {
  const { name, summary, isOneSided } = compare(kept, bot.name, project.overview);
  return {
    id: `kept/${bot.name}/${kept.shape}/${kept.userKey}`,
    label: preview(name),
    description: summary,
    tooltip: `${kept.userKey}\n${summary}${isOneSided ? '\nThe bot has kept only one side of the conversation.' : ''}`,
    iconPath: isOneSided ? icon('warning', 'list.warningForeground') : icon('book'),
  };
}
