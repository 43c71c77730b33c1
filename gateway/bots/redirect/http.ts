import http, { type ClientRequest, type OutgoingHttpHeaders, type RequestOptions } from 'node:http';
import https from 'node:https';
import { isIPv6 } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { PID_HEADER } from '../../platforms/shared/bot-pid.ts';
import { announceBot } from './monitor.ts';
import { parseUrl, platformDetour, webDetour, type Detour } from './intercepts.ts';
import type { Redirect } from './settings.ts';

const plainRequest = http.request;
// Never the bot's own agent, which may speak TLS or go through a proxy.
const agent = new http.Agent({ keepAlive: true });

export function requestGateway(detour: Detour, options: RequestOptions): ClientRequest {
  const { method, signal, timeout } = options;
  const { port, path } = detour;
  const headers = gatewayHeaders(detour, options.headers ?? {});
  const auth = detour.headers && options.auth;
  announceBot();
  return plainRequest({ host: '127.0.0.1', port, path, method, headers, auth, signal, timeout, agent });
}

/** The bot's headers, as an object, as pairs or as a flat list, with the simulator's credential for its own. */
export function gatewayHeaders(
  { authorization, headers: forProxy }: Detour,
  own: object,
): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {
    [PID_HEADER]: `${process.pid}`,
    ...(authorization && { authorization }),
    ...forProxy,
  };
  const dropped = forProxy ? /^(host|proxy-authorization)$/i : /^(host|(proxy-)?authorization)$/i;
  for (const [name, value] of headerEntries(own)) {
    if (!dropped.test(name)) headers[name] = value;
  }
  return headers;
}

function headerEntries(headers: object): [string, OutgoingHttpHeaders[string]][] {
  if (!(Symbol.iterator in headers)) return Object.entries(headers);
  const flat = [...(headers as Iterable<string | string[]>)].flat();
  return flat.flatMap((name, index) => (index % 2 === 0 ? [[name, flat[index + 1]] as const] : [])) as never;
}

/** Sends the calls of node:http and node:https for a platform, a model or a stub to the gateway. */
export function redirectHttp(redirect: Redirect): void {
  for (const module of [http, https]) {
    for (const name of ['request', 'get'] as const) {
      const original = module[name];
      module[name] = function (this: unknown, ...args: unknown[]): ClientRequest {
        const options = optionsOf(args);
        const detour =
          platformDetour(redirect, ...targetOf(options)) ??
          webDetour(redirect, options.method ?? 'GET', webUrlOf(options, module === https));
        if (!detour) return Reflect.apply(original, this, args);

        const request = requestGateway(detour, options);
        const onResponse = args.find((arg) => typeof arg === 'function');
        if (onResponse) request.once('response', onResponse as () => void);
        return name === 'get' ? request.end() : request;
      };
    }
  }
}

function optionsOf([first, second]: unknown[]): RequestOptions {
  if (typeof first !== 'string' && !(first instanceof URL)) return { ...(first as RequestOptions) };
  return { ...urlToHttpOptions(new URL(first)), ...(typeof second === 'object' && second) };
}

/** Nothing for a call over a Unix socket, a tunnel or a WebSocket, which the proxy would not pass on. */
function webUrlOf(options: RequestOptions, isSecure: boolean): URL | undefined {
  const { hostname, host, port, path, socketPath, method, headers } = options;
  const isUpgrade = headerEntries(headers ?? {}).some(([name]) => /^upgrade$/i.test(name));
  if (socketPath || method === 'CONNECT' || isUpgrade) return undefined;
  if (/^https?:/i.test(path ?? '')) return parseUrl(path ?? '');
  const name = hostname ?? host ?? 'localhost';
  const authority = `${isIPv6(name) ? `[${name}]` : name}${port ? `:${port}` : ''}`;
  return parseUrl(`http${isSecure ? 's' : ''}://${authority}${path ?? '/'}`);
}

function targetOf({ hostname, host, path }: RequestOptions): [host: string, path: string] {
  // A request through a plain HTTP proxy carries the whole URL as its path.
  const proxied = /^https?:\/\/([^/:]+)[^/]*(.*)$/i.exec(path ?? '');
  return proxied ? [proxied[1] ?? '', proxied[2] ?? ''] : [hostname ?? host ?? '', path ?? '/'];
}
