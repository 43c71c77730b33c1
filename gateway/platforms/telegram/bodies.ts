import { unescape } from 'node:querystring';
import formbody from '@fastify/formbody';
import { getMultipartBoundary, MaxFileSizeExceededError, parseMultipart } from '@remix-run/multipart-parser';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { isMapping } from '../../core/json.ts';
import { badRequest, TelegramError } from './errors.ts';
import { Params, parseJson, Upload } from './params.ts';

const MAX_UPLOAD_BYTES = 50 * 2 ** 20;
const MAX_REQUEST_BYTES = 200 * 2 ** 20;

/** JSON, a form or multipart. Telegram passes over a body of any other type. */
export async function acceptTelegramBodies(app: FastifyInstance): Promise<void> {
  app.removeAllContentTypeParsers();
  await app.register(formbody);
  // Fastify's own plugin drops the spaces from a file name that is not quoted, and grammY quotes none.
  app.addContentTypeParser(
    'multipart/form-data',
    { parseAs: 'buffer', bodyLimit: MAX_REQUEST_BYTES },
    async (request: FastifyRequest, bytes: Buffer) =>
      readMultipart(request.headers['content-type'] ?? '', bytes),
  );
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'string' },
    async (_request: FastifyRequest, text: string) => readJson(text),
  );
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async () => ({}));
}

export function readParams(request: FastifyRequest): Params {
  const { url, query, body, mediaType } = request;
  const fields = mediaType === 'application/json' ? body : firstOfEach(body);
  return new Params(fields, url.includes('?') && firstOfEach(query));
}

function readJson(text: string): object {
  if (text === '') return {};
  const body = parseJson(text, "can't parse JSON object");
  return isMapping(body) ? body : badRequest('JSON object expected');
}

export function readMultipart(contentType: string, bytes: Uint8Array): Record<string, string | Upload> {
  const boundary = getMultipartBoundary(contentType) ?? badRequest('boundary not found');
  try {
    const parts = [
      ...parseMultipart(bytes, { boundary, maxFileSize: MAX_UPLOAD_BYTES, maxTotalSize: MAX_REQUEST_BYTES }),
    ];
    return Object.fromEntries(
      parts
        .toReversed()
        .map((part) => [
          part.name,
          part.filename === undefined ? part.text : new Upload(unescape(part.filename) || 'file', part.bytes),
        ]),
    );
  } catch (error) {
    if (error instanceof MaxFileSizeExceededError) throw new TelegramError(413, 'Request Entity Too Large');
    return badRequest('malformed multipart body');
  }
}

/** A name that a query or a form repeats arrives as a list. In JSON, a list is the value. */
function firstOfEach(source: unknown): unknown {
  if (!isMapping(source)) return source;
  return Object.fromEntries(
    Object.entries(source).map(([name, value]) => [name, Array.isArray(value) ? value[0] : value]),
  );
}
