import type { FastifyReply } from 'fastify';
import type { Inbox } from '../../core/model.ts';
import type { Exchange, Injected, Opening } from '../../testing/traffic/exchange.ts';
import type { PlatformHost } from './wire-platform.ts';

/** An error that the route's error handler turns into the platform's refusal. */
export interface HttpRefusal extends Error {
  status: number;
  /** Where it says more than the message. */
  reason?: string;
  body?: object;
}

export interface TappedWork<Result> {
  run(exchange: Exchange): Result | Promise<Result>;
  inject(injected: Injected): HttpRefusal;
  explain(error: unknown): HttpRefusal;
  /** Where a refusal is to show, if that is not the thread that the call was opened with. */
  threadId?(): string | undefined;
}

const reported = new WeakSet<HttpRefusal>();

export const cutConnection = (reply: FastifyReply) => void reply.request.socket.destroy();

/** Runs a bot's HTTP call past the faults and logs it. Gives nothing if its connection was cut. */
export async function serveTapped<Result>(
  host: PlatformHost,
  opening: Omit<Opening, 'direction'>,
  reply: FastifyReply,
  work: TappedWork<Result>,
): Promise<Result | undefined> {
  const exchange = host.wiretap.open({ ...opening, direction: 'from-bot' });
  return runTapped(host, exchange, () => cutConnection(reply), work);
}

/** For an error handler: logs a call that was refused before it could run, as for a body that cannot be read. */
export function reportUnread(host: PlatformHost, inbox: Inbox, method: string, error: HttpRefusal): void {
  if (reported.has(error)) return;
  const { status, reason = error.message, body: response } = error;
  host.wiretap.open({ ...inbox, direction: 'from-bot', method }).end({ status, reason, response });
  host.onRefusal({ bot: inbox.bot, method, status, reason });
}

/** A refusal is also shown to the developer, since many bots swallow theirs. */
export async function runTapped<Result>(
  host: PlatformHost,
  exchange: Exchange,
  cut: () => undefined,
  work: TappedWork<Result>,
): Promise<Result | undefined> {
  const ruling = await exchange.admit();
  if (ruling === 'lost') return cut();
  let response: Result;
  try {
    if (ruling !== 'go') throw work.inject(ruling);
    response = await exchange.apply(() => work.run(exchange));
  } catch (thrown) {
    const error = work.explain(thrown);
    const { status, reason = error.message, body } = error;
    const { bot, method, threadIds } = exchange.call;
    const threadId = threadIds[0] ?? work.threadId?.();
    if (threadId) exchange.link(threadId);
    reported.add(error);
    host.onRefusal({ bot, method, status, reason }, threadId);
    if (!(await exchange.finish({ status, reason, response: body }))) return cut();
    throw error;
  }
  return (await exchange.finish({ status: 200, response })) ? response : cut();
}
