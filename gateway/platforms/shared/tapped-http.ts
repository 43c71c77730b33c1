import type { FastifyReply } from 'fastify';
import type { Inbox } from '../../core/model.ts';
import { andThen, attempt, type Soon } from '../../core/soon.ts';
import type { Exchange, Injected, Opening } from '../../network/traffic/exchange.ts';
import type { PlatformHost } from './wire-platform.ts';

/** An error that the route's error handler turns into the platform's refusal. */
export interface HttpRefusal extends Error {
  status: number;
  /** Where it says more than the message. */
  reason?: string;
  body?: object;
}

export interface TappedWork<Result> {
  run(exchange: Exchange): Soon<Result>;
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

export function runTapped<Result>(
  host: PlatformHost,
  exchange: Exchange,
  cut: () => undefined,
  work: TappedWork<Result>,
): Soon<Result | undefined> {
  const answer = (response: Result) =>
    andThen(exchange.finish({ status: 200, response }), (getsThrough) => (getsThrough ? response : cut()));
  const refuse = (thrown: unknown) =>
    andThen(showRefusal(host, exchange, work.explain(thrown), work.threadId), (error) => {
      if (error) throw error;
      return cut();
    });
  return andThen(exchange.admit(), (ruling) => {
    if (ruling === 'lost') return cut();
    if (ruling !== 'go') return refuse(work.inject(ruling));
    return attempt(() => exchange.apply(() => work.run(exchange)), answer, refuse);
  });
}

/** Tells the developer too, since many bots swallow their errors. Gives the error if it gets through. */
function showRefusal(
  host: PlatformHost,
  exchange: Exchange,
  error: HttpRefusal,
  findThread?: () => string | undefined,
): Soon<HttpRefusal | undefined> {
  const { status, reason = error.message, body } = error;
  const { bot, method, threadIds } = exchange.call;
  const threadId = threadIds[0] ?? findThread?.();
  if (threadId) exchange.link(threadId);
  reported.add(error);
  host.onRefusal({ bot, method, status, reason }, threadId);
  return andThen(exchange.finish({ status, reason, response: body }), (getsThrough) =>
    getsThrough ? error : undefined,
  );
}
