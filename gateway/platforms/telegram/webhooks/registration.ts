import { z } from 'zod';
import { maskTokenShapes } from '../../../core/secrets.ts';

/** What a bot asked for in setWebhook. */
export const Registration = z.object({
  url: z.string(),
  secretToken: z.string(),
  maxConnections: z.int(),
  ipAddress: z.string().optional(),
  hasCertificate: z.boolean(),
  /** A bot token was taken out of the URL or the secret, so this copy cannot be delivered to. */
  isMasked: z.boolean().optional(),
});
export type Registration = z.infer<typeof Registration>;

/** As in the Bot API server's local mode, which is the one that allows http and any port. */
export const DEFAULT_CONNECTIONS = 100;

// A secret cannot hold a colon, so bots replace it or keep only the token's second half, which starts with AA.
const TOKEN_HALF = /AA[\w-]{32,}/g;

/** The copy that may be stored and shown. The simulator's own token is no secret, and stays. */
export function withoutTokens(registration: Registration, ownToken: string): Registration {
  const [, ownHalf = ''] = ownToken.split(':');
  const mask = (text: string) =>
    text
      .split(ownHalf)
      .map((part) => maskTokenShapes(part).replace(TOKEN_HALF, (half) => '*'.repeat(half.length)))
      .join(ownHalf);
  const [url, secretToken] = [mask(registration.url), mask(registration.secretToken)];
  const isClean = url === registration.url && secretToken === registration.secretToken;
  return isClean ? registration : { ...registration, url, secretToken, isMasked: true };
}
