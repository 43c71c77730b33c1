import { readFileSync } from 'node:fs';
import {
  addressOf,
  comparableUrl,
  matchesAny,
  ORIGIN_HEADER,
  targetOfUrl,
  type Attempt,
} from '../../network/intercepts.ts';
import { routeFor, type Route } from '../../network/routing.ts';
import { proxyAuthorization, type Redirect } from './settings.ts';

const MAX_NOTED = 50;

/** Where a call goes in place of its host: to the gateway, or to the bot's proxy. */
export interface Detour extends Route {
  port: number;
  /** For the proxy, which gets the bot's own credentials too, since it may pass the call on. */
  headers?: Record<string, string>;
}

/** The latest calls that went their own way, so that a refusal of their connection can name them. */
const noted: { address: string; request: NonNullable<Attempt['request']> }[] = [];
let patterns: string[] = [];

/** A stub can be added at any time, so the file is read for each call. */
function readPatterns({ interceptsPath }: Redirect): string[] {
  try {
    patterns = JSON.parse(readFileSync(interceptsPath, 'utf8')).urls;
  } catch {
    // The gateway is writing it, and the last patterns stand.
  }
  return patterns;
}

export function parseUrl(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

export const platformDetour = (
  { routes, port }: Redirect,
  host: string,
  path: string,
): Detour | undefined => {
  const route = routeFor(routes, host, path);
  return route && { ...route, port };
};

/** For a call that may be for a model or a stub. */
export function webDetour(redirect: Redirect, method: string, url?: URL): Detour | undefined {
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const { host, port } = targetOfUrl(url);
  if (host === '127.0.0.1' && [redirect.port, redirect.proxy.port].includes(port)) return undefined;
  if (matchesAny(readPatterns(redirect), comparableUrl(url))) {
    const headers = {
      [ORIGIN_HEADER]: url.origin,
      host: url.host,
      'proxy-authorization': proxyAuthorization(redirect.proxy),
    };
    return { port: redirect.proxy.port, path: `http://${url.host}${url.pathname}${url.search}`, headers };
  }
  const request = { method, url: url.origin + url.pathname + url.search };
  const isRepeat = noted.at(-1)?.request.url === request.url;
  if (!isRepeat && noted.push({ address: addressOf({ host, port }), request }) > MAX_NOTED) noted.shift();
  return undefined;
}

/** A connection, with the call that it is most likely for. */
export function attemptAt(target: Attempt): Attempt {
  const index = noted.findIndex(({ address }) => address === addressOf(target));
  return index < 0 ? target : { ...target, request: noted.splice(index, 1)[0]!.request };
}
