import http, { type ClientRequest, type OutgoingHttpHeaders, type RequestOptions } from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { PID_HEADER } from '../../platforms/shared/bot-pid.ts';
import { announceBot } from './monitor.ts';
import { routeFor, type Route } from '../../network/routing.ts';
import type { Redirect } from './settings.ts';

const plainRequest = http.request;
// Never the bot's own agent, which may speak TLS or go through a proxy.
const agent = new http.Agent({ keepAlive: true });

export function requestGateway(port: number, route: Route, options: RequestOptions): ClientRequest {
  const { method, signal, timeout } = options;
  const headers = gatewayHeaders(route, options.headers ?? {});
  announceBot();
  return plainRequest({ host: '127.0.0.1', port, path: route.path, method, headers, signal, timeout, agent });
}

/** The bot's headers, as an object, as pairs or as a flat list, with the simulator's credential for its own. */
export function gatewayHeaders({ authorization }: Route, own: object): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {
    [PID_HEADER]: `${process.pid}`,
    ...(authorization && { authorization }),
  };
  for (const [name, value] of headerEntries(own)) {
    if (!/^(host|(proxy-)?authorization)$/i.test(name)) headers[name] = value;
  }
  return headers;
}

function headerEntries(headers: object): [string, OutgoingHttpHeaders[string]][] {
  if (!(Symbol.iterator in headers)) return Object.entries(headers);
  const flat = [...(headers as Iterable<string | string[]>)].flat();
  return flat.flatMap((name, index) => (index % 2 === 0 ? [[name, flat[index + 1]] as const] : [])) as never;
}

/** Sends a platform's calls made with node:http and node:https to the gateway. */
export function redirectHttp(redirect: Redirect): void {
  for (const module of [http, https]) {
    for (const name of ['request', 'get'] as const) {
      const original = module[name];
      module[name] = function (this: unknown, ...args: unknown[]): ClientRequest {
        const options = optionsOf(args);
        const route = routeFor(redirect.routes, ...targetOf(options));
        if (!route) return Reflect.apply(original, this, args);

        const request = requestGateway(redirect.port, route, options);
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

function targetOf({ hostname, host, path }: RequestOptions): [host: string, path: string] {
  // A request through a plain HTTP proxy carries the whole URL as its path.
  const proxied = /^https?:\/\/([^/:]+)[^/]*(.*)$/i.exec(path ?? '');
  return proxied ? [proxied[1] ?? '', proxied[2] ?? ''] : [hostname ?? host ?? '', path ?? '/'];
}
