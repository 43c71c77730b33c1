import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { connect, type LookupFunction } from 'node:net';
import { messageOf } from '../../../core/errors.ts';

/** Real time: an advance of the clock must not cut off a bot that is about to answer. */
const ANSWER_WITHIN_MS = 60_000;
/** The largest upload, and room for the fields around it. */
const MAX_ANSWER_BYTES = 51 * 2 ** 20;
const PROBE_WITHIN_MS = 1000;

/** Gives the port that stands in for one of the bot's, or nothing while the bot has none open for it. */
export type PortRoute = (port: number) => number | undefined;

/** The URL must be on loopback. */
export interface Address {
  url: string;
  headers: Record<string, string>;
  route?: PortRoute;
}

export type Place = Pick<Address, 'url' | 'route'>;

export const hostOf = ({ hostname }: URL) => hostname.replace(/^\[|\]$/g, '');
export const portOf = ({ port, protocol }: URL) => Number(port || (protocol === 'https:' ? 443 : 80));

export interface Answer {
  status: number;
  contentType: string;
  body: Buffer;
}

export interface Failure {
  error: string;
  status?: number;
  retryAfterSeconds?: number;
  isPortClosed?: boolean;
}

// The only name that gets this far is localhost, and a server that listens on it may have either address.
const lookup: LookupFunction = (_name, _options, found) =>
  process.nextTick(found, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);
export const LOOPBACK_ONLY = { lookup, autoSelectFamily: true };
const PORT_CLOSED: Failure = { error: 'Connection refused', isPortClosed: true };

const portToDial = ({ url, route = (port) => port }: Place) => route(portOf(new URL(url)));

/** Posts JSON, or without any makes a GET. It never rejects. */
export async function post(
  address: Address,
  json: string | undefined,
  signal: AbortSignal,
  withinMs = ANSWER_WITHIN_MS,
): Promise<Answer | Failure> {
  const [{ url }, port] = [address, portToDial(address)];
  if (!port) return PORT_CLOSED;
  const headers = { host: new URL(url).host, ...address.headers };
  const deadline = new AbortController();
  const giveUp = () => deadline.abort();
  const timer = withinMs === Infinity ? undefined : setTimeout(giveUp, withinMs);
  signal.addEventListener('abort', giveUp);
  try {
    const request = (url.startsWith('https:') ? https : http).request(url, {
      ...LOOPBACK_ONLY,
      port,
      ...(json === undefined
        ? { headers }
        : { method: 'POST', headers: { ...headers, 'content-type': 'application/json' } }),
      // Not the global agent, which the environment can point at a proxy.
      agent: false,
      // Nothing leaves the machine, and a local server has no certificate that an authority would sign.
      rejectUnauthorized: false,
      signal: deadline.signal,
    });
    // An upgrade ends the request with neither a response nor an error.
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).on('close', reject).end(json);
    });
    return await read(response);
  } catch (error) {
    return deadline.signal.aborted ? { error: 'Read timeout expired' } : describe(error);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  }
}

export async function acceptsConnections(target: Place): Promise<boolean> {
  const port = portToDial(target);
  if (!port) return false;
  const socket = connect({ ...LOOPBACK_ONLY, host: hostOf(new URL(target.url)), port });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(PROBE_WITHIN_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

async function read(response: IncomingMessage): Promise<Answer | Failure> {
  const { statusCode: status = 0, statusMessage, headers } = response;
  if (status < 200 || status > 299) {
    response.destroy();
    const retryAfterSeconds = Number(/^\d{1,9}$/.exec(headers['retry-after'] ?? '')?.[0] ?? 0);
    return {
      error: `Wrong response from the webhook: ${status} ${statusMessage}`,
      status,
      retryAfterSeconds,
    };
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) return { error: 'Request Entity Too Large' };
    chunks.push(chunk);
  }
  return { status, contentType: headers['content-type'] ?? '', body: Buffer.concat(chunks) };
}

function describe(error: unknown): Failure {
  const { code } = (error ?? { code: 'ECONNRESET' }) as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return PORT_CLOSED;
  return { error: code === 'ECONNRESET' || code === 'EPIPE' ? 'Connection reset by peer' : messageOf(error) };
}
