import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { Nothing, type Route, type Services } from '../actions/route.ts';
import { failShuttingDown, ThreadlabError } from '../core/errors.ts';
import { requireLocal, requireToken } from './access.ts';
import type { EventStream } from './event-stream.ts';
import { OPERATIONS } from './operations.ts';
import { HOLD_HEADER } from './routes.ts';
import { ErrorBody } from './schemas.ts';

export interface ApiOptions {
  token: string;
  services: Services;
  events: EventStream;
}

/** The control API. Register it under /api. */
export async function apiPlugin(
  app: FastifyInstance,
  { token, services, events }: ApiOptions,
): Promise<void> {
  await app.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Threadlab control API', version: manifest.version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
  });
  app.addHook('onRequest', async ({ headers }) => {
    requireLocal(headers);
    requireToken(headers, Buffer.from(token));
    if (events.isClosed) failShuttingDown();
  });
  acceptEmptyBodies(app);

  for (const route of OPERATIONS as Route[]) {
    const { name, method, path: url, summary, bodyLimit, params, input, output = Nothing } = route;
    const source = method === 'POST' ? 'body' : 'query';
    app.route({
      method,
      url,
      bodyLimit,
      schema: {
        operationId: name,
        summary,
        ...(params && { params }),
        ...(input && { [source === 'body' ? 'body' : 'querystring']: input }),
        response: { 200: output, default: ErrorBody },
      },
      handler: async (request, reply) =>
        (await route.apply(
          { ...(input && (request[source] as object)), ...(request.params as object) },
          services,
          () => signalOfLeaving(reply),
        )) ?? {},
    });
  }

  const eventsSchema = {
    operationId: 'followEvents',
    summary: 'Server-sent events; send Last-Event-ID to resume',
    headers: z.looseObject({ 'last-event-id': z.string().optional() }),
  };
  app.get('/events', { schema: eventsSchema }, (request, reply) => {
    events.attach(
      reply.hijack().raw,
      request.headers['last-event-id'] as string | undefined,
      HOLD_HEADER in request.headers,
    );
  });
  app.get('/openapi.json', { schema: { hide: true } }, async () => app.swagger());
}

/** Fastify's own `request.signal` aborts as soon as a body has been read. */
function signalOfLeaving({ raw: response }: FastifyReply): AbortSignal {
  const leaving = new AbortController();
  response.once('close', () => {
    if (response.writableEnded) return;
    const [message, fix] = ['The caller left before the answer.', 'Keep the connection open.'];
    leaving.abort(new ThreadlabError({ code: 'invalid_request', message, fix }));
  });
  return leaving.signal;
}

function acceptEmptyBodies(app: FastifyInstance): void {
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (request, text, done) => {
    if (text === '') done(null, {});
    else void parseJson(request, text as string, done);
  });
}
