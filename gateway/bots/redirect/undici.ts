import { routeFor } from '../../network/routing.ts';
import { PID_HEADER } from '../../platforms/shared/bot-pid.ts';
import { onLoad } from '../../platforms/shared/on-load.ts';
import { gatewayHeaders } from './http.ts';
import { announceBot } from './monitor.ts';
import type { Redirect } from './settings.ts';

const ENTRY_FILE = /[/\\]undici[/\\]index\.js$/;
/** Every way in which the package makes a request ends in the `dispatch` of one of these. */
const DISPATCHERS = ['Agent', 'ProxyAgent', 'EnvHttpProxyAgent', 'Socks5ProxyAgent', 'Pool', 'Client'];

interface DispatchOptions {
  origin?: string | URL;
  path: string;
  headers?: object | null;
}

interface Dispatcher {
  dispatch(options: DispatchOptions, handler: unknown): boolean;
}

type Undici = Record<string, (new () => Dispatcher) | undefined> & { Agent: new () => Dispatcher };

/** Sends a platform's calls made with the `undici` package to the gateway. Each copy is patched as it loads. */
export function redirectUndici(redirect: Redirect): void {
  onLoad<Undici>(ENTRY_FILE, (undici) => undici.Agent && patch(undici, redirect));
}

function patch(undici: Undici, { routes, port }: Redirect): void {
  // Never the bot's own dispatcher, which may go through a proxy.
  const agent = new undici.Agent();
  for (const name of DISPATCHERS) {
    const prototype: Dispatcher | undefined = undici[name]?.prototype;
    if (!prototype) continue;
    const { dispatch } = prototype;
    prototype.dispatch = function (options, handler) {
      const origin = String(ownOriginOf(this) ?? options?.origin);
      const route = URL.canParse(origin) && routeFor(routes, new URL(origin).hostname, String(options?.path));
      // The agent hands a redirected call on to a pool, and that to a client.
      if (!route || PID_HEADER in Object(options.headers)) return dispatch.call(this, options, handler);
      announceBot();
      const headers = gatewayHeaders(route, options.headers ?? {});
      return agent.dispatch(
        { ...options, origin: `http://127.0.0.1:${port}`, path: route.path, headers },
        handler,
      );
    };
  }
}

/** A pool or a client is made for one origin, which it keeps under a private symbol. */
function ownOriginOf(dispatcher: Dispatcher): unknown {
  const key = Object.getOwnPropertySymbols(dispatcher).find(({ description }) => description === 'url');
  return key && Reflect.get(dispatcher, key);
}
