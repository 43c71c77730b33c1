import * as vscode from 'vscode';
import { forNotification } from '../plain-text.ts';
import type { Project } from '../project.ts';

/** Types a line into a bot's standard input. */
export async function answerBot({ client }: Project, name: string): Promise<void> {
  const { bots } = await client('listBots', {});
  const prompt = bots.find((bot) => bot.name === name)?.prompt;
  const line = await vscode.window.showInputBox({
    title: `Answer ${name}`,
    prompt: forNotification(prompt || 'A line for the bot’s standard input.'),
    password: /password|passphrase|secret|token/i.test(prompt ?? ''),
    ignoreFocusOut: true,
  });
  if (line === undefined) throw new vscode.CancellationError();
  await client('answerBot', { name, line });
}
