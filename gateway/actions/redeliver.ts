import { ignoreRepeat } from '../bots/handlers/connector.ts';
import { refuse } from '../core/errors.ts';
import { senderOf } from '../core/membership.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, message, where } from './fields.ts';
import { ByMessage, defineRoute, targetIn } from './route.ts';
import { find, ownMessage, refUnlessOwnLast } from './targets.ts';

const route = defineRoute({
  name: 'redeliver',
  method: 'POST',
  path: '/threads/:id/messages/:messageId/redeliver',
  summary: 'Hands a message to the bot again, under the same platform ids',
  params: ByMessage,
  apply(input, { core, workspace, network, wires }) {
    const { thread, message: target } = targetIn(core, input);
    const { messageId } = input;
    if (!['queued', 'delivered', 'read'].includes(target.delivery ?? '')) {
      refuse(
        `Message ${messageId} has not been delivered to the bot and is not on its way, so it cannot be delivered again.`,
        'Choose a message that the bot has received.',
      );
    }
    const keptMs = wires[thread.platform].rules.retentionMs({ kind: 'message', messageId });
    if (core.clock.now() - target.timestamp > keptMs)
      refuse(`Message ${messageId} is older than ${thread.platform} keeps any.`, 'Choose a newer one.');
    if (workspace.bot(thread.bot).handler) ignoreRepeat(network, thread, target);
    else wires[thread.platform].redeliver(thread, target);
    core.ledger.commitAll(
      core.speakers.act(thread, { kind: 'redeliver', user: senderOf(thread, target), messageId }),
    );
  },
});

export const redeliver = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'redeliver',
      main: 'message',
      fields: fields('The bot gets a message again, by default the user’s last.', { message, ...where }),
      timing: 'aside',
      describe: () => 'delivers the message again',
      async perform({ message: ref }, chat, { call, waiter }) {
        const { id: messageId } = await find(waiter, chat, ref, ownMessage(chat));
        // What the bot has yet to confirm is still on its first way.
        await waiter.forOutput(() => waiter.monitor.queued === 0);
        await call(route, { id: chat.id, messageId });
      },
    }),
  ],
  export: {
    act: (act, context) =>
      act.kind === 'redeliver' ? { do: 'redeliver', message: refUnlessOwnLast(act, context) } : undefined,
  },
});
