import type { FastifyReply } from 'fastify';
import type { Inbox } from '../../core/model.ts';
import { andThen, attempt, type Soon } from '../../core/soon.ts';
import type { Flow, Injected, Opening } from '../../network/flow.ts';
import type { PlatformHost } from './wire-platform.ts';

/** An error that the route's error handler turns into the platform's refusal. */
export interface HttpRefusal extends Error {
  status: number;
  /** Where it says more than the message. */
  reason?: string;
  body?: object;
}

export interface CallWork<Result> {
  run(flow: Flow): Soon<Result>;
  inject(injected: Injected): HttpRefusal;
  explain(error: unknown): HttpRefusal;
  /** Where a refusal is to show, if that is not the thread that the call was opened with. */
  threadId?(): string | undefined;
}

const reported = new WeakSet<HttpRefusal>();

export const cutConnection = (reply: FastifyReply) => void reply.request.socket.destroy();

/** Runs a bot's HTTP call past the faults and logs it. Gives nothing if its connection was cut. */
export async function serveCall<Result>(
  host: PlatformHost,
  opening: Omit<Opening, 'direction'>,
  reply: FastifyReply,
  work: CallWork<Result>,
): Promise<Result | undefined> {
  const flow = host.network.open({ ...opening, direction: 'from-bot' });
  return runCall(host, flow, () => cutConnection(reply), work);
}

/** For an error handler: logs a call that was refused before it could run, as for a body that cannot be read. */
export function reportUnread(host: PlatformHost, inbox: Inbox, method: string, error: HttpRefusal): void {
  if (reported.has(error)) return;
  const { status, reason = error.message, body: response } = error;
  host.network.open({ ...inbox, direction: 'from-bot', method }).end({ status, reason, response });
  host.onRefusal({ bot: inbox.bot, method, status, reason });
}

export function runCall<Result>(
  host: PlatformHost,
  flow: Flow,
  cut: () => undefined,
  work: CallWork<Result>,
): Soon<Result | undefined> {
  const answer = (response: Result) =>
    andThen(flow.finish({ status: 200, response }), (getsThrough) => (getsThrough ? response : cut()));
  const refuse = (thrown: unknown) =>
    andThen(showRefusal(host, flow, work.explain(thrown), work.threadId), (error) => {
      if (error) throw error;
      return cut();
    });
  return andThen(flow.admit(), (ruling) => {
    if (ruling === 'lost') return cut();
    if (ruling !== 'go') return refuse(work.inject(ruling));
    return attempt(() => flow.apply(() => work.run(flow)), answer, refuse);
  });
}

/** Tells the developer too, since many bots swallow their errors. Gives the error if it gets through. */
function showRefusal(
  host: PlatformHost,
  flow: Flow,
  error: HttpRefusal,
  findThread?: () => string | undefined,
): Soon<HttpRefusal | undefined> {
  const { status, reason = error.message, body } = error;
  const { bot, method, threadIds } = flow.call;
  const threadId = threadIds[0] ?? findThread?.();
  if (threadId) flow.link(threadId);
  reported.add(error);
  host.onRefusal({ bot, method, status, reason }, threadId);
  return andThen(flow.finish({ status, reason, response: body }), (getsThrough) =>
    getsThrough ? error : undefined,
  );
}
