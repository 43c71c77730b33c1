import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import net, { type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import tls, { type SecureContext } from 'node:tls';
import { callbackify } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { Target } from '../../core/allowed.ts';
import { ORIGIN_HEADER, targetOfUrl, type Attempt } from '../../network/intercepts.ts';
import type { Route } from '../../network/routing.ts';
import {
  outwardHeaders,
  readWebBody,
  withoutHopHeaders,
  type Reach,
  type WebCall,
} from '../../network/web-call.ts';
import { proxyAuthorization } from '../redirect/settings.ts';
import type { Authority } from './authority.ts';

const TLS_HANDSHAKE = 0x16;
/** Git sends the password only once it has been asked in this way. */
const ASK_FOR_PASSWORD =
  'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="Threadlab"\r\n' +
  'Content-Length: 0\r\nConnection: close\r\n\r\n';

export interface ProxyRules {
  gatewayPort: number;
  /** Whether one of the bot's processes holds the other end of a connection. */
  isFromBot(socket: Socket): Promise<boolean>;
  /** Whether the gateway answers for that host, so that the proxy must read the calls to it. */
  isSimulated(host: string): boolean;
  routeFor(host: string, path: string): Route | undefined;
  /** The same target, unless it is a port of the bot's that has been moved. */
  realTargetOf(target: Required<Target>): Required<Target>;
  /** Why the bot may not go there, if it may not. */
  refusalOf(target: Attempt, path?: string): Promise<string | undefined>;
  isPlatform(host: string, path?: string): boolean;
  reachOf(target: Target): Promise<Reach>;
  /** Whether a model or a stub may answer there. */
  interceptsAddress(target: Target): boolean;
  interceptsUrl(url: URL): boolean;
  /** Says whether a model or a stub took the call. */
  serve(call: Omit<WebCall, 'bot'>): Promise<boolean>;
  /** A client broke off the handshake, as one does that has its own list of authorities. */
  onDistrust(host: string): void;
}

/** Passes each side's bytes to the other, until both have ended or one fails. */
export function join(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from.setNoDelay().pipe(to);
    from.on('error', () => to.destroy()).on('close', () => to.destroySoon());
  }
}

/**
 * One bot's way to the gateway and to the hosts that it is allowed. It takes CONNECT, plain proxied HTTP, and TLS
 * that is dialled straight at it. Any program on this machine can dial its port, so it serves a connection only if that
 * gives its password, or else comes from one of the bot's processes, since Java sends none.
 */
export class BotProxy {
  readonly password = randomBytes(16).toString('hex');
  private readonly listener = net
    .createServer((socket) => {
      this.unproven.add(socket);
      this.accept(socket);
    })
    .unref();
  private readonly sockets = new Set<Socket>();
  /** The connections to its port that are not yet known to be the bot's. */
  private readonly unproven = new WeakSet<Socket>();
  private readonly agent = new http.Agent({ keepAlive: true });
  private readonly http = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 });
  private readonly tls: tls.Server;

  constructor(
    authority: Authority,
    private readonly rules: ProxyRules,
  ) {
    const contexts = new LRUCache<string, SecureContext>({
      max: 100,
      fetchMethod: (host) => authority.contextFor(host),
    });
    this.tls = tls.createServer({
      ALPNProtocols: ['http/1.1'],
      SNICallback: callbackify((host: string) => contexts.fetch(host)),
    });
    this.tls.on('secureConnection', (socket) => this.http.emit('connection', socket));
    this.tls.on('tlsClientError', ({ code = '' }: NodeJS.ErrnoException, { servername }) => {
      if (!servername) return;
      const target = { host: servername, port: 443 };
      const isAnswered = rules.isSimulated(servername) || rules.interceptsAddress(target);
      if (isAnswered && /ALERT.*(CERTIFICATE|UNKNOWN_CA)/.test(code)) rules.onDistrust(servername);
      // The connection was taken only to see what it was for, so its refusal is yet to be told.
      if (!isAnswered) void rules.refusalOf(target);
    });
    this.http.on('request', (request, response) => {
      this.serve(request, response).catch(() => response.destroy());
    });
    this.http.on('connect', (request, socket: Socket, head) => {
      this.tunnel(request, socket, head).catch(() => socket.destroy());
    });
  }

  get port(): number {
    return (this.listener.address() as AddressInfo).port;
  }

  async listen(): Promise<void> {
    await once(this.listener.listen(0, '127.0.0.1'), 'listening');
  }

  close(): void {
    this.listener.close();
    this.agent.destroy();
    for (const socket of this.sockets) socket.destroy();
  }

  /** Whether a connection to a host that is no platform is to be read. A model can be at any web host. */
  async reads(target: Target): Promise<boolean> {
    const { rules } = this;
    if (rules.isPlatform(target.host)) return false;
    if (rules.interceptsAddress(target)) return true;
    return target.port === 443 && !net.isIP(target.host) && (await rules.reachOf(target)) === 'refused';
  }

  /** Reads the calls on a connection, with or without TLS. One that is handed in from a namespace needs no password. */
  accept(socket: Socket): void {
    if (socket.destroyed) return;
    if (!this.sockets.has(socket))
      socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
    this.sockets.add(socket);
    socket.setNoDelay().once('data', async (first: Buffer) => {
      // Python's preload leads sockets here that know of no proxy, and writes the password before their own bytes.
      const { password } = this;
      if (first.toString('latin1', 0, password.length) === password) {
        this.unproven.delete(socket);
        socket.pause().unshift(first.subarray(password.length));
        return this.accept(socket);
      }
      socket.pause().unshift(first);
      if (first[0] !== TLS_HANDSHAKE) {
        this.http.emit('connection', socket);
        socket.resume();
      } else if ((await this.admits(socket)) && !socket.destroyed) this.tls.emit('connection', socket);
      else socket.destroy();
      return undefined;
    });
    socket.resume();
  }

  private async admits(socket: Socket, request?: IncomingMessage): Promise<boolean> {
    if (!this.unproven.has(socket)) return true;
    // The bot may send the password of a proxy of its own too.
    const given = request?.headersDistinct['proxy-authorization'] ?? [];
    const isBots = given.includes(proxyAuthorization(this)) || (await this.rules.isFromBot(socket));
    if (isBots) this.unproven.delete(socket);
    return isBots;
  }

  private async tunnel(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    if (!(await this.admits(socket, request))) return void socket.resume().end(ASK_FOR_PASSWORD);
    const target = this.rules.realTargetOf(targetOfUrl(new URL(`https://${request.url}`)));
    const establish = () => socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    if (head.length > 0) socket.unshift(head);
    if (this.rules.isSimulated(target.host) || (await this.reads(target))) {
      establish();
      return this.accept(socket);
    }
    const refusal = await this.rules.refusalOf(target);
    // Most clients show only the status line of a proxy's answer.
    if (refusal) return void socket.resume().end(`HTTP/1.1 403 Refused by Threadlab\r\n\r\n${refusal}\n`);
    if (socket.destroyed) return;
    const onward = net.connect(target);
    socket.on('close', () => onward.connecting && onward.destroy());
    await once(onward, 'connect');
    establish();
    return join(socket, onward);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url: asked = '/', method = 'GET', socket } = request;
    const { rules } = this;
    if (!(await this.admits(socket, request))) return void socket.end(ASK_FOR_PASSWORD);
    const isDirect = asked.startsWith('/');
    const isSecure = socket instanceof tls.TLSSocket;
    const seen = new URL(isDirect ? `http${isSecure ? 's' : ''}://${request.headers.host}${asked}` : asked);
    const origin = request.headers[ORIGIN_HEADER];
    const path = seen.pathname + seen.search;
    const url = origin && !isDirect ? new URL(`${origin}${path}`) : seen;
    const target = rules.realTargetOf(targetOfUrl(url));

    const headers = withoutHopHeaders(request.headers);
    const { gatewayPort } = rules;
    const isForGateway = target.host === '127.0.0.1' && target.port === gatewayPort;
    const route = isForGateway
      ? { path, authorization: headers.authorization }
      : rules.routeFor(target.host, path);
    let onward: http.ClientRequest;
    let body: Buffer | undefined;
    if (route) {
      delete headers.host;
      delete headers.authorization;
      if (route.authorization) headers.authorization = route.authorization;
      const gateway = { host: '127.0.0.1', port: gatewayPort, agent: this.agent };
      onward = http.request({ ...gateway, method, path: route.path, headers });
    } else {
      const isPlatform = rules.isPlatform(target.host, path);
      if (!isPlatform && rules.interceptsUrl(url)) {
        body = await readWebBody(request, response);
        if (!body) return undefined;
        const reach = await rules.reachOf(target);
        if (await rules.serve({ method, url, headers, body, reach, response })) return undefined;
      }
      const refusal = await rules.refusalOf({ ...target, request: { method, url: url.href } }, path);
      // A client that believes it has reached the host must not take a refusal for the host's own answer.
      if (refusal && !isPlatform && (isDirect || origin)) return void response.destroy();
      if (refusal) return void response.writeHead(403, 'Refused by Threadlab').end(`${refusal}\n`);
      onward = (url.protocol === 'https:' ? https : http).request(url, {
        method,
        headers: outwardHeaders(headers),
        port: target.port,
      });
    }
    // The gateway must see a poll end when its bot hangs up, and the bot must see a fault that cuts the line.
    response.on('close', () => response.writableFinished || onward.destroy());
    onward.on('error', () => response.writableEnded || response.destroy());
    if (socket.destroyed) return void onward.destroy();
    if (body) onward.end(body);
    else request.pipe(onward);
    const [answer] = (await once(onward, 'response')) as [IncomingMessage];
    // This throws at a status that Node reads but does not write, such as 000.
    response.writeHead(answer.statusCode ?? 502, withoutHopHeaders(answer.headers));
    return void pipeline(answer, response, () => {});
  }
}
