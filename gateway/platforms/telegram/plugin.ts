import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { speaksWire } from '../../config/schema.ts';
import { cutConnection, reportUnread, serveCall } from '../../network/http.ts';
import { pidOf } from '../shared/bot-pid.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { acceptTelegramBodies, readParams } from './bodies.ts';
import type { Call, Telegram } from './call.ts';
import type { Companions } from './companions.ts';
import { OWN_ID_MARK } from './definition.ts';
import { dispatch } from './dispatch.ts';
import { download } from './downloads.ts';
import { injectedError, TelegramError, toTelegramError } from './errors.ts';
import { REAL_METHODS } from './real-methods.ts';

/** `bot` is added once the token has been checked. */
type Request = FastifyRequest<{ Params: { token: string; method: string; bot: string } }>;
const Named = z.object({ bot: z.string(), method: z.string() });

/** The Bot API, at the root of the gateway: Telegraf drops any path from an API address. */
export async function serveBotApi(
  app: FastifyInstance,
  telegram: Telegram,
  host: PlatformHost,
  companions: Companions,
): Promise<void> {
  await acceptTelegramBodies(app);
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const refusal = toTelegramError(error, host.onCrash);
    const { status, retryAfter, body } = refusal;
    const { bot, method: name = '' } = Named.safeParse(request.params).data ?? {};
    const method = REAL_METHODS.get(name.toLowerCase());
    if (bot && method) reportUnread(host, { bot, platform: 'telegram' }, method, refusal);
    if (retryAfter) reply.header('retry-after', retryAfter);
    return reply.code(status).send(body);
  });

  async function identify(request: FastifyRequest, given: string, method: string): Promise<string> {
    const [token = '', ownId] = given.split(OWN_ID_MARK);
    const bot = authenticate(telegram, token);
    const caller =
      ownId === undefined
        ? bot
        : await companions.botFor(bot, { ownId, method: method.toLowerCase(), pid: pidOf(request) });
    telegram.miniApps.ownIds.set(caller, ownId);
    return caller;
  }

  async function handler(request: Request, reply: FastifyReply) {
    const { bot } = request.params;
    let description: string | undefined;
    const call: Call = {
      inbox: { bot, platform: 'telegram' },
      params: readParams(request),
      onHangUp: (listener) => void reply.raw.once('close', listener),
      hasHungUp: () => request.socket.destroyed,
      cut: () => cutConnection(reply),
      reportListening: () => host.onListening(bot, pidOf(request)),
      describe: (text) => void (description = text),
      ...telegram,
    };
    const answer = await dispatch(call, request.params.method, host);
    return { ...answer, description };
  }
  for (const url of ['/bot:token/:method', '/bot:token/test/:method']) {
    app.route({
      method: ['GET', 'POST'],
      url,
      schema: { hide: true },
      // Before the body is read, so that a stranger cannot make the gateway buffer an upload.
      async onRequest(request: Request) {
        request.params.bot = await identify(request, request.params.token, request.params.method);
      },
      handler,
    });
  }
  app.get<{ Params: { token: string; '*': string } }>('/file/bot:token/*', async (request, reply) => {
    const { params } = request;
    const bot = await identify(request, params.token, 'download');
    const opening = {
      bot,
      platform: 'telegram',
      method: 'download',
      request: { file_path: params['*'] },
    } as const;
    const bytes = await serveCall(host, opening, reply, {
      run: () => download(telegram, bot, params['*']),
      inject: injectedError,
      explain: (error) => toTelegramError(error, host.onCrash),
    });
    return reply.type('application/octet-stream').send(bytes);
  });
}

function authenticate({ workspace, settings }: Telegram, token: string): string {
  const bot = workspace.config.bots.find(
    (config) => speaksWire(config, 'telegram') && settings.of(config.name).token === token,
  );
  if (bot) return bot.name;
  throw /^[1-9]\d*:./.test(token)
    ? new TelegramError(401, 'Unauthorized')
    : new TelegramError(404, 'Not Found');
}
