import * as vscode from 'vscode';
import { endOutage } from '../../gateway/api/outage.ts';
import { DURATION_HINT, notADuration, parseDuration } from '../../gateway/core/duration.ts';
import { OUTAGE_LENGTHS } from '../../webview/presets.ts';
import type { ChatPanels } from '../chat-panels.ts';
import type { Project } from '../project.ts';
import { choose, chooseBot, chooseTarget } from './choices.ts';
import type { Hint } from './hint.ts';

const RESTARTS = [
  {
    label: 'Graceful',
    description: 'SIGTERM',
    detail: 'As in a deploy: the bot gets to finish and save.',
    value: 'SIGTERM',
  },
  {
    label: 'Crash',
    description: 'SIGKILL',
    detail: 'As when memory runs out: the bot gets no warning.',
    value: 'SIGKILL',
  },
  { label: 'Gateway', detail: 'Kills the gateway and its bots, then starts them again.', value: 'gateway' },
] as const;

export async function simulateRestart(project: Project, hint: Hint): Promise<void> {
  const how = await choose('What kind of restart?', [...RESTARTS]);
  if (how === 'gateway') return project.link.crashAndRestart();
  const { name } = await chooseBot(project.overview, hint);
  await project.client('restartBot', { name, signal: how });
}

/** Takes the bot down. The chat's banner brings it back, and so does running this again. */
export async function simulateOffline(project: Project, panels: ChatPanels, hint: Hint): Promise<void> {
  const { name, state, queued } = await chooseBot(project.overview, hint);
  if (state === 'stopped' && queued > 0) {
    return endOutage(
      project.client,
      name,
      await chooseDuration(`How much time passes before ${name} comes back?`),
    );
  }
  const target = await chooseTarget(project.overview, { ...hint, bot: name });
  await project.client('stopBot', { name });
  panels.open(project, target);
}

export async function advanceTime({ client }: Project): Promise<void> {
  await client('advanceClock', {
    by: await chooseDuration('How much time passes? It cannot be taken back.'),
  });
}

async function chooseDuration(question: string): Promise<string> {
  const lengths = [
    ...OUTAGE_LENGTHS.map(({ by, label }) => ({ label, value: by })),
    { label: 'Other…', value: '' },
  ];
  const length =
    (await choose(question, lengths)) ||
    (await vscode.window.showInputBox({
      prompt: question,
      placeHolder: '90m',
      validateInput: (text) => (parseDuration(text) ? undefined : `${notADuration(text)}. ${DURATION_HINT}`),
    }));
  if (!length) throw new vscode.CancellationError();
  return length;
}
