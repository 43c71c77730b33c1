import { PID_HEADER } from '../../platforms/shared/bot-pid.ts';
import { onLoad } from '../../platforms/shared/on-load.ts';
import { gatewayHeaders } from './http.ts';
import { parseUrl, platformDetour, webDetour } from './intercepts.ts';
import { announceBot } from './monitor.ts';
import type { Redirect } from './settings.ts';

const ENTRY_FILE = /[/\\]undici[/\\]index\.js$/;
/** Every way in which the package makes a request ends in the `dispatch` of one of these. */
const DISPATCHERS = [
  'Agent',
  'ProxyAgent',
  'EnvHttpProxyAgent',
  'Socks5ProxyAgent',
  'Pool',
  'Client',
] as const;

interface DispatchOptions {
  origin?: string | URL;
  path: string;
  method: string;
  upgrade?: unknown;
  headers?: object | null;
}

interface Dispatcher {
  dispatch(options: DispatchOptions, handler: unknown): boolean;
}

type Undici = Partial<Record<(typeof DISPATCHERS)[number], new () => Dispatcher>> & {
  Agent: new () => Dispatcher;
  getGlobalDispatcher?(): Dispatcher;
};

/** Sends the `undici` package's calls for a platform, a model or a stub to the gateway. Each copy is patched as it loads. */
export function redirectUndici(redirect: Redirect): void {
  onLoad<Undici>(ENTRY_FILE, (undici) => undici.Agent && patch(undici, redirect));
}

function patch(undici: Undici, redirect: Redirect): void {
  // Never the bot's own dispatcher, which may go through a proxy.
  const agent = new undici.Agent();
  // Once the global fetch has been used, the package sends through Node's own dispatcher.
  const inherited = undici.getGlobalDispatcher?.();
  const prototypes: (Dispatcher | undefined)[] = DISPATCHERS.map((name) => undici[name]?.prototype);
  for (const prototype of [...prototypes, inherited instanceof undici.Agent ? undefined : inherited]) {
    if (!prototype) continue;
    const { dispatch } = prototype;
    prototype.dispatch = function (options, handler) {
      const [origin, path] = [parseUrl(String(ownOriginOf(this) ?? options?.origin)), String(options?.path)];
      // The agent hands a redirected call on to a pool, and that to a client.
      if (!origin || PID_HEADER in Object(options.headers)) return dispatch.call(this, options, handler);
      const isPlain = !options.upgrade && path.startsWith('/');
      const detour =
        platformDetour(redirect, origin.hostname, path) ??
        webDetour(redirect, options.method, isPlain ? parseUrl(origin.origin + path) : undefined);
      if (!detour) return dispatch.call(this, options, handler);
      announceBot();
      const headers = gatewayHeaders(detour, options.headers ?? {});
      return agent.dispatch(
        { ...options, origin: `http://127.0.0.1:${detour.port}`, path: detour.path, headers },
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
