import * as vscode from 'vscode';
import { problemOf } from '../gateway/core/errors.ts';
import type { GatewayLink } from './gateway-link.ts';
import { forNotification } from './plain-text.ts';

/** Long enough for another window to bring back a gateway that it killed on purpose. */
const LOSS_PATIENCE_MS = 3000;

type Button = [title: string, command: string, ...args: unknown[]];

async function notify(level: 'showErrorMessage' | 'showWarningMessage', text: string, ...buttons: Button[]) {
  const picked = await vscode.window[level](forNotification(text), ...buttons.map(([title]) => title));
  const [, command, ...args] = buttons.find(([title]) => title === picked) ?? [];
  if (command) await vscode.commands.executeCommand(`threadlab.${command}`, ...args);
}

export function showError(error: unknown, folder?: string): void {
  if (error instanceof vscode.CancellationError) return;
  const { code, message, fix, line } = problemOf(error);
  // The bot's own state reports this, to whoever started it.
  if (code === 'bot_failed') return;
  const buttons: Button[] = [];
  if (code === 'config_invalid' || code === 'bot_not_managed')
    buttons.push(['Open Config', 'openConfig', { folder, line }]);
  if (code === 'config_missing') buttons.push(['Set Up Workspace', 'setUp']);
  if (code === 'internal') buttons.push(['Show Log', 'showLog']);
  void notify('showErrorMessage', `${message} ${fix}`, ...buttons);
}

/** Tells the user what happens unasked: a gateway or a bot that dies, a call that is not simulated or allowed. */
export function watchForTrouble(link: GatewayLink, folder: string): void {
  let patience: NodeJS.Timeout | undefined;
  link.stateChanges.subscribe(() => clearTimeout(patience));
  link.losses.subscribe(() => {
    const text = 'The Threadlab gateway stopped.';
    const restart: Button = ['Restart Gateway', 'startGateway', { folder }];
    patience = setTimeout(notify, LOSS_PATIENCE_MS, 'showErrorMessage', text, restart, [
      'Show Log',
      'showLog',
    ]);
  });

  const reported = new Set<string>();
  /** By bot, the hosts that its current run was refused. */
  const refused = new Map<string, string[]>();
  const starting = new Set<string>();
  const allowButton = (bot: string, hosts: string[]): Button => [
    'Allow',
    'allowHosts',
    { folder, bot, hosts },
  ];

  /** A bot that is still starting may yet fail, and that message then has the button. */
  function offerToAllow(bot: string): void {
    const hosts = refused.get(bot)?.filter((host) => !reported.has(`${bot} ${host}`)) ?? [];
    if (hosts.length === 0 || starting.has(bot)) return;
    for (const host of hosts) reported.add(`${bot} ${host}`);
    void notify(
      'showWarningMessage',
      `${bot} is not allowed to connect to ${hosts.join(', ')}.`,
      allowButton(bot, hosts),
    );
  }

  link.events.subscribe((event) => {
    if (event.type === 'connection-refused') {
      refused.set(event.bot, [...(refused.get(event.bot) ?? []), event.host]);
      offerToAllow(event.bot);
    }
    if (event.type === 'bot') {
      if (event.state === 'starting') refused.delete(event.bot);
      starting[event.state === 'running' ? 'delete' : 'add'](event.bot);
      offerToAllow(event.bot);
    }
    // A failed bot that still has a process is under a file watcher, which may only be slow to restart it.
    if (
      event.type === 'bot' &&
      event.problem?.code === 'bot_failed' &&
      !(event.state === 'failed' && event.pid)
    ) {
      const text = `${event.problem.message} ${event.problem.fix}`;
      const hosts = refused.get(event.bot)?.filter((host) => text.includes(host)) ?? [];
      const allow = hosts.length > 0 ? [allowButton(event.bot, hosts)] : [];
      const hint = { folder, bot: event.bot };
      const output: Button = ['Show Output', 'showOutput', hint];
      if (event.prompt === undefined) void notify('showErrorMessage', text, ...allow, output);
      else void notify('showWarningMessage', event.problem.message, ['Answer', 'answerBot', hint], output);
    }
    if (event.type === 'refusal' && event.status === 501 && !reported.has(event.method)) {
      reported.add(event.method);
      const text = `${event.bot} called ${event.method}, which Threadlab does not simulate.`;
      void notify('showWarningMessage', text, ['Show Output', 'showOutput', { folder, bot: event.bot }]);
    }
  });
}
