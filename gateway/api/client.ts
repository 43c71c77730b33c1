import { createParser } from 'eventsource-parser';
import { fail, problemOf, ThreadlabError, type Problem } from '../core/errors.ts';
import type { GatewayEvent } from './events.ts';
import type { Input, Operation, Output } from './operations.ts';
import { HOLD_HEADER, ROUTES } from './routes.ts';

const RECONNECT_MS = 300;

export interface Address {
  url: string;
  token: string;
}

/** Calls the control API. A refusal rejects with a ThreadlabError. */
export type Client = <Name extends Operation>(operation: Name, input: Input<Name>) => Promise<Output<Name>>;

/** What a follower of the event stream hears: the events, and the state of the connection. */
export type StreamEvent = GatewayEvent | { type: 'connected' } | { type: 'disconnected'; problem: Problem };

/** The token goes in the fragment, which a browser never sends. */
export const chatUrlOf = ({ url, token }: Address) => `${url}/#token=${token}`;

/** `signal` cuts off the calls that are under way. */
export function createClient(address: Address, signal?: AbortSignal): Client {
  return async (operation, input) => {
    const [method, pattern] = ROUTES[operation];
    const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
    const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
      const value = String(fields.get(name));
      fields.delete(name);
      return encodeURIComponent(value);
    });
    const query = new URLSearchParams(
      Array.from(fields, ([name, value]) => [name, String(value)] as [string, string]),
    );
    const response = await (method === 'POST'
      ? request(address, path, {
          method,
          signal,
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(Object.fromEntries(fields)),
        })
      : request(address, `${path}?${query}`, { method, signal }));
    return response.json().catch(() => unavailable(address)) as Promise<never>;
  };
}

/**
 * Follows the event stream, resuming where it left off, until the returned function is called.
 * With `holdsGateway`, a gateway whose parent has gone keeps running for this follower.
 */
export function followEvents(
  address: Address,
  listener: (event: StreamEvent) => void,
  { holdsGateway = false } = {},
): () => void {
  const stopped = new AbortController();
  let lastId: string | undefined;
  let isConnected: boolean | undefined;

  async function read(): Promise<never> {
    const headers: Record<string, string> = lastId ? { 'last-event-id': lastId } : {};
    if (holdsGateway) headers[HOLD_HEADER] = '1';
    const response = await request(address, '/events', { headers, signal: stopped.signal });
    isConnected = true;
    // A reader that is cut off before its first event must still learn that it missed some.
    lastId ??= '0';
    listener({ type: 'connected' });
    const parser = createParser({
      onEvent({ id, data }) {
        lastId = id ?? lastId;
        listener(JSON.parse(data));
      },
    });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (;;) {
      const chunk = await reader?.read().catch(() => undefined);
      parser.feed(chunk?.value ?? unavailable(address));
    }
  }

  void (async () => {
    while (!stopped.signal.aborted) {
      await read().catch((error: unknown) => {
        if (isConnected !== false && !stopped.signal.aborted)
          listener({ type: 'disconnected', problem: problemOf(error) });
        isConnected = false;
      });
      if (!stopped.signal.aborted) await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  })();
  return () => stopped.abort();
}

async function request(
  address: Address,
  path: string,
  init: RequestInit & { headers?: Record<string, string> },
): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${address.token}` };
  const response = await fetch(`${address.url}/api${path}`, { ...init, headers }).catch(() =>
    unavailable(address),
  );
  if (response.ok) return response;
  const body = (await response.json().catch(() => undefined)) as { error?: Problem } | undefined;
  if (!body?.error?.code) unavailable(address);
  throw new ThreadlabError(body.error);
}

function unavailable({ url }: Address): never {
  return fail('gateway_unavailable', `The gateway at ${url} does not answer.`, 'Start it again.');
}
