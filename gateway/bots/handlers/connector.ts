import { messageOf } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { pause } from '../../core/turns/abortable.ts';
import { stackOf, TurnFailure } from '../../core/turns/failures.ts';
import type { Job } from '../../core/turns/program.ts';
import type { ChatMessage, Handler } from '../../core/turns/turn.ts';
import type { Flow } from '../../network/flow.ts';
import type { Network } from '../../network/network.ts';
import type { ConnectorHost } from './outlet.ts';

const REDELIVERY_MS = 500;

/** A connector knows a repeat by its id, so it gets no second turn. */
export function ignoreRepeat(network: Network, thread: Thread, { id }: Pick<Message, 'id'>): void {
  const { bot, platform } = thread;
  const flow = network.open({ bot, platform, direction: 'to-bot', method: 'duplicate' });
  flow.link(thread.id, id);
  flow.end({ status: 200, reason: 'The message was received before, so it gets no second turn' });
}

/** Brings turns to one run of a handler, past the faults, as the code that connects it in production would. */
export class Connector {
  /** The turns that the faults have let through, by message id. */
  private readonly admitted = new Map<number, Flow>();
  private readonly stopping = new AbortController();

  constructor(private readonly host: ConnectorHost) {}

  /** A stop must not wait for a turn that is held. */
  stop(): void {
    this.stopping.abort();
  }

  /** The parts of a program that pass through the connector. */
  hooksFor(handle: Handler) {
    return { beforeTurn: (job: Job) => this.admit(job), handle: this.connect(handle) };
  }

  private async admit({ thread, message, signal: ending }: Job): Promise<void> {
    const signal = AbortSignal.any([ending, this.stopping.signal]);
    while (!signal.aborted) {
      const flow = this.openTurn(thread, message.id);
      if ((await flow.admitUnless(signal, 'The turn was stopped before it began')) === 'go')
        return void this.admitted.set(message.id, flow);
      await pause({ clock: this.host.core.clock, signal, timeoutMs: REDELIVERY_MS });
    }
    if (!ending.aborted) throw new TurnFailure('the bot was stopped before its turn.');
  }

  private connect(handle: Handler): Handler {
    return async (turn) => {
      const { message, userKey, attempt, context, sent, signal } = turn;
      const thread = this.host.core.threads.get(turn.threadId);
      const flow = this.admitted.get(message.id) ?? this.openTurn(thread, message.id);
      this.admitted.delete(message.id);
      flow.setRequest({ message, attempt, userKey, context, sent });
      const onAbort = () =>
        flow.lose(signal.reason instanceof TurnFailure ? signal.reason.message : 'The turn was cut off');
      signal.addEventListener('abort', onAbort);
      const linkReply = (reply: ChatMessage) => (flow.link(thread.id, reply.id), reply);
      const calls: string[] = [];
      try {
        const handling = handle({
          ...turn,
          reply: (text, options) => (calls.push('reply'), turn.reply(text, options).then(linkReply)),
          react: (emoji, messageId) => (calls.push('react'), turn.react(emoji, messageId)),
          staySilent: () => (calls.push('staySilent'), turn.staySilent()),
        });
        void flow.kill('after');
        if (flow.repeats()) ignoreRepeat(this.host.network, thread, message);
        await handling;
        const isMute = sent.length + calls.length === 0;
        flow.end({
          status: isMute ? 500 : 200,
          reason: isMute ? 'It returned without a reply' : undefined,
          response: { calls },
        });
      } catch (error) {
        const { message: reason = messageOf(error) } = error as Partial<Error>;
        flow.end({ status: 500, reason, response: { calls, error: stackOf(error) } });
        throw error;
      } finally {
        signal.removeEventListener('abort', onAbort);
      }
    };
  }

  private openTurn({ id, bot, platform }: Thread, messageId: number): Flow {
    const flow = this.host.network.open({ bot, platform, direction: 'to-bot', method: 'turn' });
    flow.link(id, messageId);
    return flow;
  }
}
