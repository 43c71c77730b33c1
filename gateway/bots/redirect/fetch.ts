import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { requestGateway } from './http.ts';
import { routeFor, type Route } from '../../network/routing.ts';
import type { Redirect } from './settings.ts';

/** Sends a platform's calls made with the global fetch to the gateway. */
export function redirectFetch(redirect: Redirect): void {
  const original = globalThis.fetch;
  if (!original) return;
  globalThis.fetch = async function fetch(input, init) {
    const isRequest = typeof input === 'object' && 'url' in input;
    const url = parseUrl(isRequest ? input.url : String(input));
    const route = url && routeFor(redirect.routes, url.hostname, url.pathname + url.search);
    if (!route) return original(input, init);
    const signal = init?.signal ?? (isRequest ? input.signal : undefined);
    return fetchGateway(redirect.port, route, new Request(input, init), signal);
  };
}

function parseUrl(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

/** Over node:http, because fetch itself would obey a global dispatcher, such as the bot's proxy. */
async function fetchGateway(port: number, route: Route, request: Request, signal?: AbortSignal) {
  try {
    const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
    const options = { method: request.method, headers: Object.fromEntries(request.headers), signal };
    const call = requestGateway(port, route, options).on('error', () => {});
    const [response] = (await once(call.end(body), 'response')) as [IncomingMessage];
    return new Response(Readable.toWeb(response) as ReadableStream, {
      status: response.statusCode,
      statusText: response.statusMessage,
      headers: response.headers as Record<string, string>,
    });
  } catch (cause) {
    throw signal?.aborted ? signal.reason : new TypeError('fetch failed', { cause });
  }
}
