import { AsyncResource, createHook } from 'node:async_hooks';
import { ChildProcess } from 'node:child_process';
import { channel } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import net from 'node:net';
import { realNow } from './clock/dates.ts';
import { timerTasks } from './clock/timers.ts';
import { childName, type Task } from './monitor-protocol.ts';

/** The names under which Node lists its own requests, such as a file that is being read. */
const SYSTEM_REQUEST = /^(FSReq|GetAddrInfoReq|ConnectWrap|CloseReq)/;
/** The kinds of resource that are no input or output. */
const SCHEDULING = new Set(['PROMISE', 'TickObject', 'Timeout', 'Microtask']);
/** Node names its own kinds of resource in capitals, so any other is an add-on's, such as a query of sqlite3. */
const UNLISTED_JOB = /[a-z]|REQUEST$|^(ZLIB|QUERYWRAP)$/;
/** An add-on can also make a resource that it never calls back on. */
const UNLISTED_JOB_MS = 5000;

interface Entry extends Task {
  isOver(): boolean;
  /** It is not over, and yet it promises nothing at present. */
  isDormant?(): boolean;
  /** The gateway sees such a call itself, so it is no task. */
  isToGateway?: boolean;
}

const entries = new Map<unknown, Entry>();
let sweepAtSize = 100;
let isBot = false;
const sockets = new Set<net.Socket>();

/** Counts what the process has begun. */
export const activity = {
  operations: 0,
  immediates: 0,
  processes: 0,
  /** When it last wrote to anything but the gateway. */
  queriedAt: -Infinity,
  socketBytes: () =>
    [...sockets].reduce((sum, { bytesRead, bytesWritten }) => sum + bytesRead + bytesWritten, 0),
};

function track(key: unknown, entry: Entry): void {
  activity.operations++;
  if (entries.set(key, entry).size > sweepAtSize) sweep();
}

function sweep(): Entry[] {
  for (const [key, { isOver }] of entries) if (isOver()) entries.delete(key);
  sweepAtSize = 100 + 2 * entries.size;
  return [...entries.values()];
}

/** A launcher's children are the bot itself, so only the bot's count as tasks. */
export const countAsBot = () => void (isBot = true);

const byName = (tasks: Task[]) => [
  ...new Map(tasks.map(({ kind, name, isTimer }) => [name, { kind, name, isTimer }])).values(),
];

/** What the process is at work on, apart from its timers. */
export function listWork(): Task[] {
  const tasks: Task[] = sweep().filter(({ isToGateway, isDormant }) => !isToGateway && !isDormant?.());
  for (const resource of process.getActiveResourcesInfo?.() ?? []) {
    if (SYSTEM_REQUEST.test(resource)) tasks.push({ kind: 'wait', name: 'the system' });
    if (isBot && resource === 'MessagePort') tasks.push({ kind: 'loop', name: 'a worker thread' });
  }
  return byName(tasks);
}

export const listTasks = () => byName([...timerTasks(), ...listWork()]);

export const openCallCount = () => sweep().filter(({ isToGateway }) => isToGateway).length;

export function trackTasks(gatewayPorts: number[], monitorPort: number): void {
  trackRequests(gatewayPorts.flatMap((port) => [`127.0.0.1:${port}`, `localhost:${port}`]));
  trackQueries(gatewayPorts, monitorPort);
  trackChildren();
}

function trackChildren(): void {
  const prototype = ChildProcess.prototype as unknown as { spawn(): unknown };
  prototype.spawn = new Proxy(prototype.spawn, {
    apply(spawn, child: ChildProcess, args) {
      const result: unknown = Reflect.apply(spawn, child, args);
      const handle = () => Reflect.get(child, '_handle') as { hasRef(): boolean } | null;
      const isDormant = () => !isBot || !handle()?.hasRef();
      track(child, { kind: 'child', name: childName(child.pid), isOver: () => !handle(), isDormant });
      return result;
    },
  });
}

const resources = createHook({
  init(id, type, _, resource: { ondone?: unknown; buffer?: unknown }) {
    if (SCHEDULING.has(type) || resource instanceof AsyncResource) return;
    if (type === 'Immediate') return void activity.immediates++;
    if (type === 'PROCESSWRAP' || type === 'WORKER') activity.processes++;
    if (type !== 'WRITEWRAP') activity.operations++;
    if (!UNLISTED_JOB.test(type) || type.startsWith('HTTP')) return;
    const endsAt = realNow() + UNLISTED_JOB_MS;
    const job = { kind: 'wait', name: 'native code', isOver: () => realNow() > endsAt } as const;
    // A stream of node:zlib calls back after each of its jobs, and holds a buffer while it has another.
    if (type === 'ZLIB') return track(resource, { ...job, isDormant: () => !resource.buffer });
    // A synchronous call of node:crypto makes a resource too, which gets no callback.
    track(id, { ...job, isOver: () => job.isOver() || (type.endsWith('REQUEST') && !resource.ondone) });
  },
  after: (id) => void entries.delete(id),
});

/** From here on, work in Node's thread pool is seen too. It slows promises down, so it waits until it is needed. */
export const watchResources = () => void resources.enable();

/** Node forgets a channel, and its subscribers, once nothing refers to it. */
const channels: unknown[] = [];

function onRequest<Request>(name: string, listener: (request: Request) => void): void {
  const source = channel(name);
  source.subscribe((message) => listener((message as { request: Request }).request));
  channels.push(source);
}

function trackRequests(gatewayHosts: string[]): void {
  const begin = (request: object, host: string, isOver: () => boolean) =>
    track(request, {
      kind: 'call',
      name: `a call to ${host}`,
      isOver,
      isToGateway: gatewayHosts.includes(host),
    });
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
function trackQueries(gatewayPorts: number[], monitorPort: number): void {
  net.Socket.prototype.write = new Proxy(net.Socket.prototype.write, {
    apply(original, socket: net.Socket & { server?: unknown }, args) {
      const { readable, server, bytesRead, remotePort } = socket;
      if (remotePort === monitorPort) return Reflect.apply(original, socket, args);
      if (remotePort && !sockets.has(socket)) sockets.add(socket.once('close', () => sockets.delete(socket)));
      // A launcher such as tsx is written to over a path, and never answers.
      const isAsking = remotePort ? !gatewayPorts.includes(remotePort) : bytesRead > 0;
      if (readable && !server && isAsking) {
        const name = `an answer from ${remotePort ? `port ${remotePort}` : 'a local socket'}`;
        activity.queriedAt = realNow();
        track(socket, { kind: 'wait', name, isOver: () => socket.destroyed || socket.bytesRead > bytesRead });
      }
      return Reflect.apply(original, socket, args);
    },
  });
}
