import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { pause } from '../../core/turns/abortable.ts';
import { stackOf, TurnFailure } from '../../core/turns/failures.ts';
import type { Job } from '../../core/turns/program.ts';
import type { Handler, Turn } from '../../core/turns/turn.ts';
import type { PlatformHost } from '../../platforms/shared/wire-platform.ts';
import type { Exchange } from '../../testing/traffic/exchange.ts';
import type { Wiretap } from '../../testing/traffic/wiretap.ts';
import type { Refused } from './protocol.ts';

export const HANDLER_METHODS = ['reply', 'react'] as const;

const REDELIVERY_MS = 500;
const BLOCKED: Refused = { status: 403, message: 'Forbidden: the bot was blocked by the user' };
const RESET: Refused = { code: 'ECONNRESET', message: 'The connection to the platform was reset' };

export type ConnectorHost = Pick<PlatformHost, 'core' | 'wiretap' | 'onRefusal'>;

/** A connector knows a repeat by its id, so it gets no second turn. */
export function ignoreRepeat(wiretap: Wiretap, thread: Thread, { id }: Pick<Message, 'id'>): void {
  const { bot, platform } = thread;
  const exchange = wiretap.open({ bot, platform, direction: 'to-bot', method: 'duplicate' });
  exchange.link(thread.id, id);
  exchange.end({ status: 200, reason: 'The message was received before, so it gets no second turn' });
}

/** Stands between one run of a handler and its platforms, as the code that connects them in production does. */
export class Connector {
  /** The turns that the faults have let through, by message id. */
  private readonly admitted = new Map<number, Exchange>();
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
      const exchange = this.openTurn(thread, message.id);
      if ((await exchange.admitUnless(signal, 'The turn was stopped before it began')) === 'go')
        return void this.admitted.set(message.id, exchange);
      await pause({ ledger: this.host.core.ledger, signal, timeoutMs: REDELIVERY_MS });
    }
    if (!ending.aborted) throw new TurnFailure('the bot was stopped before its turn.');
  }

  private connect(handle: Handler): Handler {
    return async (turn) => {
      const { message, userKey, attempt, context, sent, signal } = turn;
      const thread = this.host.core.threads.get(turn.threadId);
      const exchange = this.admitted.get(message.id) ?? this.openTurn(thread, message.id);
      this.admitted.delete(message.id);
      exchange.setRequest({ message, attempt, userKey, context, sent });
      const onAbort = () =>
        exchange.lose(signal.reason instanceof TurnFailure ? signal.reason.message : 'The turn was cut off');
      signal.addEventListener('abort', onAbort);
      const response = { replies: 0, reactions: 0, isSilent: false };
      try {
        const handling = handle({
          ...turn,
          reply: async (text, options) => {
            const reply = await this.send(turn, 'reply', { text, ...options }, () =>
              turn.reply(text, options),
            );
            exchange.link(thread.id, reply.id);
            response.replies++;
            return reply;
          },
          react: async (emoji, messageId) => {
            await this.send(turn, 'react', { emoji, messageId }, () => turn.react(emoji, messageId));
            response.reactions++;
          },
          staySilent: () => ((response.isSilent = true), turn.staySilent()),
        });
        void exchange.kill('after');
        if (exchange.repeats()) ignoreRepeat(this.host.wiretap, thread, message);
        await handling;
        const isMute = sent.length === 0 && !Object.values(response).some(Boolean);
        exchange.end({
          response,
          ...(isMute ? { status: 500, reason: 'It returned without a reply' } : { status: 200 }),
        });
      } catch (error) {
        const { message: reason = messageOf(error) } = error as Partial<Error>;
        exchange.end({ status: 500, reason, response: { ...response, error: stackOf(error) } });
        throw error;
      } finally {
        signal.removeEventListener('abort', onAbort);
      }
    };
  }

  private openTurn({ id, bot, platform }: Thread, messageId: number): Exchange {
    const exchange = this.host.wiretap.open({ bot, platform, direction: 'to-bot', method: 'turn' });
    exchange.link(id, messageId);
    return exchange;
  }

  /** A 429 is waited out. Any other refusal is the handler's, and the core judges whether to try the turn again. */
  private async send<Result extends { id: number } | void>(
    { threadId, signal }: Turn,
    method: (typeof HANDLER_METHODS)[number],
    request: object,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const { core, wiretap, onRefusal } = this.host;
    const thread = core.threads.get(threadId);
    const { bot, platform } = thread;
    const isSend = method === 'reply';
    for (;;) {
      signal.throwIfAborted();
      const exchange = wiretap.open({
        bot,
        platform,
        direction: 'from-bot',
        method,
        isSend,
        threadId,
        request,
      });
      const admission = exchange.admitUnless(signal, 'The turn ended first');
      // Without a wait, so that a reply which the handler does not await still comes before its return.
      const ruling = admission instanceof Promise ? await admission : admission;
      if (ruling === 'lost') throw RESET;
      let response: Result;
      try {
        if (ruling !== 'go') throw { status: ruling.status, message: describeStatus(ruling.status) };
        if (thread.isBlocked) throw BLOCKED;
        response = await exchange.apply(work);
        if (response) exchange.link(threadId, response.id);
      } catch (error) {
        const { status = 400, message: reason } = error as Refused;
        onRefusal({ bot, method, status, reason }, threadId);
        if (!(await exchange.finish({ status, reason }))) throw RESET;
        if (ruling === 'go' || status !== 429) throw error;
        await pause({ ledger: core.ledger, signal, timeoutMs: ruling.retryAfter * 1000 });
        continue;
      }
      if (await exchange.finish({ status: 200, response })) return response;
      throw RESET;
    }
  }
}

const describeStatus = (status: number) => `${status} ${STATUS_CODES[status] ?? 'Server Error'}`;
