import prettyMs from 'pretty-ms';
import * as vscode from 'vscode';
import { countOf } from '../gateway/core/wording.ts';
import { describeFault } from '../gateway/network/faults/describe.ts';
import { BOT_STATE_NAMES } from '../webview/wording.ts';
import type { Project } from './project.ts';
import type { Projects } from './projects.ts';

type Look = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command'>;

export function createStatusBar(projects: Projects): vscode.Disposable {
  return vscode.Disposable.from(
    createItem(projects, 'Bots', 3, describeBots),
    createItem(projects, 'Faults', 2, describeFaults),
    createItem(projects, 'Clock', 1, describeClocks),
  );
}

/** Hidden while there is nothing to say. */
function createItem(
  projects: Projects,
  name: string,
  priority: number,
  describe: (projects: Project[]) => Look | undefined,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem(name, vscode.StatusBarAlignment.Left, priority);
  item.name = `Threadlab ${name}`;
  projects.changes.subscribe(() => {
    const look = vscode.workspace.isTrusted && projects.all.length > 0 && describe(projects.all);
    if (look) Object.assign(item, look).show();
    else item.hide();
  });
  return item;
}

const commandIn = ({ folder }: Project, name: string): vscode.Command => ({
  command: `threadlab.${name}`,
  title: name,
  arguments: [{ folder }],
});

/** Faults end with their gateway. */
function describeFaults(projects: Project[]): Look | undefined {
  const faulty = projects.filter(({ link, overview }) => link.state === 'up' && overview.faults.length > 0);
  const faults = faulty.flatMap(({ overview }) => overview.faults);
  return (
    faulty[0] && {
      text: `$(zap) ${countOf(faults.length, 'fault')}`,
      tooltip: [...faults.map(describeFault), 'Click to clear one.'].join('\n'),
      command: commandIn(faulty[0], 'clearFaults'),
    }
  );
}

function describeClocks(projects: Project[]): Look | undefined {
  const ahead = projects.filter(({ overview }) => overview.clockOffsetMs > 0);
  const leadOf = ({ overview }: Project, verbose = false) => prettyMs(overview.clockOffsetMs, { verbose });
  return (
    ahead[0] && {
      text: `$(history) ${ahead.map((project) => `+${leadOf(project)}`).join(', ')}`,
      tooltip: [
        ...ahead.map((project) => `${project.name}: simulated time is ${leadOf(project, true)} ahead.`),
        'Click to advance it.',
      ].join('\n'),
      command: ahead.length === 1 ? commandIn(ahead[0], 'advanceTime') : 'threadlab.advanceTime',
    }
  );
}

function describeBots(projects: Project[]): Look {
  if (projects.some(({ link }) => link.state === 'starting'))
    return {
      text: '$(loading~spin) Threadlab',
      tooltip: 'Starting the gateway',
      command: 'threadlab.showLog',
    };
  const down = projects.find(({ link }) => link.state === 'down');
  if (down) {
    return {
      text: '$(warning) Threadlab: stopped',
      tooltip: `${down.name}: ${down.link.problem.message} Click to start the gateway.`,
      command: commandIn(down, 'startGateway'),
    };
  }
  const bots = projects.flatMap(({ overview }) => overview.bots);
  const online = bots.filter((bot) => bot.state === 'running').length;
  return {
    text: `$(${bots.some((bot) => bot.problem) ? 'warning' : 'comment-discussion'}) Threadlab: ${online}/${bots.length} online`,
    tooltip: [
      ...bots.map((bot) => `${bot.name}: ${BOT_STATE_NAMES[bot.state]}`),
      'Click to open a chat.',
    ].join('\n'),
    command: 'threadlab.openChat',
  };
}
