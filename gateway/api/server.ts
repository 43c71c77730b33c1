import type { AddressInfo } from 'node:net';
import fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from 'fastify';
import { fail, messageOf, type Problem } from '../core/errors.ts';
import { LOOPBACK } from '../store/endpoint.ts';
import { explain, MAX_BODY_BYTES, statusOf } from './errors.ts';
import { compilersFactory } from './validation.ts';

/** Past Node's default of 511, the system drops connections, as it would when 1,000 users write at once. */
const WAITING_CONNECTIONS = 4096;

const sendProblem = (reply: FastifyReply, problem: Problem) =>
  reply.code(statusOf(problem)).send({ error: problem });

/** A server whose errors never repeat the URL, which may hold a real bot token. */
export function createServer(onCrash: (error: unknown) => void): FastifyInstance {
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    schemaController: { compilersFactory },
    forceCloseConnections: true,
    exposeHeadRoutes: false,
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: (_error, _request, reply) =>
      void sendProblem(reply, {
        code: 'invalid_request',
        message: 'The URL is malformed.',
        fix: 'Percent-encode it.',
      }),
  });
  // A bot that stood at a breakpoint would make its next call on a connection that had been closed as idle.
  app.server.keepAliveTimeout = 0;
  app.setErrorHandler((error: FastifyError, _request, reply) => {
    const problem = explain(error);
    if (!problem) onCrash(error);
    return sendProblem(
      reply,
      problem ?? { code: 'internal', message: 'The gateway failed.', fix: 'See its log.' },
    );
  });
  app.setNotFoundHandler((request, reply) =>
    /^\/(file\/)?bot/.test(request.url)
      ? reply.code(404).send({ ok: false, error_code: 404, description: 'Not Found' })
      : sendProblem(reply, {
          code: 'unknown_route',
          message: 'There is no such route.',
          fix: 'See /api/openapi.json.',
        }),
  );
  return app;
}

/** Takes the port asked for; otherwise the last one, which bots and browsers still use, or any free one. */
export async function listen(app: FastifyInstance, asked?: number, last?: number): Promise<number> {
  try {
    await app.listen({ host: LOOPBACK, port: asked ?? last ?? 0, backlog: WAITING_CONNECTIONS });
  } catch (error) {
    if (asked === undefined && last !== undefined) return listen(app);
    const isBusy = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    fail(
      'port_unavailable',
      isBusy ? `Port ${asked} is already in use.` : `Could not listen: ${messageOf(error)}.`,
      'Choose another with --port, or leave that out to get a free one.',
    );
  }
  return (app.server.address() as AddressInfo).port;
}
