import { z } from 'zod';
import type { BotConfig } from '../../../config/schema.ts';
import { fillStepVariables } from '../../../config/variables.ts';
import { maskAll, maskTokenShapes, nameSecrets } from '../../../core/secrets.ts';

/** What a bot asked for in setWebhook. */
export const Registration = z.object({
  url: z.string(),
  secretToken: z.string(),
  maxConnections: z.int(),
  ipAddress: z.string().optional(),
  hasCertificate: z.boolean(),
  /** A secret was taken out of the URL or the secret, so this copy cannot be delivered to. */
  isMasked: z.boolean().optional(),
});
export type Registration = z.infer<typeof Registration>;

/** As in the Bot API server's local mode, which is the one that allows http and any port. */
export const DEFAULT_CONNECTIONS = 100;

// A secret cannot hold a colon, so bots replace it or keep only the token's second half, which starts with AA.
const TOKEN_HALF = /AA[\w-]{32,}/g;

/** The copy that may be shown. The simulator's own token is no secret, and stays. */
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

/** The copy that may be stored: the value of one of the bot's variables gives way to its name. */
export function toStored(registration: Registration, ownToken: string): Registration {
  const stored = maskAll(withoutTokens(registration, ownToken), nameSecrets);
  return JSON.stringify(stored).includes('${secret}') ? { ...stored, isMasked: true } : stored;
}

export function fromStored(stored: Registration, bot: BotConfig, workspaceFolder: string): Registration {
  try {
    return fillStepVariables(stored, bot, workspaceFolder);
  } catch {
    // The variable is no longer set.
    return { ...stored, isMasked: true };
  }
}
