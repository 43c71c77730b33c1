import { ignoreRepeat } from '../../bots/handlers/connector.ts';
import { HANDLER_METHODS } from '../../bots/handlers/outlet.ts';
import { isManaged } from '../../bots/supervisor.ts';
import { fail, refuse } from '../../core/errors.ts';
import { fitFault, type Target } from '../../testing/faults/fitness.ts';
import type { Fault, FaultInput } from '../../testing/faults/schema.ts';
import type { Handlers, Services } from './services.ts';

export function wireHandlers({ core, workspace, wiretap, wires, transportOf }: Services) {
  const { threads, ledger } = core;

  function targetsOf({ bot, platform, threadId }: FaultInput): Target[] {
    const thread = threadId === undefined ? undefined : threads.get(threadId);
    if (thread && ((bot ?? thread.bot) !== thread.bot || (platform ?? thread.platform) !== thread.platform))
      refuse(`That thread is with ${thread.bot}, on ${thread.platform}.`, 'Leave out "bot" and "platform".');
    const [name, only] = [bot ?? thread?.bot, platform ?? thread?.platform];
    if (name !== undefined && only) workspace.inbox(name, only);
    return (name === undefined ? workspace.config.bots : [workspace.bot(name)]).flatMap((config) =>
      config.platforms
        .filter((each) => each === (only ?? each))
        .map((each) => ({
          bot: config.name,
          platform: each,
          transport: transportOf(config, each),
          isManaged: isManaged(config),
          methods: config.handler ? HANDLER_METHODS : wires[each].methods,
        })),
    );
  }
  const botOf = ({ bot, threadId = '' }: Fault) => bot ?? ledger.state.threads.get(threadId)?.bot;

  return {
    addFault: (input) => wiretap.inject(fitFault(input, targetsOf(input))),
    listFaults: () => ({ faults: wiretap.faults.list() }),
    clearFault({ id, held }) {
      if (wiretap.faults.clear((fault) => fault.id === id, held) === 0)
        fail('unknown_fault', `There is no fault ${id}.`, 'It may be used up. See /api/faults.');
    },
    clearFaults({ bot, held }) {
      const cleared = wiretap.faults.clear((fault) => bot === undefined || botOf(fault) === bot, held);
      // A bot that has left the config can still have faults, but a typo must not pass for success.
      if (cleared === 0 && bot !== undefined) workspace.bot(bot);
      return { cleared };
    },
    listCalls: (query) => ({ calls: wiretap.log.list(query) }),
    readCall: ({ id }) => wiretap.log.read(id),
    redeliver({ id, messageId }) {
      const thread = threads.get(id);
      const message = threads.message(thread, messageId);
      if (!['queued', 'delivered', 'read'].includes(message.delivery ?? '')) {
        refuse(
          `Message ${messageId} has not been delivered to the bot and is not on its way, so it cannot be delivered again.`,
          'Choose a message that the bot has received.',
        );
      }
      const keptMs = wires[thread.platform].rules.retentionMs({ kind: 'message', messageId });
      if (ledger.now() - message.timestamp > keptMs)
        refuse(`Message ${messageId} is older than ${thread.platform} keeps any.`, 'Choose a newer one.');
      if (workspace.bot(thread.bot).handler) ignoreRepeat(wiretap, thread, message);
      else wires[thread.platform].redeliver(thread, message);
      ledger.commitAll(threads.note(thread, message.user ?? thread.user, { kind: 'redeliver', messageId }));
    },
  } satisfies Partial<Handlers>;
}
