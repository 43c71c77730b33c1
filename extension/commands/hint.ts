import * as vscode from 'vscode';
import { targetOf, type ChatTarget } from '../../webview/chat-target.ts';
import { subjectOf, TRANSCRIPT_SCHEME } from '../transcript-documents.ts';
import type { TreeNode } from '../tree/nodes.ts';

/** What a command already knows about what to act on. */
export interface Hint extends Partial<ChatTarget> {
  /** The project's. */
  folder?: string;
  threadId?: string;
  messageId?: number;
  faultId?: number;
  /** Of the config. */
  line?: number;
}

/** Commands get a row of the tree, a hint, a tab's URI from the title bar, or nothing. */
export function hintFrom(argument: TreeNode | Hint | vscode.Uri | undefined): Hint | undefined {
  if (!argument) return undefined;
  if (argument instanceof vscode.Uri)
    return argument.scheme === TRANSCRIPT_SCHEME ? subjectOf(argument) : undefined;
  if (!('kind' in argument)) return argument;
  const { folder } = argument.project;
  if ('bot' in argument) return { folder, bot: argument.bot.name };
  if ('user' in argument) return { folder, user: argument.user.key };
  if ('thread' in argument) return { folder, ...targetOf(argument.thread), threadId: argument.thread.id };
  if ('fault' in argument) return { folder, faultId: argument.fault.id };
  return { folder };
}

/** A group names no one user, so a command that is about one has to ask. */
export const outsideGroup = (hint: Hint): Hint =>
  hint.groupId ? { folder: hint.folder, bot: hint.bot, platform: hint.platform } : hint;
