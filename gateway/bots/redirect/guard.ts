import net from 'node:net';
import tls from 'node:tls';
import type { BlockedHosts } from '../../network/routing.ts';

type Target = { host?: unknown; port?: unknown; servername?: unknown; socket?: net.Socket };

const REQUEST_LINE = /^([A-Z]{3,7}) (\S+) HTTP\/1/;
const SOCKS5_CONNECT_BY_NAME = '\u0005\u0001\u0000\u0003';
const reported = new Set<string>();

/** Whatever gets past the redirect is stopped here, before a name is resolved or a byte is sent. */
export function guardSockets(gatewayPort: number, blocked: BlockedHosts): void {
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]) {
    const { host, port } = targetOf(args.flat());
    if (blocked.has(host)) {
      // Holds back writes, so that the caller sees the refusal and not a closed socket.
      Object.assign(this, { connecting: true });
      process.nextTick(() => this.destroy(refusal(host)));
      return this;
    }
    Reflect.apply(connect, this, args);
    // Only now, because connect puts the socket's own write back.
    if (host !== '127.0.0.1' || Number(port) !== gatewayPort) guardWrites(this, blocked);
    return this;
  };

  const connectTls = tls.connect;
  tls.connect = function (...args: unknown[]) {
    const { servername, host, socket } = targetOf(args);
    const platform = [servername, host].find(blocked.has);
    if (!platform) return Reflect.apply(connectTls, tls, args);
    // It may already have a tunnel, or an address of its own. Dialling the name ends in the refusal above.
    socket?.destroy();
    return connectTls({ host: platform, port: 443 });
  };
}

function targetOf(args: unknown[]): Target {
  const positional = typeof args[0] === 'object' ? {} : { port: args[0], host: args[1] };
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
