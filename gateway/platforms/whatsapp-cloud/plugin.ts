import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { speaksWire } from '../../config/schema.ts';
import { quoteLongIntegers } from '../../core/json.ts';
import { MAX_JSON_DEPTH, nestsTooDeeply } from '../../core/limits.ts';
import { reportUnread, serveCall } from '../../network/http.ts';
import { PID_HEADER } from '../shared/bot-pid.ts';
import { wireTypeOf } from '../shared/whatsapp-rules.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { adoptPhoneNumberId, businessOf, type Business } from './business.ts';
import {
  GraphError,
  injectedError,
  invalidParameter,
  notSimulated,
  toGraphError,
  unknownObject,
} from './errors.ts';
import { deleteMedia, DOWNLOAD_PATH, findMedia, MAX_UPLOAD_BYTES, mediaUrlOf, saveUpload } from './media.ts';
import { methodOfPost, postMessage, threadOfPost } from './messages.ts';
import { PREFIX, type CloudMethod } from './methods.ts';

type Request = FastifyRequest<{ Params: { '*'?: string }; Querystring: Record<string, string | undefined> }>;

/** The fields that may hold a long integer in place of a string: a template's value, and a flow's id. */
const TEXT_OR_NUMBER = /^(text|flow_id)$/;

/** A request, read but not yet applied. */
interface GraphCall<Result> {
  method: string;
  request: unknown;
  threadId?: string;
  /** Writing to a pinned number may open the thread. */
  findThread?(): string | undefined;
  run(): Result;
}

/** The part of the Graph API that a WhatsApp bot uses. */
export async function serveGraphApi(app: FastifyInstance, host: PlatformHost): Promise<void> {
  app.addContentTypeParser(
    'multipart/form-data',
    { parseAs: 'buffer', bodyLimit: MAX_UPLOAD_BYTES + 2 ** 16 },
    async (_: unknown, bytes: Buffer) => bytes,
  );
  app.removeContentTypeParser('application/json');
  app.addContentTypeParser('application/json', { parseAs: 'string' }, async (_: unknown, text: string) =>
    readJson(text),
  );
  app.addContentTypeParser('*', async () => notSimulated('a body that is neither JSON nor multipart'));
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const refusal = toGraphError(error, host.onCrash);
    const business = findBusiness(host, request as Request);
    if (business)
      reportUnread(host, business.inbox, readCall(host, business, request as Request).method, refusal);
    return reply.code(refusal.status).send(refusal.body);
  });
  // Before the body is read, so that a stranger cannot make the gateway buffer an upload.
  app.addHook('onRequest', async (request) => void authenticate(host, request as Request));

  const serve = <Result>({ inbox }: Business, call: GraphCall<Result>, reply: FastifyReply) => {
    const { run, ...opening } = call;
    return serveCall(host, { ...inbox, ...opening, isSend: call.method === 'messages' }, reply, {
      run,
      inject: injectedError,
      explain: (error) => toGraphError(error, host.onCrash),
      threadId: call.findThread,
    });
  };
  app.get(PREFIX + DOWNLOAD_PATH, async (request: Request, reply) => {
    const business = authenticate(host, request);
    const { mid = '', ext } = request.query;
    const media = findMedia(host, business, mid);
    const run = () =>
      (Number(ext) > host.core.clock.now() &&
        media?.file &&
        host.core.ledger.store.readFile(media.file.id)) ||
      noSuchFile();
    const bytes = await serve(business, { method: 'download', request: { mid }, run }, reply);
    return reply.type(media?.mimeType ?? 'application/octet-stream').send(bytes);
  });
  app.all(`${PREFIX}/*`, async (request: Request, reply) => {
    const business = authenticate(host, request);
    return reply.send(await serve(business, readCall(host, business, request), reply));
  });
}

/** Clients write null for a field that they leave out. An object with a field named toString cannot be put into a refusal. */
const withoutUnusable = (name: string, value: unknown) =>
  name === 'toString' ? undefined : (value ?? undefined);

/** Clients send a DELETE with this type and no body. */
function readJson(text: string): unknown {
  const json = quoteLongIntegers(text || '{}', TEXT_OR_NUMBER);
  try {
    if (!nestsTooDeeply(JSON.parse(json))) return JSON.parse(json, withoutUnusable);
  } catch {
    invalidParameter('The body is not valid JSON');
  }
  return invalidParameter(`The body nests more than ${MAX_JSON_DEPTH} levels deep`);
}

function readCall(host: PlatformHost, business: Business, request: Request): GraphCall<object> {
  const path = (request.params['*'] ?? '').replace(/^v\d+\.\d+\//, '').replace(/\/$/, '');
  const [id = '', edge, ...deeper] = path.split('/');
  const route = `${request.method} /{id}${edge ? `/${edge}` : ''}`;
  const { body, query } = request;
  const call = (method: CloudMethod, run: () => object) => ({ method, request: body ?? { id }, run });
  const isOwnId = id === business.phoneNumberId;
  const namesObject = isOwnId || /^\d+$/.test(id);

  function fromNumber(run: () => object): () => object {
    return () => {
      const configured = host.workspace.findBot(business.inbox.bot)?.webhook?.phoneNumberId;
      // An unset variable in the bot's URL is the usual way to get this wrong.
      if (configured ? id !== configured : !/^(?!undefined$|null$)[\w-]{1,64}$/.test(id))
        unknownObject('post', id);
      adoptPhoneNumberId(host, business, id);
      return run();
    };
  }
  if (deeper.length === 0 && route === 'POST /{id}/messages') {
    const findThread = () => threadOfPost(host, business, body)?.id;
    const post = call(
      methodOfPost(body),
      fromNumber(() => postMessage(host, business, body)),
    );
    return { ...post, threadId: findThread(), findThread };
  }
  if (deeper.length === 0 && route === 'POST /{id}/media')
    return call(
      'uploadMedia',
      fromNumber(() => ({ id: upload(host, business, request) })),
    );
  if (namesObject && route === 'DELETE /{id}') {
    return call('deleteMedia', () => {
      if (!findMedia(host, business, id)?.file) unknownObject('delete', id);
      deleteMedia(host, business, id);
      return { success: true };
    });
  }
  if (!namesObject || route !== 'GET /{id}')
    return { method: route, request: body, run: () => notSimulated(route) };
  // A bot may check its number before it has sent from it.
  return isOwnId || /display_phone_number|verified_name/.test(query.fields ?? '')
    ? call('getPhoneNumber', () => ({
        id,
        display_phone_number: business.phone,
        verified_name: business.inbox.bot,
      }))
    : call('getMedia', () => describeMedia(host, business, id, request));
}

function describeMedia(host: PlatformHost, business: Business, id: string, { headers }: Request): object {
  const { file, mimeType } = findMedia(host, business, id) ?? {};
  if (!file) unknownObject('get', id);
  return {
    messaging_product: 'whatsapp',
    url: mediaUrlOf(host, id, PID_HEADER in headers),
    mime_type: wireTypeOf(mimeType),
    sha256: file.id,
    file_size: file.size,
    id,
  };
}

function noSuchFile(): never {
  throw new GraphError(404, 100, 'The file is gone, or its URL has expired');
}

function upload(host: PlatformHost, business: Business, { headers, body }: Request): string {
  const parts = readParts(body, getMultipartBoundary(headers['content-type'] ?? '') ?? '');
  const field = (name: string) => parts.find((part) => part.name === name);
  if (field('messaging_product')?.text !== 'whatsapp')
    invalidParameter('The parameter messaging_product is required.');
  const file = field('file') ?? invalidParameter('The parameter file is required.');
  return saveUpload(
    host,
    business,
    file.bytes,
    (file.mediaType !== 'application/octet-stream' && file.mediaType) ||
      field('type')?.text ||
      'application/octet-stream',
  );
}

function readParts(body: unknown, boundary: string) {
  try {
    return [
      ...parseMultipart(body as Buffer, { boundary, maxFileSize: MAX_UPLOAD_BYTES, maxTotalSize: Infinity }),
    ];
  } catch {
    return invalidParameter('The body must be multipart/form-data, with a file of at most 100 MB');
  }
}

function findBusiness(host: PlatformHost, { headers, query }: Request): Business | undefined {
  const token = /^(?:Bearer|OAuth) +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? query.access_token;
  const bots = host.workspace.config.bots.filter((bot) => speaksWire(bot, 'whatsapp-cloud'));
  return bots.map(({ name }) => businessOf(host, name)).find((other) => other.token === token);
}

function authenticate(host: PlatformHost, request: Request): Business {
  const business = findBusiness(host, request);
  if (business) return business;
  throw new GraphError(401, 190, 'Invalid OAuth access token - Cannot parse access token');
}
