import * as vscode from 'vscode';
import { describeProblem } from '../gateway/core/errors.ts';
import { BOT_STATE_NAMES } from '../webview/wording.ts';
import type { Project } from './project.ts';

/** One Output channel for each bot, and one for the gateways. Each is created when first needed. */
export class Outputs {
  private readonly channels = new Map<string, vscode.OutputChannel>();

  follow(project: Project): void {
    project.link.events.subscribe((event) => {
      if (event.type === 'output') this.bot(project, event.bot).appendLine(event.line);
      if (event.type === 'bot') {
        const { problem, state } = event;
        const news = problem
          ? describeProblem({ ...problem, output: [] })
          : `${event.bot}: ${BOT_STATE_NAMES[state]}`;
        this.bot(project, event.bot).appendLine(`[Threadlab] ${news}`);
      }
      // If the gateway is gone again, there is nothing to catch up with.
      if (event.type === 'connected') this.catchUp(project).catch(() => {});
    });
  }

  get gateway(): vscode.OutputChannel {
    return this.channel('gateway', () => 'Threadlab');
  }

  bot(project: Project, bot: string): vscode.OutputChannel {
    return this.channel(keyOf(project, bot), () => {
      const title = `Threadlab: ${bot}`;
      const isTaken = [...this.channels.values()].some(({ name }) => name === title);
      return isTaken ? `${title} (${project.name})` : title;
    });
  }

  dispose(): void {
    for (const channel of this.channels.values()) channel.dispose();
  }

  /** A gateway that was already running has output from before this window joined it. */
  private async catchUp(project: Project): Promise<void> {
    for (const { name } of (await project.client('listBots', {})).bots) {
      const { lines } = await project.client('getBotOutput', { name });
      if (lines.length > 0 && !this.channels.has(keyOf(project, name)))
        this.bot(project, name).appendLine(lines.join('\n'));
    }
  }

  private channel(key: string, title: () => string): vscode.OutputChannel {
    const channel = this.channels.get(key) ?? vscode.window.createOutputChannel(title());
    this.channels.set(key, channel);
    return channel;
  }
}

const keyOf = ({ folder }: Project, bot: string) => `${folder}/${bot}`;
