import type { IncomingMessage } from 'node:http';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { fail, messageOf } from '../../core/errors.ts';
import { serveCall } from '../../network/http.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { injectedError, refuse, StanzaError } from './errors.ts';
import type { MediaHost } from './media-host.ts';

const MAX_UPLOAD_BYTES = 100 * 2 ** 20;

interface MediaOptions {
  host: PlatformHost;
  /** Undefined for a call without a bot's token. */
  identify(request: IncomingMessage): { bot: string; media: MediaHost } | undefined;
}

/** The media servers. Version lookups come here too and get a 404, on which Baileys uses its own version. */
export async function mediaRoutes(app: FastifyInstance, { host, identify }: MediaOptions): Promise<void> {
  const authenticate = ({ raw }: FastifyRequest) =>
    identify(raw) ??
    fail('unauthorized', 'The bot’s token is missing or wrong.', 'Let Threadlab start the bot.');

  const serve = <Result>(
    bot: string,
    method: string,
    request: unknown,
    reply: FastifyReply,
    run: () => Result,
  ) =>
    serveCall(host, { bot, platform: 'whatsapp', method, request }, reply, {
      run,
      inject: injectedError,
      explain: (error) => (error instanceof StanzaError ? error : new StanzaError(500, messageOf(error))),
    });
  app.setErrorHandler((error, _request, reply) => {
    if (!(error instanceof StanzaError)) throw error;
    return reply.code(error.status).send(error.message);
  });

  // Before the body is read, so that a stranger cannot make the gateway buffer an upload.
  app.addHook('onRequest', async (request) => void authenticate(request));
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  app.post<{ Body?: Buffer }>('/mms/*', { bodyLimit: MAX_UPLOAD_BYTES }, async (request, reply) => {
    const { bot, media } = authenticate(request);
    const { body = Buffer.alloc(0) } = request;
    const stored = await serve(bot, 'upload', body, reply, () => {
      const { url, directPath } = media.upload(bot, body);
      return { url, direct_path: directPath };
    });
    return reply.send(stored);
  });
  app.get<{ Params: { name: string } }>('/v/:name', async (request, reply) => {
    const { bot, media } = authenticate(request);
    const path = `/v/${request.params.name}`;
    const read = () => media.download(bot, path) ?? refuse(404, 'None of this bot’s messages has that file');
    const bytes = await serve(bot, 'download', { path }, reply, read);
    const [range, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
    if (!range || !bytes) return reply.send(bytes);
    return reply.code(206).send(bytes.subarray(Number(first), last ? Number(last) + 1 : undefined));
  });
}
