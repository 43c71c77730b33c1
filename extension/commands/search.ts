import * as vscode from 'vscode';
import { problemOf } from '../../gateway/core/errors.ts';
import { targetOf } from '../../webview/chat-target.ts';
import { excerptOf } from '../../webview/excerpt.ts';
import { dotted, previewAround } from '../../webview/plain-text.ts';
import { titleOf } from '../chat-panel.ts';
import type { ChatPanels } from '../chat-panels.ts';
import { showError } from '../notifications.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';

const HITS_PER_PROJECT = 50;
const TITLE = 'Search History';

interface Hit extends vscode.QuickPickItem {
  timestamp: number;
  open(): void;
}

/** Searches every project's threads as the user types, and opens the chat at the message that they pick. */
export function searchHistory(projects: Project[], panels: ChatPanels): void {
  // Like every command, it starts a gateway that is down. The search reports one that does not come up.
  void Promise.allSettled(projects.map(({ link }) => link.start()));
  const pick = vscode.window.createQuickPick<Hit>();
  pick.title = TITLE;
  pick.placeholder = 'Words from any message, or "a phrase"';
  // The list would put its own best matches first. The editor's types lack this setting.
  Object.assign(pick, { sortByLabel: false });
  pick.onDidChangeValue(async (typed) => {
    const text = typed.trim();
    pick.busy = true;
    const { hits, note } = await search(projects, panels, text);
    if (pick.value !== typed) return;
    Object.assign(pick, { items: hits, title: dotted(TITLE, note), busy: false });
  });
  pick.onDidAccept(() => {
    const [hit] = pick.selectedItems;
    if (!hit) return;
    pick.hide();
    hit.open();
  });
  pick.onDidHide(() => pick.dispose());
  pick.show();
}

async function search(projects: Project[], panels: ChatPanels, q: string) {
  const found: Hit[] = [];
  let note: string | undefined;
  if (!q) return { hits: found, note };
  for (const project of projects) {
    const { hits, hasMore } = await project
      .client('searchMessages', { q, limit: HITS_PER_PROJECT })
      .catch((error: unknown) => {
        found.push(failureOf(project, error));
        return { hits: [], hasMore: false };
      });
    if (hasMore) note = `only the newest ${HITS_PER_PROJECT}`;
    for (const { message, thread } of hits) {
      const target = targetOf(thread);
      const when = new Date(message.timestamp).toLocaleString();
      found.push({
        label: forLabel(previewAround(excerptOf(message), q)),
        description: forLabel(message.author),
        detail: forLabel(dotted(projects.length > 1 && project.name, titleOf(project, target), when)),
        // The gateway has matched it, by rules that are not the list's.
        alwaysShow: true,
        timestamp: message.timestamp,
        open: () => panels.open(project, target, { threadId: thread.id, messageId: message.id }),
      });
    }
  }
  found.sort((a, b) => b.timestamp - a.timestamp);
  return { hits: found, note: found.length > 0 ? note : 'no message has that' };
}

function failureOf({ name, folder }: Project, error: unknown): Hit {
  const { message, fix } = problemOf(error);
  return {
    label: `$(warning) Could not search ${forLabel(name)}`,
    detail: forLabel(`${message} ${fix}`),
    alwaysShow: true,
    // A failure comes before all hits.
    timestamp: Number.MAX_VALUE,
    open: () => showError(error, folder),
  };
}
