import { fail } from '../../gateway/core/errors.ts';
import type { Message } from '../../gateway/core/message.ts';
import { describeFault } from '../../gateway/network/faults/describe.ts';
import { FAULT_PRESETS } from '../../webview/presets.ts';
import { previewOf } from '../../webview/plain-text.ts';
import { forLabel } from '../plain-text.ts';
import type { Project } from '../project.ts';
import { ask, choose, chooseBot, chooseThread } from './choices.ts';
import type { Hint } from './hint.ts';

const OFFERED_MESSAGES = 100;

export async function injectFault({ client, overview }: Project, hint: Hint): Promise<void> {
  const { name: bot } = await chooseBot(overview, hint);
  const presets = FAULT_PRESETS.map(({ label, detail, fault }) => ({ label, detail, value: fault }));
  const fault = await choose(`What happens to ${bot}?`, presets);
  const threadId = await choose('Where?', [
    ...(hint.threadId ? [{ label: 'In this chat', value: hint.threadId }] : []),
    { label: `In all chats with ${bot}`, value: undefined },
  ]);
  const counts = [
    { label: 'Once', value: 1 },
    { label: 'Three times', value: 3 },
    { label: 'Until it is cleared', value: undefined },
  ];
  const count = fault.count && (await choose('How often?', counts));
  await client('addFault', { ...fault, bot, threadId, count });
}

/** Always asks, since the status bar leads here and a click there may be only to look. */
export async function clearFaults({ client, overview: { faults } }: Project, hint: Hint): Promise<void> {
  if (faults.length === 0)
    fail('unknown_fault', 'No fault is active.', 'Run "Threadlab: Inject Fault" to add one.');
  const id =
    hint.faultId ??
    (await ask<number | undefined>('Clear which fault? What it holds goes through.', [
      ...faults.map((fault) => ({ label: forLabel(describeFault(fault)), value: fault.id })),
      ...(faults.length > 1 ? [{ label: 'All faults', value: undefined }] : []),
    ]));
  await (id === undefined ? client('clearFaults', {}) : client('clearFault', { id }));
}

export async function setBlocked(project: Project, hint: Hint, blocked: boolean): Promise<void> {
  await project.client('setBlocked', { id: (await chooseThread(project, hint)).id, blocked });
}

export async function redeliver(project: Project, hint: Hint): Promise<void> {
  const { id } = await chooseThread(project, hint);
  const hasArrived = ({ delivery }: Message) => delivery === 'delivered' || delivery === 'read';
  const { messages } = await project.client('readMessages', { id, limit: OFFERED_MESSAGES });
  const items = messages
    .filter((message) => message.role === 'user' && hasArrived(message))
    .toReversed()
    .map((message) => ({
      label: forLabel(previewOf(message)),
      description: new Date(message.timestamp).toLocaleString(),
      value: message.id,
    }));
  if (items.length === 0)
    fail('unknown_message', 'The bot has received nothing in this chat.', 'Start it, and say something.');
  await project.client('redeliver', { id, messageId: await ask('Deliver which message again?', items) });
}
