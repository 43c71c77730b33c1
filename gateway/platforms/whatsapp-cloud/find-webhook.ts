import { randomInt } from 'node:crypto';
import { post, type Place, type PortRoute } from '../shared/webhooks/post.ts';

/** A route that streams must not hold up the search. */
const ANSWER_WITHIN_MS = 10_000;
const USUAL_PATHS = [
  '/webhook',
  '/',
  '/webhooks',
  '/api/webhook',
  '/whatsapp',
  '/webhook/whatsapp',
  '/whatsapp/webhook',
];
const NO_SUCH_PATH = '/threadlab-no-such-path';

/** Meta's GET to a new webhook, which must answer with the challenge. */
export async function shakeHands(
  { url, route }: Place,
  verifyToken: string,
  signal: AbortSignal,
  withinMs?: number,
) {
  const challenge = String(randomInt(10 ** 8, 2 * 10 ** 9));
  const asked = new URL(url);
  for (const [name, value] of Object.entries({ mode: 'subscribe', challenge, verify_token: verifyToken })) {
    asked.searchParams.append(`hub.${name}`, value);
  }
  const answer = await post({ url: asked.href, headers: {}, route }, undefined, signal, withinMs);
  const body = 'error' in answer ? '' : answer.body.toString();
  return {
    hasPassed: answer.status === 200 && body === challenge,
    hasEchoed: body.includes(challenge),
    status: answer.status,
    error: 'error' in answer ? answer.error : 'it must answer 200 with the bare hub.challenge',
  };
}

export interface Search {
  ports: number[];
  route: PortRoute;
  /** From the bot's code and its variables, the likeliest first. */
  paths: string[];
  /** Those that its code takes a POST at. */
  postedPaths: string[];
  verifyToken: string;
  signal: AbortSignal;
}

export interface Found {
  url: string;
  /** How it showed itself: by the handshake, by a faulty one, by refusing one, or only in the code. */
  sign: 'passed' | 'garbled' | 'refused' | 'code';
}

/** Looks for the webhook on the bot's own ports. It only ever makes a GET, since a made-up POST could upset the bot. */
export async function findWebhook({
  ports,
  route,
  paths,
  postedPaths,
  verifyToken,
  signal,
}: Search): Promise<Found | undefined> {
  const ask = (url: string) => shakeHands({ url, route }, verifyToken, signal, ANSWER_WITHIN_MS);
  const weaker: Found[] = [];
  for (const port of ports) {
    const refusals: { path: string; status: number }[] = [];
    const origin = `http://localhost:${port}`;
    for (const path of new Set([...paths, ...USUAL_PATHS])) {
      const { hasPassed, hasEchoed, status } = await ask(origin + path);
      if (hasPassed) return { url: origin + path, sign: 'passed' };
      if (hasEchoed && /hook/.test(path)) weaker.push({ url: origin + path, sign: 'garbled' });
      if (status && [400, 401, 403, 405].includes(status)) refusals.push({ path, status });
      if (signal.aborted) return undefined;
    }
    // A server that refuses every path alike shows nothing by it, unless its code has the path.
    const { status: usual } = await ask(origin + NO_SUCH_PATH);
    const refused = refusals.find(({ path, status }) => status !== usual || path === postedPaths[0]);
    if (refused) weaker.push({ url: origin + refused.path, sign: 'refused' });
    const path = postedPaths[0] ?? (usual === 403 ? refusals[0]?.path : undefined);
    if (path && usual) weaker.push({ url: origin + path, sign: 'code' });
  }
  return ['garbled', 'refused', 'code'].flatMap((wanted) => weaker.filter(({ sign }) => sign === wanted))[0];
}
