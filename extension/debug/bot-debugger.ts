import type * as vscode from 'vscode';
import type { Debug } from '../../gateway/bots/status.ts';
import { problemOf } from '../../gateway/core/errors.ts';
import { showError } from '../notifications.ts';
import type { Project } from '../project.ts';
import { mappingOfBot } from './path-mapping.ts';
import { startSession, type Session } from './session.ts';

/** Time for a bot to load the code that handles a message, and for the debugger to read its source maps. */
const BINDING_MS = 3000;

interface Debugged {
  project: Project;
  bot: string;
  session: Promise<Session>;
}

/** One debug session for each bot. It lasts through the bot's restarts, and its end stops the bot. */
export class BotDebugger {
  private all: Debugged[] = [];

  constructor(private readonly extensionUri: vscode.Uri) {}

  async start(project: Project, bot: string): Promise<void> {
    const mapping = await mappingOfBot(project, bot);
    if (this.find(project, bot)) return void (await project.client('startBot', { name: bot }));
    const session = startSession({
      name: `Threadlab: ${bot}`,
      folder: project.folder,
      mapping,
      extensionUri: this.extensionUri,
      onReady: (debug) => void this.launch(project, bot, debug),
      onHalt: () => project.client('stopBot', { name: bot, signal: 'SIGKILL' }),
    });
    const debugged = { project, bot, session };
    this.all.push(debugged);
    const unsubscribe = project.link.events.subscribe((event) => {
      if (event.type === 'bot' && event.bot === bot && event.state === 'stopping')
        session.then(({ pauses }) => pauses.kill()).catch(() => {});
      if (event.type === 'call' && event.call.bot === bot && event.call.messageIds.length > 0)
        session
          .then(({ breakpoints }) => setTimeout(() => breakpoints.warnOfUnbound(), BINDING_MS))
          .catch(() => {});
    });
    // A failure to start is thrown below, and a gateway that is gone has taken the bot with it.
    session
      .then(({ ended }) => ended)
      .finally(unsubscribe)
      .finally(() => this.release(debugged))
      .catch(() => {});
    await session;
  }

  /** Ends the bot's session, if it has one. */
  async stop(project: Project, bot: string): Promise<void> {
    await (await this.find(project, bot)?.session)?.stop();
  }

  /** A gateway can outlive this window, and must not go on waiting for its debugger. */
  async releaseAll(): Promise<void> {
    await Promise.allSettled(this.all.map((debugged) => this.release(debugged)));
  }

  private find(project: Project, bot: string): Debugged | undefined {
    return this.all.find((debugged) => debugged.project === project && debugged.bot === bot);
  }

  private async launch(project: Project, name: string, debug: Debug): Promise<void> {
    project.link.debugged.set(name, debug);
    try {
      await project.client('restartBot', { name, debug });
    } catch (error) {
      // The session goes on for a bot that fails, and for one that is paused so long that the request gives up.
      if (['bot_failed', 'gateway_unavailable'].includes(problemOf(error).code)) return;
      showError(error, project.folder);
      project.link.debugged.delete(name);
      await this.stop(project, name);
    }
  }

  private async release(debugged: Debugged): Promise<void> {
    const { project, bot: name, session } = debugged;
    this.all = this.all.filter((other) => other !== debugged);
    if (!project.link.debugged.delete(name)) return;
    await (await session).pauses.halt();
    await project.client('stopBot', { name, debug: null });
  }
}
