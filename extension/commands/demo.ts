import * as vscode from 'vscode';
import type { ChatPanels } from '../chat-panels.ts';
import type { Projects } from '../projects.ts';
import { requireTrust } from '../trust.ts';

/** Opens the demo in this window, whatever else it holds: its source, and a chat with it beside that. */
export async function tryDemo(projects: Projects, panels: ChatPanels): Promise<void> {
  requireTrust();
  const demo = await projects.setDemoOpen(true);
  if (!demo) return;
  await vscode.commands.executeCommand('threadlab.tree.focus');
  await demo.link.start();
  await demo.overview.refresh();
  const [bot, user] = [demo.overview.bots[0], demo.overview.users[0]];
  const platform = bot?.platforms[0];
  // The copy is the user's to edit.
  if (!bot || !user || !platform) return demo.openConfig();
  await vscode.window.showTextDocument(demo.uriOf('bot.ts'), { preview: false });
  panels.openToSide(demo, { bot: bot.name, platform, user: user.key });
  await demo.client('startBot', { name: bot.name });
}
