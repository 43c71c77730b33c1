import dgram from 'node:dgram';
import net from 'node:net';
import tls from 'node:tls';
import { createBirpc } from 'birpc';
import { isAllowed, isThisMachine, type Target } from '../../core/allowed.ts';
import { BlockedHosts } from '../../network/routing.ts';
import { attemptAt } from './intercepts.ts';
import { lineChannel, socketName, type MonitorCalls } from './monitor-protocol.ts';
import type { MovedPorts } from './moved-ports.ts';
import type { Redirect } from './settings.ts';

type Options = { path?: unknown; host?: unknown; port?: unknown; servername?: unknown; socket?: net.Socket };

const REQUEST_LINE = /^([A-Z]{3,7}) (\S+) HTTP\/1/;
const SOCKS5_CONNECT_BY_NAME = '\u0005\u0001\u0000\u0003';
const reported = new Set<string>();

/** A real platform, and whatever else is not allowed, is stopped here, before a name is resolved or a byte is sent. */
export function guardSockets(redirect: Redirect, moved?: MovedPorts): void {
  const blocked = new BlockedHosts(redirect.blocked);
  const gatewayPorts = [redirect.port, redirect.monitor.port, redirect.proxy.port];
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]) {
    const target = targetOf(optionsOf(args.flat()));
    const proceed = () => {
      Reflect.apply(connect, this, args);
      // Only now, because connect puts the socket's own write back.
      guardWrites(this, blocked);
      return this;
    };
    if (target.host === '127.0.0.1' && gatewayPorts.includes(target.port ?? 0))
      return Reflect.apply(connect, this, args);
    const port = isThisMachine(target.host) && moved?.realOf(target.port ?? 0);
    if (port) {
      const onConnect = args.flat().filter((arg) => typeof arg === 'function');
      args = [{ ...optionsOf(args.flat()), port }, ...onConnect];
      return proceed();
    }
    const isPlatform = blocked.has(target.host);
    // Node itself throws at a port that cannot be.
    const isMalformed = target.port !== undefined && !(target.port >= 0 && target.port < 2 ** 16);
    // In a namespace, the gateway opens the way to a port when it is asked about it.
    const isOpen = isAllowed(redirect.allow, target) && !redirect.proxy.isInNamespace;
    if (!isPlatform && (isMalformed || isOpen)) return proceed();

    // A socket may be connected anew after it has closed.
    if (this.destroyed)
      Reflect.apply(Reflect.get(this, '_undestroy'), Object.assign(this, { _handle: null }), []);
    // Holds back writes, so that the caller sees the refusal and not a closed socket.
    Object.assign(this, { connecting: true });
    const verdict = isPlatform ? Promise.resolve(refusal(target.host)) : askGateway(redirect, target);
    if (!isPlatform) guardWrites(Object.assign(this, { write: net.Socket.prototype.write }), blocked);
    verdict
      .then((error) => (error || this.destroyed ? this.destroy(error) : proceed()))
      .catch((error: Error) => this.destroy(error));
    return this;
  };

  const connectTls = tls.connect;
  tls.connect = function (...args: unknown[]) {
    const { servername, host, socket } = optionsOf(args);
    const platform = [servername, host].find(blocked.has);
    if (!platform) return Reflect.apply(connectTls, tls, args);
    // It may already have a tunnel, or an address of its own. Dialling the name ends in the refusal above.
    socket?.destroy();
    return connectTls({ host: platform, port: 443 });
  };
}

/** A datagram that is refused is lost, as any may be. Only a sender that asks is told. */
export function guardDatagrams(redirect: Redirect): void {
  const blocked = new BlockedHosts(redirect.blocked);
  for (const name of ['send', 'connect'] as const) {
    const apply = (original: () => void, socket: dgram.Socket, args: unknown[]) => {
      // The port is the last number, but for an offset and a length on a socket that is connected already.
      const at = args.findLastIndex(
        (arg, index) =>
          (name === 'connect' || index > 0) && /^\d+$/.test(typeof arg === 'object' ? '' : String(arg)),
      );
      const target = targetOf({ port: args[at], host: args[at + 1] });
      const hasTarget = name === 'connect' || at === 1 || at === 3;
      if (!hasTarget || (!blocked.has(target.host) && isAllowed(redirect.allow, target)))
        return Reflect.apply(original, socket, args);
      const onRefused = args.find((arg) => typeof arg === 'function');
      return void askGateway(redirect, target)
        .then((error) => (error ? onRefused?.(error) : Reflect.apply(original, socket, args)))
        .catch(() => {});
    };
    Object.assign(dgram.Socket.prototype, {
      [name]: new Proxy(dgram.Socket.prototype[name] as () => void, { apply }),
    });
  }
}

/** On a line of its own, since a worker thread has none, and the process's own line keeps nothing alive. */
function askGateway({ monitor }: Redirect, target: Target): Promise<Error | undefined> {
  const line = net.connect(monitor.port, '127.0.0.1');
  const gone = new Promise<string>((done) => line.on('close', () => done('Threadlab’s gateway is gone.')));
  const answer = createBirpc<MonitorCalls>({}, lineChannel(line)).refusalOf(
    monitor.secret,
    attemptAt(target),
  );
  return Promise.race([answer, gone]).then((message) => {
    line.destroy();
    // The code is that of a server which is down, so that the bot's libraries know what to do.
    return message === null ? undefined : Object.assign(new Error(message), { code: 'ECONNREFUSED' });
  });
}

function targetOf({ path, host, port }: Options): Target {
  if (path && typeof path === 'string') return { host: socketName(path) };
  return { host: host && typeof host === 'string' ? host : 'localhost', port: Number(port) };
}

function optionsOf(args: unknown[]): Options {
  const [first, host] = args;
  const isPath = typeof first === 'string' && !(Number(first) >= 0);
  const positional = typeof first === 'object' ? {} : isPath ? { path: first } : { port: first, host };
  return Object.assign(positional, ...args.filter((arg) => typeof arg === 'object'));
}

/** Catches a client that asks a proxy for the platform, or calls a mirror, on a socket of its own. */
function guardWrites(socket: net.Socket, blocked: BlockedHosts): void {
  const { write } = socket;
  socket.write = function (this: net.Socket, ...args: unknown[]) {
    const platform = platformAskedFor(headOf(args[0]), blocked);
    if (!platform) return Reflect.apply(write, this, args);
    this.destroy(refusal(platform));
    return false;
  };
}

function headOf(chunk: unknown): string {
  if (typeof chunk === 'string') return chunk.slice(0, 2048);
  if (!(chunk instanceof Uint8Array)) return '';
  return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1', 0, 2048);
}

function platformAskedFor(head: string, blocked: BlockedHosts): string | undefined {
  if (head.startsWith(SOCKS5_CONNECT_BY_NAME))
    return [head.slice(5, 5 + head.charCodeAt(4))].find(blocked.has);
  const [, method, target] = REQUEST_LINE.exec(head) ?? [];
  if (!target) return undefined;
  const host = method === 'CONNECT' ? target.replace(/:\d+$/, '') : /^https?:\/\/([^/:]+)/i.exec(target)?.[1];
  return blocked.relayAt(target) ?? (blocked.has(host) ? host : undefined);
}

function refusal(target: string): Error {
  const message =
    `Threadlab blocked a connection to ${target}: a bot under test never reaches a real platform. ` +
    'Calls to the bot’s own "platforms" are redirected instead, if made with node:http, node:https or the global fetch.';
  // Libraries often retry in silence, so the reason goes to the bot's output too.
  if (!reported.has(target)) process.stderr.write(`${message}\n`);
  reported.add(target);
  return Object.assign(new Error(message), { code: 'ERR_THREADLAB_BLOCKED' });
}
