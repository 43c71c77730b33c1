import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Attempt, Intercepts } from './intercepts.ts';

export const MAX_WEB_BODY_BYTES = 64 * 2 ** 20;

/** Whether the far end is one of the bot's own servers, a host that it is allowed, or neither. */
export type Reach = 'own' | 'allowed' | 'refused';

/** A bot's HTTP call to a host that is no platform, read whole. */
export interface WebCall {
  bot: string;
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
  reach: Reach;
  response: ServerResponse;
}

/** What a bot's network needs of whatever answers such calls. */
export interface WebAnswers {
  interceptsOf(bot: string): Intercepts;
  portsOf(bot: string): number[];
  /** Says whether it took the call. */
  serve(call: WebCall): Promise<boolean>;
  logRefusal(bot: string, attempt: Attempt, reason: string): void;
}

/** Gives nothing for a body that is too big, and has then answered the request. */
export async function readWebBody(
  request: IncomingMessage,
  response: ServerResponse,
): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_WEB_BODY_BYTES) chunks.push(chunk);
  }
  if (size <= MAX_WEB_BODY_BYTES) return Buffer.concat(chunks);
  const message = `Threadlab reads at most ${MAX_WEB_BODY_BYTES / 2 ** 20} MiB of a request. Send a smaller one.`;
  response.writeHead(413, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
  return undefined;
}

const HOP_HEADER = /^(connection|keep-alive|proxy-.*|upgrade|expect)$/;

export const withoutHopHeaders = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADER.test(name)));

/** What may go on to a real host. */
export const outwardHeaders = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(
    Object.entries(withoutHopHeaders(headers)).filter(([name]) => !/^(host|x-threadlab-.*)$/.test(name)),
  );
