import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { requestGateway } from './http.ts';
import { parseUrl, platformDetour, webDetour, type Detour } from './intercepts.ts';
import type { Redirect } from './settings.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const NO_BODY = [204, 205, 304];
const MAX_REDIRECTS = 20;
const hopsOf = new WeakMap<object, number>();

/** Sends the global fetch's calls for a platform, a model or a stub to the gateway. */
export function redirectFetch(redirect: Redirect): void {
  const original = globalThis.fetch;
  if (!original) return;
  globalThis.fetch = async function fetch(input, init) {
    const isRequest = typeof input === 'object' && 'url' in input;
    const url = parseUrl(isRequest ? input.url : String(input));
    const method = init?.method ?? (isRequest ? input.method : 'GET');
    const detour =
      (url && platformDetour(redirect, url.hostname, url.pathname + url.search)) ??
      webDetour(redirect, method, url);
    if (!detour) return original(input, init);
    const signal = init?.signal ?? (isRequest ? input.signal : undefined);
    const request = new Request(input, init);
    if (!detour.headers) return fetchGateway(detour, request, signal);
    const response = await fetchGateway(detour, request.clone(), signal);
    const location = REDIRECTS.includes(response.status) && response.headers.get('location');
    if (!location || request.redirect === 'manual')
      return Object.defineProperty(response, 'url', { value: url?.href });
    await response.body?.cancel();
    return follow(request, new URL(location, url), response.status, init);
  };
}

/** Does what fetch itself would have done with a redirect. */
async function follow(request: Request, next: URL, status: number, init?: RequestInit): Promise<Response> {
  const hops = (hopsOf.get(init ?? {}) ?? 0) + 1;
  if (request.redirect === 'error' || hops > MAX_REDIRECTS)
    throw new TypeError('fetch failed', { cause: new Error('unexpected redirect') });
  const keepsMethod = status >= 307 || (status !== 303 && request.method !== 'POST');
  const headers = new Headers(request.headers);
  if (next.origin !== new URL(request.url).origin)
    for (const name of ['authorization', 'cookie']) headers.delete(name);
  if (!keepsMethod) for (const name of ['content-type', 'content-length']) headers.delete(name);
  const body = keepsMethod && request.body ? await request.arrayBuffer() : undefined;
  const onward = { method: keepsMethod ? request.method : 'GET', headers, body, signal: request.signal };
  hopsOf.set(onward, hops);
  return fetch(next, onward);
}

/** The body as fetch gives it: unpacked, and failing with the signal's reason or as "terminated". */
function bodyOf(response: IncomingMessage, signal?: AbortSignal): ReadableStream {
  const encoding = response.headers['content-encoding'] ?? '';
  const unpack =
    encoding === 'br' ? createBrotliDecompress() : /gzip|deflate/.test(encoding) && createUnzip();
  async function* read() {
    try {
      yield* unpack ? pipeline(response, unpack, () => {}) : response;
    } catch (cause) {
      throw signal?.aborted ? signal.reason : new TypeError('terminated', { cause });
    }
  }
  return Readable.toWeb(Readable.from(read(), { objectMode: false })) as ReadableStream;
}

/** Over node:http, because fetch itself would obey a global dispatcher, such as the bot's proxy. */
async function fetchGateway(detour: Detour, request: Request, signal?: AbortSignal) {
  try {
    const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
    // node:http gives the body of a DELETE no length by itself.
    const headers = {
      ...Object.fromEntries(request.headers),
      ...(body && { 'content-length': body.length }),
    };
    const options = { method: request.method, headers, signal };
    const call = requestGateway(detour, options).on('error', () => {});
    const [response] = (await once(call.end(body), 'response')) as [IncomingMessage];
    const isEmpty = NO_BODY.includes(response.statusCode ?? 0) && response.resume();
    return new Response(isEmpty ? null : bodyOf(response, signal), {
      status: response.statusCode,
      statusText: response.statusMessage,
      headers: response.headers as Record<string, string>,
    });
  } catch (cause) {
    throw signal?.aborted ? signal.reason : new TypeError('fetch failed', { cause });
  }
}
