import { STATUS_CODES } from 'node:http';
import { messageOf, ThreadlabError } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { pause } from '../../core/turns/abortable.ts';
import { wholeRecord, type Surroundings } from '../../core/turns/surroundings.ts';
import type { CallRules } from '../../network/service.ts';
import type { PlatformHost } from '../../platforms/shared/wire-platform.ts';
import type { Refused } from './protocol.ts';

const METHODS = ['reply', 'react'] as const;

/** A handler makes the same calls on every platform, and keeps only the platform's flood limits. */
export const handlerRules = ({ floodLimits }: CallRules): CallRules => ({
  methods: METHODS,
  deliveries: ['turn'],
  floodLimits,
  objectTo: ({ kind, method }, bot) =>
    method === 'deliver' && (kind === 'cut' || kind === 'lose-response')
      ? [`${bot} is a handler, whose turns come over no connection.`, 'Use "hold", "delay" or "kill".']
      : undefined,
});

const BLOCKED: Refused = { status: 403, message: 'Forbidden: the bot was blocked by the user' };
const RESET: Refused = { code: 'ECONNRESET', message: 'The connection to the platform was reset' };

export type ConnectorHost = Pick<PlatformHost, 'core' | 'network' | 'onRefusal'>;

interface Send {
  thread: Thread;
  method: (typeof METHODS)[number];
  request: object;
  signal: AbortSignal;
  run(): Message;
}

/** A handler's sends, and the core's notices for it, on their way past the faults. */
export function createOutlet(host: ConnectorHost): Surroundings {
  const { core, network, onRefusal } = host;
  let rateLimited = 0;

  /** A 429 is waited out. Any other refusal is the handler's, and the core judges whether to try the turn again. */
  async function send(job: Send): Promise<Message> {
    const { thread, method, request, signal, run } = job;
    const { id: threadId, bot, platform } = thread;
    signal.throwIfAborted();
    const flow = network.open({
      bot,
      platform,
      direction: 'from-bot',
      method,
      isSend: method === 'reply',
      threadId,
      request,
    });
    const ruling = await flow.admitUnless(signal, 'The turn ended first');
    if (ruling === 'lost') throw toError(RESET);

    const refused = ruling === 'go' ? thread.isBlocked && BLOCKED : describe(ruling.status);
    if (refused) {
      const { status = 0, message: reason } = refused;
      onRefusal({ bot, method, status, reason, call: flow.call }, threadId);
      if (!(await flow.finish({ status, reason }))) throw toError(RESET);
      if (ruling === 'go' || status !== 429) throw toError(refused);
      rateLimited++;
      await pause({ clock: core.clock, signal, timeoutMs: ruling.retryAfter * 1000 });
      rateLimited--;
      return send(job);
    }
    let response: Message;
    try {
      response = flow.apply(run);
    } catch (error) {
      flow.end({ status: 400, reason: messageOf(error) });
      onRefusal({ bot, method, status: 400, reason: messageOf(error), call: flow.call }, threadId);
      throw error;
    }
    if (await flow.finish({ status: 200, response })) return response;
    throw toError(RESET);
  }

  return {
    ...wholeRecord(core),
    isWaiting: () => rateLimited > 0,
    say(thread, draft, signal) {
      const { text, replyTo, media, isNotice } = draft;
      const request = { text, replyTo, media, isNotice };
      return send({
        thread,
        method: 'reply',
        request,
        signal,
        run: () => core.threads.recordOutbound(thread, draft),
      });
    },
    async react(message, emoji, signal) {
      const thread = core.threads.get(message.threadId);
      const run = () => (core.threads.react(message, emoji), message);
      await send({ thread, method: 'react', request: { emoji, messageId: message.id }, signal, run });
    },
  };
}

const describe = (status: number): Refused => ({
  status,
  message: `${status} ${STATUS_CODES[status] ?? 'Server Error'}`,
});

const toError = ({ message, ...fields }: Refused) =>
  Object.assign(new ThreadlabError({ code: 'send_refused', message, fix: '' }), { message, ...fields });
