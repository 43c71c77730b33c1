import type { FastifyReply } from 'fastify';
import type { Flow, Injected, Opening, Parties } from './flow.ts';
import type { Network } from './network.ts';
import type { Call } from './traffic/schema.ts';

export interface Refusal {
  bot: string;
  method: string;
  /** 501 for what is not simulated. */
  status: number;
  reason: string;
  /** By default, the one that is being applied. */
  call?: Call;
}

/** What the gateway gives every service. */
export interface ServiceHost {
  network: Network;
  /** Tells the developer, since many bots swallow their errors. With a thread, it also shows in that chat. */
  onRefusal(refusal: Refusal, threadId?: string): void;
}

/** An error that the route's error handler turns into the service's refusal. */
export interface HttpRefusal extends Error {
  status: number;
  /** Where it says more than the message. */
  reason?: string;
  body?: object;
}

/** What a call does, and how its service words a refusal. */
export interface CallWork<Result> {
  run(): Result | Promise<Result>;
  inject(injected: Injected): HttpRefusal;
  explain(error: unknown): HttpRefusal;
  /** Where a refusal is to show, if that is not the thread that the call was opened with. */
  threadId?(): string | undefined;
}

const reported = new WeakSet<HttpRefusal>();

export const cutConnection = (reply: FastifyReply) => void reply.request.socket.destroy();

/** Runs a bot's HTTP call past the faults and logs it. Gives nothing if its connection was cut. */
export function serveCall<Result>(
  host: ServiceHost,
  opening: Parties & Omit<Opening, 'direction'>,
  reply: FastifyReply,
  work: CallWork<Result>,
): Promise<Result | undefined> {
  const flow = host.network.open({ ...opening, direction: 'from-bot' });
  return runCall(host, flow, () => cutConnection(reply), work);
}

/** The same for a call that is open already. */
export async function runCall<Result>(
  host: ServiceHost,
  flow: Flow,
  cut: () => undefined,
  work: CallWork<Result>,
): Promise<Result | undefined> {
  const ruling = await flow.admit();
  if (ruling === 'lost') return cut();
  let response: Result;
  try {
    if (ruling !== 'go') throw work.inject(ruling);
    response = await flow.apply(() => work.run());
  } catch (thrown) {
    const error = work.explain(thrown);
    const { status, reason = error.message, body } = error;
    const { bot, method, threadIds } = flow.call;
    const threadId = threadIds[0] ?? work.threadId?.();
    if (threadId) flow.link(threadId);
    reported.add(error);
    host.onRefusal({ bot, method, status, reason, call: flow.call }, threadId);
    if (await flow.finish({ status, reason, response: body })) throw error;
    return cut();
  }
  return (await flow.finish({ status: 200, response })) ? response : cut();
}

/** For an error handler: logs a call that was refused before it could run, as for a body that cannot be read. */
export function reportUnread(host: ServiceHost, parties: Parties, method: string, error: HttpRefusal): void {
  if (reported.has(error)) return;
  const { status, reason = error.message, body: response } = error;
  host.network.open({ ...parties, direction: 'from-bot', method }).end({ status, reason, response });
  host.onRefusal({ bot: parties.bot, method, status, reason });
}
