import { channel } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import net from 'node:net';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';
import { callingFiles } from '../../platforms/shared/calling-files.ts';
import { SHORT_TIMER_MS, type Task } from './monitor-protocol.ts';

const LIBRARY_FILE = /^node:|[/\\]node_modules[/\\]/;
/** The names under which Node lists its own requests, such as a file that is being read. */
const SYSTEM_REQUEST = /^(FSReq|GetAddrInfoReq|ConnectWrap)/;

interface Entry extends Task {
  isOver(): boolean;
  /** It is not over, and yet it promises nothing at present. */
  isDormant?(): boolean;
}

const entries = new Map<object, Entry>();
let sweepAtSize = 100;

function track(key: object, entry: Entry): void {
  if (entries.set(key, entry).size > sweepAtSize) sweep();
}

function sweep(): void {
  for (const [key, { isOver }] of entries) if (isOver()) entries.delete(key);
  sweepAtSize = 100 + 2 * entries.size;
}

/** What the process is at work on. A launcher's children are the bot itself, so only the bot's count. */
export function listTasks(isBot: boolean): Task[] {
  sweep();
  const tasks: Task[] = [...entries.values()].filter(({ isDormant }) => !isDormant?.());
  let children = 0;
  for (const resource of isBot ? (process.getActiveResourcesInfo?.() ?? []) : []) {
    if (SYSTEM_REQUEST.test(resource)) tasks.push({ kind: 'wait', name: 'the system' });
    if (resource === 'MessagePort') tasks.push({ kind: 'loop', name: 'a worker thread' });
    if (resource === 'ProcessWrap') tasks.push({ kind: 'child', name: `child process ${++children}` });
  }
  return [...new Map(tasks.map(({ kind, name }) => [name, { kind, name }])).values()];
}

/** Keeps note of timers, requests and queries. Those to the gateway are left out, since it sees them itself. */
export function trackTasks(gatewayPorts: number[]): void {
  trackTimers();
  trackPromisedTimers();
  trackRequests(gatewayPorts.map((port) => `127.0.0.1:${port}`));
  trackQueries(gatewayPorts);
}

const timerTask = (delayMs: unknown, isInterval: boolean): Task =>
  isInterval
    ? { kind: 'loop', name: `an interval of ${Number(delayMs) || 1} ms` }
    : { kind: 'wait', name: `a timer of ${Number(delayMs) || 1} ms` };

const isShort = (delayMs: unknown) => !(Number(delayMs) > SHORT_TIMER_MS);
const isCalledByLibrary = () => LIBRARY_FILE.test(callingFiles().find((file) => file !== __filename) ?? '');

function trackTimers(): void {
  for (const name of ['setTimeout', 'setInterval'] as const) {
    const tracking = new Proxy(timers[name], {
      apply(original, self, args) {
        const timer = Reflect.apply(original, self, args) as NodeJS.Timeout;
        if (!isShort(args[1])) return timer;
        // A library unrefs its housekeeping. The bot's own timer can send all the same.
        const isLibrarys = isCalledByLibrary();
        track(timer, {
          ...timerTask(args[1], name === 'setInterval'),
          isOver: () => Reflect.get(timer, '_destroyed') === true,
          isDormant: () => isLibrarys && !timer.hasRef(),
        });
        return timer;
      },
    });
    for (const owner of [timers, globalThis]) Object.assign(owner, { [name]: tracking });
  }
}

function trackPromisedTimers(): void {
  /** Gives what to call when the timer has ended. */
  function begin(delayMs: unknown, isInterval: boolean, options?: { ref?: boolean }): () => void {
    const key = {};
    if (isShort(delayMs) && !(options?.ref === false && isCalledByLibrary()))
      track(key, { ...timerTask(delayMs, isInterval), isOver: () => false });
    return () => void entries.delete(key);
  }
  const sleeping = (optionsAt: number): ProxyHandler<() => Promise<unknown>> => ({
    apply: (original, self, args) =>
      Reflect.apply(original, self, args).finally(begin(args[0], false, args[optionsAt])),
  });
  const { setTimeout, setInterval, scheduler } = timerPromises;
  Object.assign(timerPromises, {
    setTimeout: new Proxy(setTimeout, sleeping(2)),
    async *setInterval(...args: Parameters<typeof setInterval>) {
      const end = begin(args[0], true, args[2]);
      try {
        yield* setInterval(...args);
      } finally {
        end();
      }
    },
  });
  if (scheduler) Object.assign(scheduler, { wait: new Proxy(scheduler.wait as never, sleeping(1)) });
}

/** Node forgets a channel, and its subscribers, once nothing refers to it. */
const channels: unknown[] = [];

function onRequest<Request>(name: string, listener: (request: Request) => void): void {
  const source = channel(name);
  source.subscribe((message) => listener((message as { request: Request }).request));
  channels.push(source);
}

function trackRequests(gatewayHosts: string[]): void {
  function begin(request: object, host: string, isOver: () => boolean): void {
    if (!gatewayHosts.includes(host)) track(request, { kind: 'call', name: `a call to ${host}`, isOver });
  }
  onRequest<ClientRequest & { res?: { complete: boolean } }>('http.client.request.start', (request) =>
    begin(request, String(request.getHeader('host')), () => request.destroyed || !!request.res?.complete),
  );
  onRequest<{ origin: unknown }>('undici:request:create', (request) =>
    begin(request, String(request.origin).replace(/^\w+:\/\/|\/$/g, ''), () => false),
  );
  for (const ending of ['trailers', 'error'])
    onRequest<object>(`undici:request:${ending}`, (request) => entries.delete(request));
}

/** A client that has written to its server, as to a database, waits until it has read something. */
function trackQueries(gatewayPorts: number[]): void {
  net.Socket.prototype.write = new Proxy(net.Socket.prototype.write, {
    apply(original, socket: net.Socket & { server?: unknown }, args) {
      const { readable, server, bytesRead, remotePort } = socket;
      // A launcher such as tsx is written to over a path, and never answers.
      const isAsking = remotePort ? !gatewayPorts.includes(remotePort) : bytesRead > 0;
      if (readable && !server && isAsking) {
        const name = `an answer from ${remotePort ? `port ${remotePort}` : 'a local socket'}`;
        track(socket, { kind: 'wait', name, isOver: () => socket.destroyed || socket.bytesRead > bytesRead });
      }
      return Reflect.apply(original, socket, args);
    },
  });
}
