import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { describeProblem, messageOf, problemOf, ThreadlabError } from '../../../core/errors.ts';
import { hostOf } from '../../shared/webhooks/post.ts';
import type { Site } from './address.ts';

const BRIDGE_PATH = '/threadlab-bridge.js';

/**
 * SDKs such as tma.js post only to a parent at web.telegram.org, and hear only `window.parent`. So the page gets a
 * stand-in for its parent. That is a port, because an event's source must be a port or a window.
 */
const BRIDGE = `(() => {
  const chat = window.parent;
  if (chat === window || window.frameElement) return;
  const { port1: parent } = new MessageChannel();
  window.parent = Object.assign(parent, { parent, postMessage: (data) => chat.postMessage(data, '*') });
  addEventListener('message', (event) => {
    if (event.source !== chat) return;
    event.stopImmediatePropagation();
    dispatchEvent(new MessageEvent('message', { data: event.data, source: parent, origin: 'https://web.telegram.org' }));
  });
})();`;

/** A script goes after the doctype, or the page would be drawn in quirks mode. The mark is a UTF-8 BOM. */
const PAGE_START = /^(\xEF\xBB\xBF)?(\s|<!--[^]*?-->)*(<!doctype[^>]*>)?/i;
/** Telegram's phone apps show a page in no frame, and at its https address. */
const UNWANTED_POLICY = /(frame-ancestors|upgrade-insecure-requests)[^;,]*;?/gi;

/**
 * Passes a Mini App's requests on to its local server, from an origin of its own. It adds the bridge to each page,
 * and puts its own address where pages and scripts name the real site, so that they do not call production.
 */
export class PageServer {
  private readonly server = http.createServer((request, response) => this.onRequest(request, response));
  private readonly sockets = new Set<Duplex>();
  private origin = '';

  constructor(
    private readonly site: Site,
    private readonly findServer: () => URL,
  ) {
    this.server.on('upgrade', (request, socket, head) => this.onUpgrade(request, socket, head));
    this.server.on('connection', (socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
  }

  async listen(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  /** The text with this server's address in place of the site's. */
  localize(text: string): string {
    const { from, to } = this.site;
    const base = this.origin + new URL(to).pathname.replace(/\/$/, '');
    const [first = '', ...rest] = text.split(from);
    // Another host or path may only begin like the site's.
    return first + rest.map((part) => (/^([\w-]|[.:]\w)/.test(part) ? from : base) + part).join('');
  }

  /** The local server may trust what comes from its own origin, so a foreign page must not reach it through this one. */
  private forward({ method, url: path, headers }: IncomingMessage) {
    if (`http://${headers.host}` !== this.origin || (headers.origin ?? this.origin) !== this.origin)
      throw new Error('The request has a foreign Host or Origin');
    const server = this.findServer();
    const { protocol, port, host, origin } = server;
    const { 'if-none-match': _tag, 'if-modified-since': _date, ...kept } = headers;
    return (protocol === 'https:' ? https : http).request({
      host: hostOf(server),
      port,
      method,
      path,
      headers: { ...kept, host, 'accept-encoding': 'identity', ...(headers.origin && { origin }) },
      agent: false,
      // The server is on loopback, where a certificate is the developer's own.
      rejectUnauthorized: false,
    });
  }

  private onRequest(request: IncomingMessage, response: ServerResponse): void {
    if (request.url === BRIDGE_PATH)
      return void response.writeHead(200, { 'content-type': 'text/javascript' }).end(BRIDGE);
    const explain = (error: unknown) => {
      if (response.headersSent) return void response.destroy();
      const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
      const text =
        error instanceof ThreadlabError
          ? describeProblem(problemOf(error))
          : `The Mini App at ${this.site.to} was not reached: ${cause}. Check that its server runs.`;
      response.writeHead(502, { 'content-type': 'text/plain; charset=utf-8' }).end(text);
    };
    try {
      const call = this.forward(request).on('error', explain);
      call.on('response', (answer) => void this.relay(answer, response).catch(explain));
      response.on('close', () => call.destroy());
      request.pipe(call);
    } catch (error) {
      explain(error);
    }
  }

  private async relay(answer: IncomingMessage, response: ServerResponse): Promise<void> {
    const { 'x-frame-options': _framing, connection: _connection, ...given } = answer.headers;
    const { location, 'content-security-policy': policy, 'content-type': type = '' } = given;
    const headers: OutgoingHttpHeaders = { ...given };
    if (policy)
      headers['content-security-policy'] = this.localize(String(policy).replace(UNWANTED_POLICY, ''));
    if (location) headers.location = this.localize(location.replace(this.findServer().origin, this.origin));
    const isPage = /^text\/html/i.test(type);
    if (!(isPage || /javascript/i.test(type)) || given['content-encoding'])
      return void pipeline(answer, response.writeHead(answer.statusCode!, headers), () => {});

    // Latin-1 keeps every byte as it is, whatever the text's own encoding.
    let text = this.localize((await buffer(answer)).toString('latin1'));
    if (isPage) text = text.replace(PAGE_START, `$&<script src="${BRIDGE_PATH}"></script>`);
    delete headers['content-length'];
    response.writeHead(answer.statusCode!, { ...headers, 'cache-control': 'no-store' }).end(text, 'latin1');
  }

  /** A development server reloads its page over a WebSocket. */
  private onUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const end = () => void socket.destroy();
    socket.on('error', end);
    try {
      const call = this.forward(request).on('error', end).on('response', end);
      call.end().on('upgrade', ({ rawHeaders }, far, farHead) => {
        const lines = rawHeaders.map((part, index) => (index % 2 === 0 ? `${part}: ` : `${part}\r\n`));
        socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
        socket.write(farHead);
        far.write(head);
        pipeline(socket, far, socket, () => far.destroy());
      });
    } catch {
      end();
    }
  }
}
